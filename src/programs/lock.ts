import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../model/problem.ts';

const RETRY_MS = 200;
/** A holder touches its lock twice in this time. One that has not was killed, and the lock is taken from it. */
const STALE_MS = 10_000;

/** Runs `work` while no other process on this machine holds the lock at `path`. `onWait` is called once if one does. */
export async function withLock<Result>(path: string, onWait: () => void, work: () => Promise<Result>): Promise<Result> {
  let release = await tryLock(path);
  if (!release) onWait();
  while (!release) release = await sleep(RETRY_MS).then(() => tryLock(path));
  try {
    return await work();
  } finally {
    await release();
  }
}

async function tryLock(path: string): Promise<(() => Promise<void>) | undefined> {
  // Loaded late, because importing it installs signal handlers.
  const { lock } = await import('proper-lockfile');
  try {
    return await lock(path, { lockfilePath: path, realpath: false, stale: STALE_MS });
  } catch (error) {
    if (codeOf(error) === 'ELOCKED') return undefined;
    throw error;
  }
}
