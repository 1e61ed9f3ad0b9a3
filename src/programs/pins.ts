import { createHash } from 'node:crypto';
import { join } from 'node:path';
import pins from '../../programs.json' with { type: 'json' };
import { cacheDir } from './cache-dir.ts';

/** conda-forge packages that are installed together, in a prefix of their own. */
export type ProgramSet = keyof typeof pins;

/** The set's packages, as conda writes an exact version. */
export function packagesOf(set: ProgramSet): string[] {
  return Object.entries(pins[set]).map(([name, version]) => `${name}==${version}`);
}

/** Where the set is, once installed. A change of pins gives a new prefix. */
export function prefixOf(set: ProgramSet, env?: NodeJS.ProcessEnv): string {
  const key = JSON.stringify([process.platform, process.arch, packagesOf(set)]);
  return join(cacheDir(env), 'programs', `${set}-${createHash('sha256').update(key).digest('hex').slice(0, 12)}`);
}
