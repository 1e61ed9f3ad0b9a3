import { readdirSync, readlinkSync } from 'node:fs';

/** Why a test that uses `processesIn` is skipped elsewhere: it reads Linux's /proc. */
export const hasProc = process.platform === 'linux';

/** The live processes whose working directory is in a folder, even if that has been deleted. */
export function processesIn(folder: string): { pid: number; program: string }[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      if (!/^\d+$/.test(pid) || !readlinkSync(`/proc/${pid}/cwd`).startsWith(folder)) return [];
      return [{ pid: Number(pid), program: readlinkSync(`/proc/${pid}/exe`).replace(/.*\//, '') }];
    } catch {
      return []; // It has ended, or is another user's.
    }
  });
}
