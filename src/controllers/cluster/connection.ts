import type { Connection, Endpoint } from '../../kube/connection.ts';
import { type Credential, Credentials } from '../../kube/credentials/credentials.ts';
import { proxyFromEnv } from '../../kube/transport/proxy-env.ts';
import { type ClusterConfig, parseConfig } from './config.ts';
import { type ExecAllowance, execSource } from './exec-provider.ts';
import { invalidSecret, isLocal, type Registration } from './registration.ts';

/** How to reach a registered cluster. `local` is the controller's own connection, which never signs in anywhere else. */
export function connectionTo(registration: Registration, local: Connection, allowance: ExecAllowance): Connection {
  const config = parseConfig(registration);
  const { disableCompression } = config;
  if (isLocal(registration)) {
    // As in Argo CD, only a token or a password replaces the controller's own sign-in.
    const { token, basic } = writtenCredential(registration, config);
    const signIn = (token ?? basic) && {
      credentials: new Credentials(() => ({ token, basic })),
      impersonate: undefined,
    };
    return {
      ...local,
      ...signIn,
      proxyUrl: config.proxyUrl || local.proxyUrl,
      disableCompression: disableCompression ?? local.disableCompression,
    };
  }

  const endpoint = endpointOf(registration, config);
  const written = writtenCredential(registration, config);
  const provided = execSource(registration, config, endpoint, allowance);
  if (endpoint.server.startsWith('http:') && (provided ?? written.token ?? written.basic)) {
    throw invalidSecret(registration, 'would send its credentials over plain HTTP', 'Use an https server.');
  }
  const credentials = new Credentials(async (signal) => {
    const credential = (await provided?.(signal)) ?? written;
    return { ...credential, certificate: credential.certificate ?? written.certificate };
  });
  return { ...endpoint, name: registration.name, namespace: 'default', credentials, disableCompression };
}

function endpointOf(registration: Registration, { tlsClientConfig = {}, proxyUrl }: ClusterConfig): Endpoint {
  const url = registration.server.includes('://') ? registration.server : `https://${registration.server}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw invalidSecret(registration, 'has no http or https URL as its server', 'Set it, as in https://host:6443.');
  }
  const { insecure, serverName, caData } = tlsClientConfig;
  if (insecure && caData) throw invalidSecret(registration, 'has both caData and insecure', 'Remove one of them.');
  const { origin, pathname } = new URL(url);
  return {
    server: origin + pathname.replace(/\/$/, ''),
    certificateAuthority: caData || undefined,
    tlsServerName: serverName || undefined,
    insecureSkipTlsVerify: insecure,
    proxyUrl: proxyUrl || proxyFromEnv(url, process.env),
  };
}

function writtenCredential(registration: Registration, config: ClusterConfig): Credential {
  const { username = '', password = '', bearerToken, tlsClientConfig: { certData: cert, keyData: key } = {} } = config;
  const basic = username || password ? { username, password } : undefined;
  if (bearerToken && basic) throw invalidSecret(registration, 'has both a token and a password', 'Remove one of them.');
  if (!cert !== !key) throw invalidSecret(registration, 'has only one of certData and keyData', 'Set both.');
  return { token: bearerToken || undefined, basic, certificate: cert && key ? { cert, key } : undefined };
}
