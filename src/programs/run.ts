import { spawn } from 'node:child_process';
import { codeOf, Problem } from '../model/problem.ts';

export interface RunOptions {
  cwd?: string;
  /** The whole environment. Davit's own is passed when this is absent. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  timeoutMs: number;
  maxOutputBytes: number;
  signal?: AbortSignal;
}

export interface Finished {
  /** Null when a signal ended the program. */
  exitCode: number | null;
  stdout: Buffer;
  /** The end of stderr, where programs put the cause. */
  stderr: string;
}

const STDERR_CHARACTERS = 8192;

/** Runs a program with no shell. Passing a limit, or aborting, kills it along with all that it started. */
export function run(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  const { cwd, env, input, timeoutMs, maxOutputBytes, signal } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const child = spawn(program, args, { cwd, env, detached: true });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = '';

    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    };
    const stop = (why: unknown): void => {
      release();
      if (child.pid !== undefined) killGroup(child.pid);
      child.stdout.destroy();
      child.stderr.destroy();
      reject(why);
    };
    const abort = (): void => stop(signal?.reason);
    const timer = setTimeout(() => stop(timedOut(program, timeoutMs)), timeoutMs);
    signal?.addEventListener('abort', abort);

    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxOutputBytes) stop(printedTooMuch(program, maxOutputBytes));
      else chunks.push(chunk);
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_CHARACTERS)));
    // A program may exit without reading its input. Its exit code tells how it went.
    child.stdin.on('error', () => {}).end(input);
    child.on('error', (error) => stop(cannotStart(program, error)));
    child.on('close', (exitCode) => {
      release();
      resolve({ exitCode, stdout: Buffer.concat(chunks), stderr: stderr.trim() });
    });
  });
}

export function killGroup(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

function timedOut(program: string, timeoutMs: number): Problem {
  return new Problem({
    reason: 'ProgramTimedOut',
    message: `${program} did not finish within ${timeoutMs / 1000} s and was stopped.`,
    fix: 'Run it by hand to see what it waits for.',
  });
}

function printedTooMuch(program: string, maxOutputBytes: number): Problem {
  return new Problem({
    reason: 'TooLarge',
    message: `${program} printed more than the limit of ${Math.round(maxOutputBytes / 2 ** 20)} MiB and was stopped.`,
    fix: 'Split the app, or look for a loop that repeats its output.',
  });
}

function cannotStart(program: string, cause: Error): Problem {
  const missing = codeOf(cause) === 'ENOENT';
  return new Problem(
    {
      reason: missing ? 'ProgramMissing' : 'ProgramFailed',
      message: missing ? `${program} was not found.` : `${program} could not be started: ${cause.message}.`,
      fix: 'Install it, and put it on PATH.',
    },
    { cause },
  );
}
