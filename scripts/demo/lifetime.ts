const PARENT_POLL_MS = 250;

/** npm passes on neither SIGHUP nor SIGKILL, so its end is noticed here and treated as a hang-up. */
export function hangUpWithout(parent: number): void {
  const timer = setInterval(() => {
    if (process.ppid === parent) return;
    clearInterval(timer);
    process.kill(process.pid, 'SIGHUP');
  }, PARENT_POLL_MS).unref();
}

/**
 * Aborts on a signal, or when nobody is left to read the output.
 * A second signal does not cut the clean-up short, since one Ctrl-C arrives twice: from the terminal and from npm.
 */
export function stopRequests(): AbortSignal {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => stop.abort());
  return stop.signal;
}
