// The first test runs the real installer. The others stand a script in for it, to fail or stall on cue.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, readFile, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import pins from '../../programs.json' with { type: 'json' };
import { installPrograms } from '../../src/programs/install.ts';
import { hasProc, processesIn } from '../support/processes.ts';
import { scratchFolder, writeScript } from './scratch.ts';

const FILL_PREFIX = 'while [ "$1" != --prefix ]; do shift; done; /bin/mkdir -p "$2/bin"';
let root: string;

beforeEach(async () => {
  root = await scratchFolder();
  vi.stubEnv('DAVIT_CACHE_DIR', join(root, 'cache'));
});
afterEach(() => void vi.unstubAllEnvs());

function hideInstallers() {
  vi.stubEnv('PATH', join(root, 'bin')).stubEnv('MAMBA_EXE', undefined).stubEnv('CONDA_EXE', undefined);
}

async function standIn(name: string, script: string) {
  hideInstallers();
  await writeScript(join(root, 'bin'), name, script);
}

it('installs the pinned version once, however many ask at the same time', async () => {
  const progress: string[] = [];
  const bins = await Promise.all([1, 2, 3].map(() => installPrograms('helm3', (message) => progress.push(message))));

  expect(new Set(bins).size).toBe(1);
  expect(progress.filter((message) => message.startsWith('Installing'))).toHaveLength(1);
  const version = execFileSync(join(bins[0]!, 'helm'), ['version', '--short'], { encoding: 'utf8' });
  expect(version).toContain(pins.helm3['kubernetes-helm']);

  hideInstallers();
  expect(await installPrograms('helm3')).toBe(bins[0]);
});

it.each(['mamba', 'conda'])('asks %s for conda-forge alone', async (name) => {
  await standIn(name, `echo "$@" > '${root}/args'; ${FILL_PREFIX}`);
  await installPrograms('nodeLts');
  expect(await readFile(join(root, 'args'), 'utf8')).toContain(
    `--override-channels --channel conda-forge nodejs==${pins.nodeLts.nodejs}`,
  );
});

it('finds an installer that a shell function stands for', async () => {
  hideInstallers();
  vi.stubEnv('CONDA_EXE', await writeScript(join(root, 'elsewhere'), 'conda', FILL_PREFIX));
  expect(existsSync(await installPrograms('tools'))).toBe(true);
});

it('says how to get an installer', async () => {
  hideInstallers();
  await expect(installPrograms('tools')).rejects.toMatchObject({
    reason: 'ProgramMissing',
    fix: expect.stringContaining('Install micromamba'),
  });
});

it('says what to do when the cache folder cannot be made', async () => {
  await writeFile(join(root, 'cache'), '');
  await expect(installPrograms('tools')).rejects.toMatchObject({ reason: 'CacheUnusable' });
});

it('quotes a failed installer, and never uses what it left', async () => {
  await standIn('micromamba', `${FILL_PREFIX}; echo 'No space left on device' >&2; exit 1`);
  const failure = { reason: 'InstallFailed', message: expect.stringContaining('No space left on device') };
  await expect(installPrograms('tools')).rejects.toMatchObject(failure);
  await expect(installPrograms('tools')).rejects.toMatchObject(failure);
});

it.runIf(hasProc)('ends the installer with a killed owner, and starts afresh (needs /proc)', async () => {
  await standIn('micromamba', `${FILL_PREFIX}; cd "$2"; : > bin/partial; : > '${root}/stalled'; /bin/sleep 300`);
  const script = "import { installPrograms } from './src/programs/install.ts'; await installPrograms('tools');";
  const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script]);
  await expect.poll(() => existsSync(join(root, 'stalled'))).toBe(true);
  expect(processesIn(root)).not.toEqual([]);
  owner.kill('SIGKILL');
  await once(owner, 'exit');
  await expect.poll(() => processesIn(root)).toEqual([]);

  // Saves waiting for the dead owner's lock to go stale.
  await utimes(join(root, 'cache/programs/install.lock'), 0, 0);
  await standIn('micromamba', FILL_PREFIX);
  expect(await readdir(await installPrograms('tools'))).toEqual([]);
  const [link, prefix, ...leftovers] = await readdir(join(root, 'cache/programs'));
  expect(prefix).toContain(link);
  expect(leftovers).toEqual([]);
});
