import { parentPort } from 'node:worker_threads';
import { loadJq } from 'jq-wasm';
import * as z from 'zod';
import { MEBIBYTE } from '../../model/limits.ts';
import type { Failure } from '../script-workers.ts';
import { inTime } from '../watchdog.ts';
import { type JqResult, type JqTask, TIME_LIMIT_MS } from './task.ts';

const COMPILE_ERROR = 3;
const LONGEST_ANSWER = 8 * MEBIBYTE;
const bound = z.number().nullable();
const Paths = z.array(z.array(z.array(z.union([z.string(), z.number(), z.object({ start: bound, end: bound })]))));

// The engine prints its own crash, which would break a log of JSON lines. The outcome reports it.
console.error = () => {};
const jq = await loadJq();
// The first run compiles the engine, which is not the expression's time.
jq.raw({}, '[paths]');

function run({ expression, documents }: JqTask): JqResult | Failure {
  // As in Argo CD, an expression that fails on an object, such as on a list that it lacks, selects nothing there.
  const { stdout, stderr, exitCode } = jq.raw(`[${documents.join()}]`, `map(try [path(${expression}\n)] catch [])`, [
    '-c',
  ]);
  // Any other message could quote the object.
  if (exitCode === COMPILE_ERROR)
    return { ended: 'error', message: /error: (.*?)( at <top-level>|$)/m.exec(stderr)?.[1] ?? '' };
  if (stdout.length > LONGEST_ANSWER) return { ended: 'out of memory' };
  const paths = Paths.safeParse(parsed(stdout)).data;
  return paths?.length === documents.length
    ? { ended: 'returned', paths }
    : { ended: 'error', message: 'it gives no paths' };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function runInLimits(task: JqTask): JqResult | Failure {
  try {
    return inTime(TIME_LIMIT_MS, () => run(task));
  } catch (error) {
    // jq aborts when it is refused memory, and deep recursion uses up the stack.
    if (error instanceof Error && ['RuntimeError', 'RangeError'].includes(error.name))
      return { ended: 'out of memory' };
    throw error;
  }
}

parentPort?.on('message', (task: JqTask) => parentPort?.postMessage(runInLimits(task)));
