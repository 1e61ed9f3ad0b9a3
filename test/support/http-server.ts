import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { createAuthority, issueForServer } from '../../src/sandbox/certificates.ts';

export type Tls = ServerOptions;

/** A private authority, and a certificate from it for 127.0.0.1. */
export const AUTHORITY = await createAuthority();
export const SERVER_TLS = await issueForServer(AUTHORITY);
/** As argocd-tls-certs-cm holds it. */
export const AUTHORITIES = { '127.0.0.1': AUTHORITY.cert };
export const WITH_CLIENT_CERTIFICATES: Tls = { ...SERVER_TLS, ca: AUTHORITY.cert, requestCert: true };

export const basic = (login: string): string => `Basic ${Buffer.from(login).toString('base64')}`;

export async function serveHttp(handle: (request: IncomingMessage, response: ServerResponse) => unknown, tls?: Tls) {
  const server = tls ? createTlsServer(tls) : createServer();
  server.on('request', (request, response) => {
    Promise.resolve(handle(request, response)).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  return { origin: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, close };
}
