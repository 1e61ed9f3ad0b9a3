import { once } from 'node:events';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { findProgram } from '../../src/programs/find.ts';
import { serveRepository } from '../support/git-server.ts';
import { gate, overFile, overHttp, problemFrom, readAt } from './fixture.ts';

const withLogin = (url: string, login: string) => url.replace('://', `://${login}@`);

describe('concurrent fetches', () => {
  it('share a round, but never one that began before they were asked for', async () => {
    const { repository, server } = await overHttp();
    const held = gate();
    server.intercept = held.pass;
    const early = [repository.fetch(), repository.fetch()];
    await held.reached;
    const late = [repository.fetch(), repository.fetch(), repository.fetch()];
    held.open();
    await Promise.all([...early, ...late]);
    expect(server.rounds).toBe(2);
  });

  it('go on when one caller gives up', async () => {
    const { repository, server } = await overHttp();
    const [held, impatient] = [gate(), new AbortController()];
    server.intercept = held.pass;
    const [abandoned, patient] = [repository.fetch(impatient.signal), repository.fetch()];
    await held.reached;
    impatient.abort(new Error('Shutting down'));
    await expect(abandoned).rejects.toThrow('Shutting down');
    held.open();
    expect(await patient).toEqual({ changed: true });
  });

  it('stop when all callers give up, which is no failure of the repository', async () => {
    const { repository, server, first, inCache } = await overHttp();
    const caller = new AbortController();
    let hungUp: Promise<unknown> | undefined;
    server.intercept = ({ socket }) => {
      hungUp = once(socket, 'close');
      caller.abort(new Error('Shutting down'));
      return hungUp;
    };
    await expect(repository.fetch(caller.signal)).rejects.toThrow('Shutting down');
    await hungUp;
    server.intercept = undefined;
    expect(await repository.resolve('main')).toBe(first);
    expect(await inCache('scratch')).toEqual([]);
  });
});

describe('a failing remote', () => {
  it('fails all revisions but a full commit that is held, until a fetch works again', async () => {
    const { origin, repository, server, first, restart } = await overHttp();
    const second = await origin.commit({});
    await repository.resolve(first.slice(0, 8));
    server.intercept = (_, response) => response.writeHead(503).end();

    const failure = await problemFrom(repository.fetch());
    expect(failure).toMatchObject({ reason: 'RepoUnreachable', message: expect.stringContaining('503') });
    for (const revision of ['main', 'HEAD', first.slice(0, 8), '1'.repeat(40)]) {
      expect(await problemFrom(repository.resolve(revision))).toBe(failure);
    }
    expect(await readAt(repository, await repository.resolve(first))).toBe('one');
    expect(await restart().open(server.url).resolve(first)).toBe(first);

    server.intercept = undefined;
    expect(await repository.fetch()).toEqual({ changed: true });
    expect(await repository.resolve('main')).toBe(second);
  });

  it('is unreachable when it drops the connection', async () => {
    const { repository, server } = await overHttp();
    server.intercept = ({ socket }) => socket.destroy();
    expect((await problemFrom(repository.fetch())).reason).toBe('RepoUnreachable');
  });

  it('is given up on when it never answers', async () => {
    const { repository, server } = await overHttp(undefined, { fetchMs: 300 });
    server.intercept = gate().pass;
    expect(await problemFrom(repository.fetch())).toMatchObject({
      reason: 'RepoUnreachable',
      message: expect.stringContaining('took too long'),
    });
  });

  it('is not found at a wrong path', async () => {
    const { repositories, server, origin } = await overHttp();
    for (const url of [`${server.url}-old`, `${origin.url}/missing`]) {
      expect((await problemFrom(repositories.open(url).fetch())).reason).toBe('RepoNotFound');
    }
  });

  it('works as soon as the spelling of its URL is corrected', async () => {
    const { restart, server, first } = await overHttp();
    const repositories = restart();
    const misspelt = server.url.replace('shop.git', 'Shop');
    expect((await problemFrom(repositories.open(misspelt).resolve('main'))).reason).toBe('RepoNotFound');
    expect(await repositories.open(server.url).resolve('main')).toBe(first);
    expect(repositories.open(misspelt).url).toBe(server.url);
  });
});

