import { execFileSync } from 'node:child_process';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { identify } from '../../src/cli/app/identity.ts';
import { scratchFolder } from '../programs/scratch.ts';
import { writeFiles } from './files.ts';

afterEach(() => void vi.unstubAllEnvs());

async function checkoutOf(url: string, remote = 'origin'): Promise<string> {
  const folder = await scratchFolder();
  await writeFiles(folder, { 'apps/shop/a.yaml': '' });
  execFileSync('git', ['init', '--quiet', folder]);
  execFileSync('git', ['-C', folder, 'remote', 'add', remote, url]);
  return folder;
}

it.each([
  'https://git.example/Team/Deploy.git',
  'https://ci:p@ss/word@git.example:8443/team/deploy/',
  'https://git.example/team/deploy.git?token=secret',
  'ssh://git@git.example:2222/team/deploy.git',
  'git@git.example:team/deploy',
])('gives one name and source, with no credentials, to a checkout of %s', async (url) => {
  const checkout = await checkoutOf(url);
  expect(await identify(checkout, undefined)).toEqual({ name: 'deploy', source: 'git.example/team/deploy' });
  expect(await identify(join(checkout, 'apps/shop'), undefined)).toEqual({
    name: 'shop',
    source: 'git.example/team/deploy/apps/shop',
  });
});

it('uses a remote of another name, and one on the disk', async () => {
  const checkout = await checkoutOf('file:///srv/Deploy.git', 'upstream');
  expect(await identify(join(checkout, 'apps'), 'x')).toEqual({ name: 'x', source: '/srv/Deploy/apps' });
});

it("tells folders apart inside one of Git's hooks", async () => {
  const checkout = await checkoutOf('https://git.example/deploy');
  vi.stubEnv('GIT_DIR', join(checkout, '.git'));
  expect((await identify(join(checkout, 'apps/shop'), undefined)).source).toBe('git.example/deploy/apps/shop');
});

it.each([
  ['Shop Front.v2.YAML', 'shop-front-v2'],
  ['web-1.2.3-rc.1.tgz', 'web'],
  [`_${'a'.repeat(51)}_b`, 'a'.repeat(51)],
])('names %s by its real path outside a repository', async (file, name) => {
  const folder = await scratchFolder();
  await writeFiles(folder, { [file]: '' });
  await symlink(file, join(folder, 'link'));
  expect(await identify(join(folder, 'link'), undefined)).toEqual({ name, source: join(folder, file) });
});

it('needs --name for stdin', async () => {
  await expect(identify('-', undefined)).rejects.toMatchObject({ reason: 'NameNeeded' });
  expect(await identify('-', 'shop')).toEqual({ name: 'shop', source: 'stdin' });
});
