import { expect, it, onTestFinished, vi } from 'vitest';
import { makeRepository } from '../support/git.ts';
import { overFile, overHttp, problemFrom, readAt } from './fixture.ts';

it('resolves each kind of revision after one fetch', async () => {
  const { origin, first, repository, server } = await overHttp();
  await origin.git('branch', 'release/1');
  await origin.git('tag', 'light');
  await origin.git('tag', '--message=One', 'v1');
  await origin.git('tag', '--message=A tag of a tag', 'nested', 'v1');
  const second = await origin.commit({ 'app.yaml': 'two' });

  const old = ['release/1', 'refs/heads/release/1', 'light', 'v1', 'refs/tags/v1', 'nested'];
  expect(await Promise.all(old.map((revision) => repository.resolve(revision)))).toEqual(old.map(() => first));
  for (const revision of ['', 'HEAD', 'main', second, second.toUpperCase(), second.slice(0, 7)]) {
    expect(await repository.resolve(revision)).toBe(second);
  }
  expect(server.rounds).toBe(1);
});

it('answers from memory, with no process, until the next fetch', async () => {
  const { origin, first, repository } = await overFile();
  await repository.resolve('main');
  const second = await origin.commit({});

  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('PATH', '');
  expect([await repository.resolve('main'), await repository.resolve(first)]).toEqual([first, first]);
  vi.unstubAllEnvs();

  expect(await repository.fetch()).toEqual({ changed: true });
  expect(await repository.resolve('main')).toBe(second);
  expect(await repository.fetch()).toEqual({ changed: false });
});

it('follows force-pushes, moved tags, deleted branches and a new default branch', async () => {
  const { origin, first, repository } = await overHttp();
  await origin.git('branch', 'feature');
  const dropped = await origin.commit({ 'app.yaml': 'two' });
  await origin.git('tag', 'stable');
  await repository.fetch();

  await origin.git('reset', '--hard', first);
  await origin.git('tag', '--force', 'stable');
  await origin.git('branch', '--delete', 'feature');
  await origin.git('switch', '--create', 'feature/next');
  const next = await origin.commit({ 'app.yaml': 'three' });
  await repository.fetch();

  expect(await Promise.all(['main', 'stable', 'HEAD'].map((name) => repository.resolve(name)))).toEqual([
    first,
    first,
    next,
  ]);
  expect((await problemFrom(repository.resolve('feature'))).reason).toBe('RevisionNotFound');
  expect(await readAt(repository, dropped)).toBe('two');
});

it('serves branches when the default branch is gone', async () => {
  const { origin, first, repository } = await overHttp();
  await repository.fetch();
  await origin.git('symbolic-ref', 'HEAD', 'refs/heads/master');
  await repository.fetch();
  expect(await repository.resolve('main')).toBe(first);
  expect(await problemFrom(repository.resolve('HEAD'))).toMatchObject({
    message: expect.stringContaining('has no default branch'),
    fix: expect.stringContaining('main'),
  });
});

it("fetches a host's other refs once one is named", async () => {
  const { origin, first, repository, server } = await overHttp();
  await origin.git('update-ref', 'refs/pull/7/head', first);
  await repository.fetch();
  const second = await origin.commit({});
  await origin.git('update-ref', 'refs/pull/8/head', second);

  expect(await repository.resolve('refs/pull/7/head')).toBe(first);
  expect(await repository.resolve('refs/pull/8/head')).toBe(second);
  expect((await problemFrom(repository.resolve('refs/pull/9/head'))).fix).toContain('refs/pull/7/head');
  expect(server.rounds).toBe(2);
});

it('fetches for an unknown commit, and tells the next poll what that brought', async () => {
  const { origin, repository } = await overHttp();
  await repository.resolve('main');
  const second = await origin.commit({});
  expect(await repository.resolve(second.slice(0, 10))).toBe(second);
  expect(await repository.feed.poll()).toEqual({ changed: true });
});

