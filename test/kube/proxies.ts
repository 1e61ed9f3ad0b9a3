// Proxies on loopback. Whatever host they are asked for, they connect only to the one port that they were given.
import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer, type Socket } from 'node:net';
import type { Credential } from '../../src/sandbox/certificates.ts';
import { join, listen } from './front.ts';

const USER = 'me@work';
const PASSWORD = 'p:ss/w%rd';

export async function startProxy(scheme: string, to: { port: number; tls: Credential }) {
  const targets: string[] = [];
  const onConnect = ({ url = '', headers }: IncomingMessage, socket: Socket): void => {
    if (headers['proxy-authorization'] !== `Basic ${btoa(`${USER}:${PASSWORD}`)}`) {
      socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      return;
    }
    targets.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    join(socket, to.port);
  };
  // RFC 1928 and RFC 1929, for an IPv4 address.
  const onSocks = async (socket: Socket): Promise<void> => {
    const next = async () => (await once(socket, 'data'))[0] as Buffer;
    await next();
    socket.write(Buffer.of(5, 2));
    const signIn = (await next()).toString();
    if (!signIn.includes(USER) || !signIn.endsWith(PASSWORD)) return void socket.end(Buffer.of(1, 1));
    socket.write(Buffer.of(1, 0));
    const request = await next();
    targets.push(`${request.subarray(4, 8).join('.')}:${request.readUInt16BE(8)}`);
    socket.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    join(socket, to.port);
  };

  const server =
    scheme === 'socks5'
      ? createServer((socket) => void onSocks(socket).catch(() => socket.destroy()))
      : (scheme === 'https' ? createHttpsServer(to.tls) : createHttpServer()).on('connect', onConnect);
  const port = await listen(server);
  const urlWith = (password: string) =>
    `${scheme}://${encodeURIComponent(USER)}:${encodeURIComponent(password)}@127.0.0.1:${port}`;
  return { url: urlWith(PASSWORD), urlWith, targets };
}
