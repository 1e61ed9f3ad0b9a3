import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { Problem } from '../../model/problem.ts';
import { addressOf } from './address.ts';
import { Unreachable } from './unreachable.ts';

export function parseProxyUrl(text: string): URL {
  if (/^(https?|socks5h?):\/\/./i.test(text) && URL.canParse(text)) return new URL(text);
  // The text is not quoted, since it may hold a password.
  throw new Problem({
    reason: 'InvalidProxy',
    message: "The proxy's address is not an http, https or socks5 URL.",
    fix: 'Correct proxy-url in the kubeconfig, proxyUrl in the cluster Secret, or HTTPS_PROXY.',
  });
}

/** Has the proxy at the other end of the socket pass all further bytes to the server. */
export async function tunnel(socket: Socket, proxy: URL, server: URL): Promise<void> {
  const user = unescape(proxy.username);
  const password = unescape(proxy.password);
  const destination = addressOf(server);

  if (proxy.protocol.startsWith('socks')) {
    const { SocksClient } = await import('socks');
    await SocksClient.createConnection({
      existing_socket: socket,
      proxy: { ...addressOf(proxy), type: 5, userId: user, password },
      command: 'connect',
      destination,
    });
    return;
  }

  const target = `${server.hostname}:${destination.port}`;
  const signIn = user && { 'proxy-authorization': `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}` };
  const headers = { host: target, ...signIn };
  const asking = request({ method: 'CONNECT', path: target, headers, createConnection: () => socket }).end();
  const [{ statusCode = 0 }] = (await once(asking, 'connect')) as [IncomingMessage];
  if (statusCode === 200) return;
  throw new Unreachable(server.origin, 'connecting', {
    cause: `the proxy ${proxy.protocol}//${proxy.host} answered ${statusCode}`,
    fix:
      statusCode === 407
        ? "Put the right user name and password in the proxy's URL."
        : 'Check that the proxy may reach this server, or list the server in NO_PROXY.',
    passing: statusCode >= 500,
  });
}
