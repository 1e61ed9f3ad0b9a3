import { sep } from 'node:path';
import type { ClientCertificate, Impersonation } from '../connection.ts';
import { type Credential, Credentials, type CredentialSource } from '../credentials/credentials.ts';
import { EXEC_API_VERSIONS, execPlugin } from '../credentials/exec-plugin.ts';
import { readCredentialFile, rotating } from '../credentials/files.ts';
import { oidc, type OidcTokens } from '../credentials/oidc.ts';
import { type Entry, invalidEntry, readKubeconfig, saveAuthProvider } from './file.ts';
import { pathIn, readPem } from './pem.ts';
import type { Exec, User } from './schema.ts';

interface Surroundings {
  env: NodeJS.ProcessEnv;
  clusterInfo: object;
}

/** As in kubectl, what is written in the kubeconfig wins over a plugin, which is then not run. */
export async function credentialsOf(user: Entry<User>, surroundings: Surroundings): Promise<Credentials> {
  const { exec, 'auth-provider': provider } = user.settings;
  if (exec && provider) throw invalidEntry(user, 'has both exec and auth-provider', 'Remove one of them.');
  const written = rotating(() => readWritten(user));
  const { token, basic, certificate } = await written();

  if (token || basic) return new Credentials(written);
  if (exec && !certificate) return new Credentials(execSource(user, exec, surroundings));
  if (!provider) return new Credentials(written);
  const provided = await providerSource(user, surroundings.env);
  return new Credentials(async (signal) => ({ ...(await written()), ...(await provided(signal)) }));
}

async function readWritten(user: Entry<User>): Promise<Credential> {
  const { username = '', password = '' } = user.settings;
  const token = await readToken(user);
  const basic = username || password ? { username, password } : undefined;
  if (token && basic) throw invalidEntry(user, 'has both a token and a password', 'Remove one of them.');
  return { token, basic, certificate: await readCertificate(user) };
}

async function readToken(user: Entry<User>): Promise<string | undefined> {
  const { token, tokenFile } = user.settings;
  try {
    return tokenFile ? await readCredentialFile(pathIn(user, tokenFile)) : token;
  } catch (error) {
    if (token) return token;
    throw error;
  }
}

async function readCertificate(user: Entry<User>): Promise<ClientCertificate | undefined> {
  const cert = await readPem(user, 'client-certificate');
  if (!cert) return undefined;
  const key = await readPem(user, 'client-key');
  if (!key) throw invalidEntry(user, 'has a client certificate and no key', 'Set client-key or client-key-data.');
  return { cert, key };
}

function execSource(user: Entry<User>, exec: Exec, { env, clusterInfo }: Surroundings): CredentialSource {
  const { apiVersion = '', command, args = [], interactiveMode = 'IfAvailable', installHint } = exec;
  if (!command) throw invalidEntry(user, 'has no exec.command', 'Set it to the program that prints the credentials.');
  if (!EXEC_API_VERSIONS.includes(apiVersion)) {
    const fix = `Update the plugin, and use ${EXEC_API_VERSIONS.join(' or ')}.`;
    throw invalidEntry(user, `has the unknown exec.apiVersion ${JSON.stringify(apiVersion)}`, fix);
  }
  if (interactiveMode !== 'Never' && interactiveMode !== 'IfAvailable' && interactiveMode !== 'Always') {
    throw invalidEntry(user, 'has an unknown exec.interactiveMode', 'Use Never, IfAvailable or Always.');
  }
  return execPlugin({
    apiVersion,
    command: command.includes(sep) ? pathIn(user, command) : command,
    args,
    env: { ...env, ...Object.fromEntries((exec.env ?? []).map(({ name, value = '' }) => [name, value])) },
    interactiveMode,
    installHint,
    cluster: exec.provideClusterInfo ? clusterInfo : undefined,
  });
}

const SUCCESSORS: Record<string, string> = { azure: 'kubelogin', gcp: 'gke-gcloud-auth-plugin' };

async function providerSource(user: Entry<User>, env: NodeJS.ProcessEnv): Promise<CredentialSource> {
  const { name = '', config = {} } = user.settings['auth-provider'] ?? {};
  if (name !== 'oidc') {
    const fix = `Use ${SUCCESSORS[name] ?? 'an exec plugin'} instead.`;
    throw invalidEntry(user, `has the auth-provider ${JSON.stringify(name)}, which kubectl no longer has either`, fix);
  }
  const { 'idp-issuer-url': issuerUrl, 'client-id': clientId, 'client-secret': clientSecret } = config;
  if (!issuerUrl || !clientId) throw invalidEntry(user, 'lacks idp-issuer-url or client-id', 'Set both.');
  return oidc({
    issuerUrl,
    clientId,
    clientSecret,
    certificateAuthority: await readPem({ ...user, settings: config }, 'idp-certificate-authority'),
    env,
    store: {
      read: () => readOidcTokens(user),
      write: (tokens) => saveAuthProvider(user, { 'id-token': tokens.idToken, 'refresh-token': tokens.refreshToken }),
    },
  });
}

async function readOidcTokens(user: Entry<User>): Promise<OidcTokens> {
  const latest = (await readKubeconfig(user.file))?.users.find(({ name }) => name === user.name) ?? user;
  const config = latest.settings['auth-provider']?.config;
  return { idToken: config?.['id-token'], refreshToken: config?.['refresh-token'] };
}

export function impersonationOf(user: Entry<User>): Impersonation | undefined {
  const { as, 'as-uid': uid, 'as-groups': groups, 'as-user-extra': extra } = user.settings;
  if (as) return { user: as, uid, groups, extra };
  if (!uid && !groups?.length && Object.keys(extra ?? {}).length === 0) return undefined;
  throw invalidEntry(user, 'impersonates a uid, groups or extras but no user', 'Set "as" too.');
}
