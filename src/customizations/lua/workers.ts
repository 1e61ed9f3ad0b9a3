import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { explain } from '../../model/problem.ts';
import { builtEntry } from '../../programs/built-entry.ts';
import type { LuaOutcome, LuaTask } from './task.ts';

/** More than there may be cores: a script that is stuck must leave a thread for the others. */
const MOST_WORKERS = 4;
const IDLE_MS = 30_000;

const inTurn = pLimit(MOST_WORKERS);
/** Workers that wait for more, each with the timer that will end it. */
const idle = new Map<Worker, NodeJS.Timeout>();

/** Runs a script in a worker thread. It never rejects. */
export function runLua(task: LuaTask): Promise<LuaOutcome> {
  return inTurn(async () => {
    const worker = takeWorker();
    try {
      worker.postMessage(task);
      const [outcome] = (await once(worker, 'message')) as [LuaOutcome];
      // An engine that was stopped in mid-step is broken, and one that has grown never shrinks.
      if (outcome.ended === 'returned' || outcome.ended === 'error') retire(worker);
      else void worker.terminate();
      return outcome;
    } catch (error) {
      void worker.terminate();
      return { ended: 'error', message: explain(error).message };
    }
  });
}

function takeWorker(): Worker {
  for (const [worker, timer] of idle) {
    clearTimeout(timer);
    idle.delete(worker);
    worker.ref();
    return worker;
  }
  return new Worker(builtEntry('lua'), { execArgv: [], env: {} });
}

function retire(worker: Worker): void {
  const end = (): void => {
    idle.delete(worker);
    void worker.terminate();
  };
  worker.unref();
  idle.set(worker, setTimeout(end, IDLE_MS).unref());
}
