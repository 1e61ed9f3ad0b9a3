import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rm, symlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { makeCacheFolder } from './cache-dir.ts';
import { createPrefix, findConda } from './conda.ts';
import { withLock } from './lock.ts';
import { packagesOf, prefixOf, type ProgramSet } from './pins.ts';

/** Installs a set of pinned programs unless the cache has it, and returns its `bin` folder. */
export async function installPrograms(set: ProgramSet, onProgress?: (message: string) => void): Promise<string> {
  const prefix = prefixOf(set);
  const bin = join(prefix, 'bin');
  if (existsSync(bin)) return bin;

  const conda = await findConda();
  const folder = dirname(prefix);
  await makeCacheFolder(folder);
  const onWait = (): void => onProgress?.('Waiting for another install to finish');
  await withLock(join(folder, 'install.lock'), onWait, async () => {
    if (existsSync(bin)) return;
    const packages = packagesOf(set);
    onProgress?.(`Installing ${packages.join(', ')} from conda-forge with ${basename(conda)}`);
    await publish(prefix, (attempt) => createPrefix(conda, attempt, packages));
    onProgress?.(`Installed them in ${bin}`);
  });
  return bin;
}

/**
 * A conda prefix cannot be moved, so each attempt fills a folder of its own, and a link to it is made last.
 * An interrupted attempt is thus never used, and the next one clears it away.
 */
async function publish(prefix: string, fill: (attempt: string) => Promise<void>): Promise<void> {
  const folder = dirname(prefix);
  const abandoned = (await readdir(folder)).filter((name) => name.startsWith(basename(prefix)));
  for (const name of abandoned) await rm(join(folder, name), { recursive: true, force: true, maxRetries: 3 });

  const attempt = `${prefix}.${randomBytes(4).toString('hex')}`;
  await fill(attempt);
  await symlink(basename(attempt), prefix);
}