it("tells the next poll what one app's refresh brought, so that the others hear of it", async () => {
  const { origin, repository } = await overFile();
  await repository.resolve('main');
  await origin.commit({});
  await repository.fetch();
  expect([await repository.feed.poll(), await repository.feed.poll()]).toEqual([{ changed: true }, { changed: false }]);
});

it('polls nothing for a pinned commit', async () => {
  const { first, repository, server } = await overHttp();
  await readAt(repository, await repository.resolve(first));
  expect(await repository.feed.poll()).toEqual({ changed: false });
  expect(server.rounds).toBe(1);
});

it('resolves a range to the highest tag, with or without a prefix', async () => {
  const { origin, repository } = await overFile();
  const at: Record<string, string> = {};
  for (const tag of ['v1.2.0', 'v1.10.0', 'v2.0.0-rc.1', 'web/1.3.0', 'web/3.0.0']) {
    at[tag] = await origin.commit({}, tag);
    await origin.git('tag', tag);
  }
  await origin.git('branch', '4.x');
  const web = { tagPrefix: 'web/' };

  expect(await repository.resolve('*')).toBe(at['v1.10.0']);
  expect(await repository.resolve('>=1.0, <1.5')).toBe(at['v1.2.0']);
  expect(await repository.resolve('>=1.0.0-0')).toBe(at['v2.0.0-rc.1']);
  expect(await repository.resolve('1.*', undefined, web)).toBe(at['web/1.3.0']);
  expect(await repository.resolve('1.3.0', undefined, web)).toBe(at['web/1.3.0']);
  expect(await repository.resolve('4.x')).toBe(at['web/3.0.0']);
  expect(await problemFrom(repository.resolve('2.*', undefined, web))).toMatchObject({
    message: expect.stringContaining('"2.*" after the prefix "web/"'),
    fix: expect.stringContaining('web/3.0.0, web/1.3.0'),
  });
});

it('asks for a commit that is on no branch', async () => {
  const { origin, first, repository } = await overHttp();
  const dropped = await origin.commit({ 'app.yaml': 'two' });
  await origin.git('reset', '--hard', first);
  expect(await readAt(repository, await repository.resolve(dropped))).toBe('two');
});

it('refuses a name that is a branch and a tag at different commits', async () => {
  const { origin, repository } = await overFile();
  await origin.git('tag', 'main');
  await origin.commit({});
  expect(await problemFrom(repository.resolve('main'))).toMatchObject({
    reason: 'RevisionAmbiguous',
    fix: 'Set the revision to refs/heads/main or refs/tags/main.',
  });
});

it('says what is wrong with a revision that names no commit', async () => {
  const { origin, repository } = await overFile();
  for (const name of ['production', 'staging', 'development']) await origin.git('branch', name);
  await origin.git('tag', 'a-tree', 'HEAD^{tree}');

  const expectations = {
    prodution: /no branch or tag "prodution".*nearest names are: production, /,
    'v1.*': /no version that matches "v1.\*"/,
    ['0'.repeat(40)]: /has no commit 0{40}/,
    abcdef012: /no commit that starts with abcdef012/,
    '--all': /no branch or tag "--all"/,
    'main~0': /no branch or tag/,
    'refs/*/x:y': /no branch or tag/,
    'a-tree': /no branch or tag/,
  };
  for (const [revision, expected] of Object.entries(expectations)) {
    const { reason, message, fix } = await problemFrom(repository.resolve(revision));
    expect([reason, `${message} ${fix}`]).toEqual(['RevisionNotFound', expect.stringMatching(expected)]);
  }
});

it('says that a repository is empty', async () => {
  const { repositories } = await overFile();
  const empty = await makeRepository();
  onTestFinished(() => empty.remove());
  expect((await problemFrom(repositories.open(empty.dir).resolve('HEAD'))).message).toBe(`${empty.url} is empty.`);
});
