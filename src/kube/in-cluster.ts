import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import type { Connection } from './connection.ts';
import { Credentials } from './credentials/credentials.ts';
import { readCredentialFile, rotating } from './credentials/files.ts';
import { proxyFromEnv } from './transport/proxy-env.ts';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The cluster that this process runs in, as its pod's ServiceAccount. Undefined outside a pod. */
export async function inCluster(env: NodeJS.ProcessEnv, folder = SERVICE_ACCOUNT): Promise<Connection | undefined> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = join(folder, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;

  const readIfThere = async (name: string): Promise<string | undefined> =>
    existsSync(join(folder, name)) ? readCredentialFile(join(folder, name)) : undefined;
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    name: 'in-cluster',
    server,
    namespace: env.POD_NAMESPACE || (await readIfThere('namespace'))?.trim() || 'default',
    certificateAuthority: await readIfThere('ca.crt'),
    proxyUrl: proxyFromEnv(server, env),
    credentials: new Credentials(rotating(async () => ({ token: await readCredentialFile(tokenFile) }))),
  };
}
