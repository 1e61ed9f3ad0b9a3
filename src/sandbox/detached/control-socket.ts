// A detached sandbox is found and stopped through a socket in its folder, never by pid, since pids are reused.
// It greets each caller with its description as a line of JSON, and stops when a caller sends anything back.
import { once } from 'node:events';
import { watchFile } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { codeOf, Problem } from '../../model/problem.ts';

export interface Running {
  kubeconfig: string;
  server: string;
}

const SOCKET = 'control.sock';
const PATIENCE_MS = 30_000;

/** Listens in the working directory. `lost` is called if the socket is deleted, after which nobody could ask. */
export async function answerCalls(running: Running, on: { stop(): void; lost(): void }): Promise<void> {
  const server = createServer((caller) => {
    caller.on('error', () => caller.destroy());
    caller.once('data', () => on.stop());
    caller.write(`${JSON.stringify(running)}\n`);
  });
  await once(server.listen(SOCKET), 'listening');
  watchFile(SOCKET, { interval: 1000 }, (now) => now.isSocket() || on.lost());
}

/** The sandbox that runs in a folder, if one does. */
export function findRunning(folder: string): Promise<Running | undefined> {
  return call(folder, async () => {});
}

/** Stops the sandbox that runs in a folder, waits until its process has gone, and tells whether there was one. */
export async function stopRunning(folder: string): Promise<boolean> {
  const stopped = await call(folder, async (socket) => {
    socket.write('stop\n');
    await once(socket.resume(), 'close');
  });
  return stopped !== undefined;
}

async function call(folder: string, afterGreeting: (socket: Socket) => Promise<void>): Promise<Running | undefined> {
  let socket: Socket | undefined;
  try {
    socket = connectIn(folder);
    socket.setTimeout(PATIENCE_MS, () => socket?.destroy(silent(folder)));
    for await (const greeting of createInterface(socket)) {
      await afterGreeting(socket);
      return JSON.parse(greeting);
    }
    return undefined;
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED', 'ECONNRESET'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  } finally {
    socket?.destroy();
  }
}

/** A socket's path may have only about 100 bytes, so it is given relative to its folder. */
function connectIn(folder: string): Socket {
  const before = process.cwd();
  process.chdir(folder);
  try {
    return connect(SOCKET);
  } finally {
    process.chdir(before);
  }
}

function silent(folder: string): Problem {
  return new Problem({
    reason: 'SandboxFailed',
    message: `The sandbox in ${folder} did not answer within ${PATIENCE_MS / 1000} s.`,
    fix: 'End the process whose command line names that folder; its programs end with it. Then try again.',
  });
}
