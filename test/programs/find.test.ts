import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { expect, inject, it } from 'vitest';
import { cacheDir } from '../../src/programs/cache-dir.ts';
import { findProgram } from '../../src/programs/find.ts';
import { scratchFolder, writeScript } from './scratch.ts';

it.each([
  [{ DAVIT_CACHE_DIR: '/mine', XDG_CACHE_HOME: '/xdg' }, '/mine'],
  [{ DAVIT_CACHE_DIR: 'here' }, resolve('here')],
  [{ DAVIT_CACHE_DIR: '', XDG_CACHE_HOME: '/xdg' }, '/xdg/davit'],
  [{ XDG_CACHE_HOME: 'relative' }, join(homedir(), '.cache/davit')],
  [{}, join(homedir(), '.cache/davit')],
])('puts the cache for %j in %s', (env, expected) => {
  expect(cacheDir(env)).toBe(expected);
});

it('prefers the program on PATH to the pinned one', async () => {
  const folder = await scratchFolder();
  const own = await writeScript(folder, 'helm');
  expect(await findProgram('helm', { ...process.env, PATH: folder })).toBe(own);
  expect(await findProgram('kustomize', { ...process.env, PATH: folder })).toBe(join(inject('tools'), 'kustomize'));
});

it('passes over folders, plain files and relative PATH entries', async () => {
  const root = await scratchFolder();
  await mkdir(join(root, 'folder/git'), { recursive: true });
  await writeFile(join(root, 'git'), '');
  await writeScript(join(root, 'repository'), 'git');
  const real = await writeScript(join(root, 'bin'), 'git');
  const PATH = [`${root}/folder`, root, relative('.', `${root}/repository`), '', `${root}/bin`].join(':');
  expect(await findProgram('git', { PATH })).toBe(real);
});

it('says how to get a missing program, and installs nothing', async () => {
  const cache = await scratchFolder();
  await expect(findProgram('helm', { DAVIT_CACHE_DIR: cache })).rejects.toMatchObject({
    reason: 'ProgramMissing',
    fix: expect.stringContaining('https://helm.sh'),
  });
  expect(await readdir(cache)).toEqual([]);
});
