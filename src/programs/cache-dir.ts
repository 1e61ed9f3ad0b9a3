import { access, constants, mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { explain, Problem } from '../model/problem.ts';

/** Where Davit keeps what it can get again. The folder may not exist yet. */
export function cacheDir(env: NodeJS.ProcessEnv = process.env): string {
  const { DAVIT_CACHE_DIR, XDG_CACHE_HOME = '' } = env;
  if (DAVIT_CACHE_DIR) return resolve(DAVIT_CACHE_DIR);
  // The XDG specification says to ignore a relative path.
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'davit');
}

/** Makes a folder under `cacheDir()`, or says why it cannot be written to. */
export async function makeCacheFolder(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (cause) {
    const message = `The cache folder cannot be used: ${explain(cause).message}.`;
    const fix = 'Set DAVIT_CACHE_DIR to a folder that you can write to.';
    throw new Problem({ reason: 'CacheUnusable', message, fix }, { cause });
  }
}
