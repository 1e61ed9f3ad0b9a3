import { Problem } from '../../model/problem.ts';
import { formatDuration } from '../../model/time.ts';

/** Aborts a command once it has run for so long. */
export class Deadline {
  readonly #expire: () => void;
  #leftMs: number;
  #since = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(limitMs: number, stop: AbortController) {
    const message = `Timed out after ${formatDuration(limitMs)}.`;
    const fix = 'Mend what holds it up, or allow more time with --timeout. It is safe to run the same command again.';
    this.#expire = () => stop.abort(new Problem({ reason: 'Timeout', message, fix }));
    this.#leftMs = limitMs;
    this.#start();
  }

  /** The time that this takes does not count. */
  async excusing<Result>(work: () => Promise<Result>): Promise<Result> {
    this.stop();
    try {
      return await work();
    } finally {
      this.#start();
    }
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#leftMs -= performance.now() - this.#since;
  }

  #start(): void {
    this.#since = performance.now();
    this.#timer = setTimeout(this.#expire, Math.max(this.#leftMs, 0));
  }
}