describe('credentials in a URL', () => {
  it('are sent, but are in no command line and no file', async () => {
    const { repositories, server, first, cacheDir } = await overHttp();
    server.login = "me:hunter2 $x'@/%s";
    const log = join(cacheDir, 'commands.log');
    await writeFile(join(cacheDir, 'git'), `#!/bin/sh\nGIT_TRACE='${log}' exec '${await findProgram('git')}' "$@"\n`, {
      mode: 0o755,
    });
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('PATH', `${cacheDir}:${process.env.PATH}`);

    const repository = repositories.open(withLogin(server.url, `me:${encodeURIComponent(server.login.slice(3))}`));
    expect(await repository.resolve('main')).toBe(first);

    expect(await readFile(log, 'utf8')).toContain('remote-http');
    for (const entry of await readdir(cacheDir, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      expect(await readFile(join(entry.parentPath, entry.name), 'latin1')).not.toContain('hunter2');
    }
  });

  it('are asked for without a prompt, and not shown when they are wrong', async () => {
    const { repositories, repository, server } = await overHttp();
    server.login = 'me:right';
    expect((await problemFrom(repository.fetch())).reason).toBe('RepoAuthFailed');

    server.intercept = ({ headers }, response) =>
      headers.authorization && response.writeHead(403, { 'content-type': 'text/plain' }).end('hunter2 has expired');
    expect(await problemFrom(repositories.open(withLogin(server.url, 'me:hunter2')).fetch())).toMatchObject({
      reason: 'RepoAuthFailed',
      message: expect.stringContaining('(hidden) has expired'),
    });
  });

  it('do not follow a redirect to another origin', async () => {
    const { repositories, server, origin } = await overHttp();
    const other = await serveRepository(origin);
    onTestFinished(() => other.close());
    other.login = 'me:hunter2';
    server.intercept = ({ url = '' }, response) =>
      response.writeHead(302, { location: new URL(url, other.url).href }).end();
    const repository = repositories.open(withLogin(server.url, other.login));
    expect((await problemFrom(repository.fetch())).reason).toBe('RepoAuthFailed');
  });
});

describe('a damaged mirror', () => {
  async function overwritePacks(mirror: string, edit: (pack: Buffer) => Buffer): Promise<void> {
    const folder = join(mirror, 'objects', 'pack');
    for (const name of (await readdir(folder)).filter((file) => file.endsWith('.pack'))) {
      const pack = await readFile(join(folder, name));
      await rm(join(folder, name));
      await writeFile(join(folder, name), edit(pack));
    }
  }

  it.each<[string, (mirror: string) => Promise<void>]>([
    ['is gone', (mirror) => rm(join(mirror, '..', '..'), { recursive: true })],
    ['has lost HEAD', (mirror) => rm(join(mirror, 'HEAD'))],
    ['has a broken config', (mirror) => writeFile(join(mirror, 'config'), '[[[')],
    ['has a broken ref', (mirror) => writeFile(join(mirror, 'refs/mirrored/refs/heads/main'), 'junk')],
    ['has a stale lock', (mirror) => writeFile(join(mirror, 'refs/mirrored/refs/heads/main.lock'), '')],
    ['has a truncated pack', (mirror) => overwritePacks(mirror, (pack) => pack.subarray(0, 20))],
  ])('that %s is healed by the next fetch', async (_, damage) => {
    const { origin, repository, inCache } = await overFile();
    await repository.fetch();
    await damage((await inCache('mirrors'))[0]!);
    const second = await origin.commit({ 'more.yaml': 'two' });
    await repository.fetch();
    expect(await repository.resolve('main')).toBe(second);
    expect(await readAt(repository, second)).toBe('one');
  });

  it('whose fault shows only when a file is read is healed then', async () => {
    const { first, repository, inCache, server } = await overHttp();
    await repository.fetch();
    // The last object is the file, and a pack ends with a 20-byte checksum.
    await overwritePacks((await inCache('mirrors'))[0]!, (pack) => pack.fill(0, pack.length - 24, pack.length - 20));
    expect(await readAt(repository, first)).toBe('one');
    expect(server.rounds).toBe(2);
  });
});
