import { Agent, type ClientRequest, type IncomingMessage, request } from 'node:http';
import type { Duplex } from 'node:stream';
import { onAbort } from '../abort.ts';
import { dial, type Route } from './dial.ts';
import type { Incoming, Outgoing } from './exchange.ts';
import { connectionLost, noAnswer } from './unreachable.ts';

/** Short, because nothing tells whether an idle connection is still alive. */
const IDLE_MS = 15_000;

/** HTTP/1.1 connections, one for each request under way. */
export class Http1Pool extends Agent {
  readonly #route: Route;
  readonly #server: URL;
  readonly #watches = new Set<ClientRequest>();

  constructor(route: Route) {
    super({ keepAlive: true, timeout: IDLE_MS });
    this.#route = route;
    this.#server = new URL(route.endpoint.server);
  }

  override createConnection(_: unknown, done?: (error: Error | null, socket: Duplex) => void): undefined {
    const { closed } = this.#route;
    dial(this.#route, ['http/1.1'], (socket) => socket).then(
      (socket) => {
        const release = onAbort(closed, () => socket.destroy());
        done?.(null, socket.on('close', release));
      },
      done as (error: Error) => void,
    );
  }

  send({ method, path, headers, body, silenceMs, endless, beforeSend, signal }: Outgoing): Promise<Incoming> {
    const { origin, host } = this.#server;
    return new Promise((resolve, reject) => {
      const length = body !== undefined && { 'content-length': Buffer.byteLength(body) };
      const head = { ...headers, ...length, host };
      const sending = request({ agent: this, method, path, headers: head, timeout: silenceMs });
      let answering: IncomingMessage | undefined;
      const stop = (why: unknown): void => {
        reject(why);
        answering?.destroy(why as Error);
        sending.destroy();
      };
      sending.on('error', (error) => reject(connectionLost(origin, error)));
      sending.on('timeout', () => {
        stop(noAnswer(origin, silenceMs));
        // What silenced this connection has most likely silenced the others.
        this.#closeIdle();
      });
      sending.on('socket', () => {
        try {
          beforeSend?.();
          sending.end(body);
        } catch (error) {
          stop(error);
        }
      });
      sending.on('response', (answer) => {
        answering = answer;
        const { statusCode: status = 0 } = answer;
        resolve({ origin, status, headers: answer.headers, body: answer, isWhole: () => answer.complete });
      });

      if (endless) this.#watches.add(sending);
      const release = onAbort(signal, () => stop(signal?.reason));
      sending.on('close', () => {
        release();
        this.#watches.delete(sending);
      });
    });
  }

  /** Lets the requests under way finish. Watches resume on another pool. */
  retire(): void {
    for (const watch of this.#watches) watch.destroy();
    this.#closeIdle();
  }

  #closeIdle(): void {
    for (const socket of Object.values(this.freeSockets).flat()) socket?.destroy();
  }
}
