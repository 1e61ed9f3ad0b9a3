import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parseAddress } from '../../src/sources/git/remote.ts';
import { submoduleAddress } from '../../src/sources/git/submodules.ts';
import { serveRepository } from '../support/git-server.ts';
import { addSubmodule } from '../support/git.ts';
import { emptyCache, originWith, overFile, overHttp, problemFrom, readAt, readHead } from './fixture.ts';
import { keyringOf } from './keyring.ts';

it("are filled in at their own commits, nested too, with the parent's credentials on its server", async () => {
  const { origin, server, repositories } = await overHttp();
  const [lib, base] = await Promise.all([originWith({ 'lib.yaml': 'lib' }), originWith({ 'base.yaml': 'base' })]);
  Object.assign(server, { siblings: { lib, base }, login: 'me:hunter2' });
  await addSubmodule(lib, 'base', base, '../base.git');
  await addSubmodule(origin, 'vendor/my lib', lib, server.url.replace('shop', 'lib'));
  await lib.commit({ 'lib.yaml': 'newer' });

  const source = repositories.open(server.url.replace('://', '://me:hunter2@'));
  expect(await readHead(source, 'main', 'vendor/my lib/lib.yaml')).toBe('lib');
  expect(await readHead(source, 'main', 'vendor/my lib/base/base.yaml')).toBe('base');
  expect(server.rounds).toBe(3);
});

it('have ids that change only with what is at the path', async () => {
  const { origin, repository } = await overFile();
  const lib = await originWith({ 'web/a.yaml': 'web', 'db/a.yaml': 'db' });
  const first = await addSubmodule(origin, 'lib', lib, lib.url);
  await lib.commit({ 'db/a.yaml': 'db 2' });
  const second = await addSubmodule(origin, 'lib', lib, lib.url);
  const changed = async (path: string) =>
    (await repository.treeId(first, path)) !== (await repository.treeId(second, path));
  expect(await Promise.all(['lib/web', 'lib/db', 'lib', 'app.yaml'].map(changed))).toEqual([false, true, true, false]);
  expect(await repository.treeId(first, 'lib/none')).toBeUndefined();
});

it("use their own Secret, and give a project without it nothing from another's checkout", async () => {
  const { origin, server } = await overHttp();
  const lib = await originWith({ 'lib.yaml': 'private' });
  const other = Object.assign(await serveRepository(lib), { login: 'me:hunter2' });
  onTestFinished(() => other.close());
  const commit = await addSubmodule(origin, 'lib', lib, other.url);
  const secret = (project: string) => ({ url: other.url, project, username: 'me', password: 'hunter2' });
  const keyring = keyringOf(
    { red: secret('red'), narrow: secret('narrow') },
    async (_, project) => project !== 'narrow',
  );
  const { repositories } = await emptyCache({ keyring });
  const [red, blue, narrow] = ['red', 'blue', 'narrow'].map((project) => repositories.open(server.url, { project }));

  expect(await readAt(red!, commit, 'lib/lib.yaml')).toBe('private');
  expect(blue!.feed).toBe(red!.feed);
  for (const attempt of [() => readAt(blue!, commit, 'lib/lib.yaml'), () => blue!.treeId(commit, 'lib')]) {
    expect(await problemFrom(attempt())).toMatchObject({
      reason: 'RepoAuthFailed',
      message: expect.stringContaining('The submodule lib'),
    });
  }
  expect((await problemFrom(readAt(narrow!, commit))).reason).toBe('NotPermitted');
});

it("are never taken from the controller's disk for a remote repository", async () => {
  const { origin, repository } = await overHttp();
  const lib = await originWith({ 'lib.yaml': 'local' });
  for (const url of [lib.url, lib.dir]) {
    const commit = await addSubmodule(origin, 'lib', lib, url);
    expect((await problemFrom(readAt(repository, commit))).reason).toBe('FileRepoForbidden');
  }
});

it('leave no empty folder when they are skipped, and fail when they are not declared', async () => {
  const { origin, repository } = await overFile();
  await addSubmodule(origin, 'lib', origin, origin.url);
  await origin.git('config', '--file=.gitmodules', 'submodule.lib.update', 'none');
  const skipped = await origin.commit({});
  expect(await repository.withCheckout(skipped, async (root) => existsSync(join(root, 'lib')))).toBe(false);
  const undeclared = await origin.commit({ '.gitmodules': null });
  expect((await problemFrom(readAt(repository, undeclared))).message).toContain('.gitmodules gives no URL');
});

it('count towards the size of a checkout', async () => {
  const { origin, repository } = await overFile(undefined, { checkoutBytes: 1000 });
  const lib = await originWith({ big: 'x'.repeat(990) });
  expect((await problemFrom(readAt(repository, await addSubmodule(origin, 'lib', lib, lib.url)))).reason).toBe(
    'TooLarge',
  );
});

it.each([
  ['git@git.example.com:team/shop.git', '../lib.git', 'git@git.example.com:team/lib.git'],
  ['ssh://git@git.example.com:2222/team/shop', '../../other/lib', 'ssh://git@git.example.com:2222/other/lib'],
  ['https://git.example.com/team/shop/', './lib', 'https://git.example.com/team/shop/lib'],
  ['https://git.example.com/shop', '../../other.example/lib', 'https://git.example.com/other.example/lib'],
  ['file:///srv/shop', '../lib', 'file:///srv/lib'],
])('of %s at %s are at %s', (parent, url, expected) => {
  expect(submoduleAddress(url, parseAddress(parent)).url).toBe(expected);
});
