import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { explain } from '../model/problem.ts';
import { builtEntry } from '../programs/built-entry.ts';

/** How a user's script ended, if not with a result. */
export type Failure = { ended: 'error'; message: string } | { ended: 'out of time' } | { ended: 'out of memory' };

/** More than there may be cores: a script that is stuck must leave a thread for the others. */
const MOST_WORKERS = 4;
const IDLE_MS = 30_000;

/** The threads in which users' scripts of one language run. The worker holds them to its limits. */
export class ScriptWorkers<Task, Result extends { ended: 'returned' }> {
  readonly #entry: string;
  readonly #inTurn = pLimit(MOST_WORKERS);
  /** Workers that wait for more, each with the timer that will end it. */
  readonly #idle = new Map<Worker, NodeJS.Timeout>();

  constructor(entry: string) {
    this.#entry = entry;
  }

  /** It never rejects. */
  run(task: Task): Promise<Result | Failure> {
    return this.#inTurn(async (): Promise<Result | Failure> => {
      const worker = this.#take();
      try {
        worker.postMessage(task);
        const [outcome] = (await once(worker, 'message')) as [Result | Failure];
        // An engine that was stopped in mid-step is broken, and one that has grown never shrinks.
        if (outcome.ended === 'returned' || outcome.ended === 'error') this.#retire(worker);
        else void worker.terminate();
        return outcome;
      } catch (error) {
        void worker.terminate();
        return { ended: 'error', message: explain(error).message };
      }
    });
  }

  #take(): Worker {
    for (const [worker, timer] of this.#idle) {
      clearTimeout(timer);
      this.#idle.delete(worker);
      worker.ref();
      return worker;
    }
    return new Worker(builtEntry(this.#entry), { execArgv: [], env: {} });
  }

  #retire(worker: Worker): void {
    const end = (): void => {
      this.#idle.delete(worker);
      void worker.terminate();
    };
    worker.unref();
    this.#idle.set(worker, setTimeout(end, IDLE_MS).unref());
  }
}
