import { Problem } from '../model/problem.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Under `npx` or `npm run`, one Ctrl-C arrives twice. Only after this long does another end the process at once. */
const GRACE_MS = 2000;

/** Runs work that a signal aborts, so that it can stop its tools and remove its files before the process ends. */
export async function interruptibly<Result>(work: (stop: AbortController) => Promise<Result>): Promise<Result> {
  const stop = new AbortController();
  const interrupt = (): void => {
    const fix = 'It is safe to run the same command again.';
    stop.abort(new Problem({ reason: 'Interrupted', message: 'Interrupted.', fix }));
    setTimeout(stopListening, GRACE_MS).unref();
  };
  const stopListening = (): void => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(stop);
  } catch (error) {
    // Node's own functions throw an AbortError in place of the reason.
    throw stop.signal.aborted && !(error instanceof Problem) ? stop.signal.reason : error;
  } finally {
    if (!stop.signal.aborted) stopListening();
  }
}
