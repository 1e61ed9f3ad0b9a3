import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createAuthority, createSigningKey, type Credential, issueForServer, issueForUser } from './certificates.ts';
import { FILES, writePrivate } from './files.ts';

/** All that is needed to make a new user of a running sandbox, from any process. */
export interface SandboxAddress {
  dir: string;
  server: string;
}

export interface User {
  name: string;
  groups?: readonly string[];
}

const CLUSTER = 'davit-sandbox';

export function superuser(name: string): User {
  return { name, groups: ['system:masters'] };
}

export async function writeServerCredentials(dir: string): Promise<void> {
  const authority = await createAuthority();
  const server = await issueForServer(authority);
  await writePrivate(dir, FILES.authorityCert, authority.cert);
  await writePrivate(dir, FILES.authorityKey, authority.key);
  await writePrivate(dir, FILES.serverCert, server.cert);
  await writePrivate(dir, FILES.serverKey, server.key);
  await writePrivate(dir, FILES.serviceAccountKey, await createSigningKey());
}

export async function readAuthority(dir: string): Promise<Credential> {
  const read = (name: string): Promise<string> => readFile(join(dir, name), 'utf8');
  return { cert: await read(FILES.authorityCert), key: await read(FILES.authorityKey) };
}

/** Writes a self-contained kubeconfig for a user, who has only the rights that RBAC grants, and returns its path. */
export async function signIn(
  { dir, server }: SandboxAddress,
  { name, groups = [] }: User,
  file = `${randomUUID()}.kubeconfig`,
): Promise<string> {
  const authority = await readAuthority(dir);
  const { cert, key } = await issueForUser(authority, name, groups);
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': CLUSTER,
    contexts: [{ name: CLUSTER, context: { cluster: CLUSTER, user: name } }],
    clusters: [{ name: CLUSTER, cluster: { server, 'certificate-authority-data': btoa(authority.cert) } }],
    users: [{ name, user: { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) } }],
  };
  return writePrivate(dir, file, `${JSON.stringify(kubeconfig, null, 2)}\n`);
}
