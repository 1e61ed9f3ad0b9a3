import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

/** Where Davit keeps what it can get again. The folder may not exist yet. */
export function cacheDir(env: NodeJS.ProcessEnv = process.env): string {
  const { DAVIT_CACHE_DIR, XDG_CACHE_HOME = '' } = env;
  if (DAVIT_CACHE_DIR) return resolve(DAVIT_CACHE_DIR);
  // The XDG specification says to ignore a relative path.
  return join(isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache'), 'davit');
}
