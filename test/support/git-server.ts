import type { IncomingMessage, ServerResponse } from 'node:http';
import { devNull } from 'node:os';
import { buffer } from 'node:stream/consumers';
import { run } from '../../src/programs/run.ts';
import type { TestRepository } from './git.ts';
import { basic, serveHttp, type Tls } from './http-server.ts';

export interface GitServer {
  url: string;
  /** How many fetches have asked for the refs. */
  rounds: number;
  /** Set it to `user:password` to require those. */
  login?: string;
  /** Set it to require this bearer token. */
  token?: string;
  /** More repositories, by name. Each is served beside the first, which is `shop`. */
  siblings: Record<string, TestRepository>;
  /** Runs before each request is served. It may delay the request, or end it. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => unknown;
  close(): Promise<void>;
}

/** Serves a repository on loopback, through Git's own smart HTTP backend. */
export async function serveRepository(repository: TestRepository, tls?: Tls): Promise<GitServer> {
  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    await served.intercept?.(request, response);
    if (response.writableEnded || request.socket.destroyed) return;
    const { pathname, search } = new URL(request.url ?? '', served.url);
    const [, name = '', path] = /^\/team\/(\w+)\.git(\/.*)/.exec(pathname) ?? [];
    const asked = name === 'shop' ? repository : served.siblings[name];
    const wanted = served.token ? `Bearer ${served.token}` : served.login && basic(served.login);
    if (wanted && request.headers.authorization !== wanted) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    } else if (asked) {
      if (pathname.endsWith('/info/refs')) served.rounds++;
      const env = {
        GIT_PROJECT_ROOT: asked.dir,
        PATH_INFO: path,
        QUERY_STRING: search.slice(1),
      };
      await runBackend(request, response, env);
    } else {
      response.writeHead(404).end();
    }
  }

  const { origin, close } = await serveHttp(handle, tls);
  const served: GitServer = { url: `${origin}/team/shop.git`, rounds: 0, siblings: {}, close };
  return served;
}

/** The backend is a CGI program: the request goes in its environment, and it prints headers and a body. */
async function runBackend(
  request: IncomingMessage,
  response: ServerResponse,
  location: NodeJS.ProcessEnv,
): Promise<void> {
  const env = {
    ...location,
    PATH: process.env.PATH,
    HOME: devNull,
    GIT_HTTP_EXPORT_ALL: '1',
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers['content-type'],
    HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
  };
  const input = await buffer(request);
  const { stdout } = await run('git', ['http-backend'], { env, input, timeoutMs: 60_000, maxOutputBytes: 2 ** 28 });
  const end = stdout.indexOf('\r\n\r\n');
  const lines = stdout.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  response.writeHead(parseInt(Status), headers).end(stdout.subarray(end + 4));
}
