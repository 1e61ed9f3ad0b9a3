import { Problem } from '../model/problem.ts';
import { EXIT_ERROR } from './exit-codes.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs work that a signal aborts, so that it can stop its tools and remove its files before the process ends.
 * A second signal ends the process at once.
 */
export async function interruptibly<Result>(work: (stop: AbortController) => Promise<Result>): Promise<Result> {
  const stop = new AbortController();
  const interrupt = (): void => {
    if (stop.signal.aborted) process.exit(EXIT_ERROR);
    const fix = 'It is safe to run the same command again.';
    stop.abort(new Problem({ reason: 'Interrupted', message: 'Interrupted.', fix }));
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(stop);
  } catch (error) {
    // Node's own functions throw an AbortError in place of the reason.
    throw stop.signal.aborted && !(error instanceof Problem) ? stop.signal.reason : error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
