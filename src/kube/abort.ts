type Release = () => void;

const reactionsTo = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Reacts once the signal is aborted, at once if it already is. Thousands of requests can share a signal, and
 * `addEventListener` both warns past ten listeners and walks all of them to add one, so each signal gets just one.
 */
export function onAbort(signal: AbortSignal | undefined, react: () => void): Release {
  if (signal?.aborted) react();
  if (!signal || signal.aborted) return () => {};
  const reactions = reactionsTo.get(signal) ?? listenTo(signal);
  reactions.add(react);
  return () => reactions.delete(react);
}

function listenTo(signal: AbortSignal): Set<() => void> {
  const reactions = new Set<() => void>();
  reactionsTo.set(signal, reactions);
  signal.addEventListener('abort', () => reactions.forEach((react) => react()), { once: true });
  return reactions;
}

/** Stops waiting when the signal is aborted. The work itself goes on, since others may wait for it too. */
export function abortable<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const release = onAbort(signal, () => reject(signal.reason));
    void work.then(resolve, reject).then(release);
  });
}

/** Waits, but only until one of the signals is aborted. */
export async function pause(ms: number, ...signals: (AbortSignal | undefined)[]): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let releases: Release[] = [];
  await new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
    releases = signals.map((signal) => onAbort(signal, resolve));
  });
  clearTimeout(timer);
  for (const release of releases) release();
}
