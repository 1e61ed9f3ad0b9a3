// Servers on loopback that stand in front of a real API server, to cause what it cannot be made to do on demand.
import { once } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import * as http2 from 'node:http2';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Connection } from '../../src/kube/connection.ts';
import { issueForServer, issueForUser } from '../../src/sandbox/certificates.ts';
import { readAuthority, type SandboxAddress } from '../../src/sandbox/credentials.ts';

export type Protocol = 'HTTP/2' | 'HTTP/1.1';
export const PROTOCOLS: Protocol[] = ['HTTP/2', 'HTTP/1.1'];

/** Listens until the test ends, and returns the port. */
export async function listen(server: Server): Promise<number> {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export interface Exchange {
  request: http2.Http2ServerRequest;
  response: http2.Http2ServerResponse;
  /** How many requests came before this one. */
  index: number;
  /** Passes the request on, as an administrator, and the answer back. */
  forward: (changes?: IncomingHttpHeaders) => void;
  /** Passes the request on, and breaks the connection when the answer comes. */
  forwardAndDrop: () => void;
  refuse: (code: number, headers?: Record<string, string>) => void;
}

interface FrontOptions {
  protocol?: Protocol | 'plain HTTP';
  maxStreams?: number;
  handle?: (exchange: Exchange) => void;
}

export async function startFront(sandbox: SandboxAddress, options: FrontOptions = {}) {
  const { protocol = 'HTTP/2', maxStreams = 250, handle = (exchange) => exchange.forward() } = options;
  const authority = await readAuthority(sandbox.dir);
  const identity = await issueForUser(authority, 'front', ['system:masters']);
  const upstream = http2.connect(sandbox.server, { ca: authority.cert, ...identity });
  onTestFinished(() => upstream.destroy());
  const requests: http2.Http2ServerRequest[] = [];
  const sessions: http2.ServerHttp2Session[] = [];
  const sockets: Socket[] = [];

  const onRequest = (request: any, response: any): void => {
    const pass = (changes: IncomingHttpHeaders = {}) => {
      const { host: _host, connection: _connection, ':authority': _authority, ...headers } = request.headers;
      const head = { ...headers, ':method': request.method, ':path': request.url, ...changes };
      const stream = upstream.request(head, { endStream: false }).on('error', () => {});
      response.on('close', () => stream.close());
      return request.pipe(stream) as http2.ClientHttp2Stream;
    };
    handle({
      request,
      response,
      index: requests.push(request) - 1,
      forward(changes) {
        const stream = pass(changes).on('response', ({ ':status': status, ...headers }) => {
          response.writeHead(status, headers).flushHeaders();
          stream.pipe(response);
        });
      },
      forwardAndDrop: () => pass().on('response', () => sockets.forEach((socket) => socket.destroy())),
      refuse: (code, headers) => response.writeHead(code, headers).end(JSON.stringify({ kind: 'Status', code })),
    });
  };

  const tls = await issueForServer(authority);
  const server: Server = {
    'HTTP/2': () => http2.createSecureServer({ ...tls, settings: { maxConcurrentStreams: maxStreams } }, onRequest),
    'HTTP/1.1': () => createHttpsServer(tls, onRequest),
    'plain HTTP': () => createHttpServer(onRequest),
  }[protocol]();
  server.on('session', (session) => sessions.push(session)).on('connection', (socket) => sockets.push(socket));
  const url = `${protocol === 'plain HTTP' ? 'http' : 'https'}://127.0.0.1:${await listen(server)}`;
  const connection: Connection = {
    name: 'front',
    namespace: 'default',
    server: url,
    certificateAuthority: authority.cert,
  };
  const watches = () => requests.filter((request) => request.url.includes('watch=true'));
  return { connection, requests, watches, sessions };
}

export function join(one: Socket, port: number): Socket {
  const other = connect(port, '127.0.0.1');
  one.pipe(other).pipe(one);
  one.on('close', () => other.destroy()).on('error', () => {});
  return other.on('error', () => one.destroy());
}

/** A stretch of network that can fail. */
export async function startRelay(to: Connection) {
  const pairs: [Socket, Socket][] = [];
  let down = false;
  const server = createServer((socket) => {
    if (down) socket.destroy();
    else pairs.push([socket, join(socket, Number(new URL(to.server).port))]);
  });
  return {
    connection: { ...to, server: `https://127.0.0.1:${await listen(server)}` },
    connections: () => pairs.length,
    /** The present connections carry nothing more, and neither end is told. */
    freeze: () => pairs.flat().forEach((socket) => socket.unpipe()),
    goDown() {
      down = true;
      for (const socket of pairs.flat()) socket.destroy();
    },
    comeBack: () => (down = false),
  };
}
