// Runs the built CLI, as a user would.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { builtEntry } from '../../src/programs/built-entry.ts';

export interface DavitOptions {
  cwd?: string;
  /** Added to the test's own environment, in which KUBECONFIG names no cluster. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
}

export interface Ended {
  /** Null when a signal ended it. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** What it has printed so far. */
  printed: { stdout: string; stderr: string };
  ended: Promise<Ended>;
}

/** The words that start it. */
export const DAVIT = [process.execPath, builtEntry('davit')] as const;

export function davit(args: readonly string[], options: DavitOptions = {}): Promise<Ended> {
  const { child, ended } = startDavit(args, options);
  child.stdin.end(options.input);
  return ended;
}

/** Leaves stdin open. The process is killed if it outlives the test. */
export function startDavit(args: readonly string[], options: Omit<DavitOptions, 'input'> = {}): Running {
  return startProgram([...DAVIT, ...args], options);
}

/** For a program that starts Davit in its turn, such as a shell. */
export function startProgram([program = '', ...args]: readonly string[], { cwd, env }: DavitOptions = {}): Running {
  const plain = { FORCE_COLOR: undefined, NO_COLOR: undefined, DAVIT_DEBUG: undefined };
  const child = spawn(program, args, { cwd, env: { ...process.env, ...plain, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdin.on('error', () => {}); // It may end without reading its input.
  const printed = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text: string) => (printed.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text: string) => (printed.stderr += text));
  const ended = once(child, 'close').then(() => ({ exitCode: child.exitCode, ...printed }));
  return { child, printed, ended };
}
