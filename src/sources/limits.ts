import { MEBIBYTE } from '../model/limits.ts';

export const LIMITS = {
  /** One fetch by Git. */
  fetchMs: 5 * 60_000,
  /** A commit with its submodules, or an unpacked archive. */
  checkoutBytes: 1024 * MEBIBYTE,
  /** Files and folders. */
  checkoutEntries: 200_000,
  /** An archive as it is sent, or a Helm index. */
  downloadBytes: 128 * MEBIBYTE,
  /** How long a repository that no app names is kept. Submodules and chart dependencies are such. */
  idleMs: 24 * 60 * 60_000,
};

export type Limits = typeof LIMITS;

/** A server that sends nothing for this long is given up on. */
export const STALL_SECONDS = 30;

export function describeSize(entries: number, bytes: number): string {
  return `${entries} files and folders, and ${Math.ceil(bytes / MEBIBYTE)} MiB`;
}
