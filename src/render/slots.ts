import pLimit from 'p-limit';

export type Slots = <Result>(work: () => Promise<Result>, signal: AbortSignal | undefined) => Promise<Result>;

/** Runs at most `count` pieces of work at once. One that is aborted while it waits is rejected at once. */
export function slots(count: number): Slots {
  const limit = pLimit(count);
  return (work, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener('abort', abort);
      void limit(async () => {
        signal?.removeEventListener('abort', abort);
        if (!signal?.aborted) await work().then(resolve, reject);
      });
    });
}
