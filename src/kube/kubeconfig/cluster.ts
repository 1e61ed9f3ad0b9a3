import type { Endpoint } from '../connection.ts';
import { proxyFromEnv } from '../transport/proxy-env.ts';
import { type Entry, invalidEntry } from './file.ts';
import { readPem } from './pem.ts';
import type { Cluster } from './schema.ts';

export async function endpointOf(cluster: Entry<Cluster>, env: NodeJS.ProcessEnv): Promise<Endpoint> {
  const { settings } = cluster;
  const server = serverOf(cluster);
  const certificateAuthority = await readPem(cluster, 'certificate-authority');
  const insecureSkipTlsVerify = settings['insecure-skip-tls-verify'];
  if (certificateAuthority && insecureSkipTlsVerify && server.startsWith('https:')) {
    throw invalidEntry(cluster, 'has both a certificate authority and insecure-skip-tls-verify', 'Remove one of them.');
  }
  return {
    server,
    certificateAuthority,
    insecureSkipTlsVerify,
    tlsServerName: settings['tls-server-name'],
    proxyUrl: settings['proxy-url'] ?? proxyFromEnv(server, env),
  };
}

function serverOf(cluster: Entry<Cluster>): string {
  const { server = '' } = cluster.settings;
  // kubectl reads a bare host:port as plain HTTP.
  const url = server.includes('://') ? server : `http://${server}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw invalidEntry(cluster, 'has no http or https URL as its server', 'Set it, as in server: https://host:6443.');
  }
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/+$/, '');
}

/** The cluster as an exec plugin is told of it. */
export function execClusterInfo({ settings }: Entry<Cluster>, { certificateAuthority }: Endpoint): object {
  return {
    server: settings.server,
    'tls-server-name': settings['tls-server-name'],
    'insecure-skip-tls-verify': settings['insecure-skip-tls-verify'],
    'certificate-authority-data': certificateAuthority && Buffer.from(certificateAuthority).toString('base64'),
    'proxy-url': settings['proxy-url'],
    'disable-compression': settings['disable-compression'],
    config: settings.extensions?.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension ?? null,
  };
}
