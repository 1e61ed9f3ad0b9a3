import { execFile } from 'node:child_process';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { performance } from 'node:perf_hooks';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { issueForUser } from '../../src/sandbox/certificates.ts';
import type { Limits } from '../../src/sources/limits.ts';
import { startProxy } from '../kube/proxies.ts';
import { chartOf, serveCharts } from '../support/helm-server.ts';
import {
  AUTHORITIES,
  AUTHORITY,
  basic,
  SERVER_TLS,
  type Tls,
  WITH_CLIENT_CERTIFICATES,
} from '../support/http-server.ts';
import { emptyCache, originWith, problemFrom, readHead } from './fixture.ts';

async function chartServer(tls?: Tls) {
  const server = await serveCharts(tls);
  onTestFinished(server.close);
  await server.publish('web', '1.0.0');
  return server;
}

async function overCharts({ tls, limits }: { tls?: Tls; limits?: Partial<Limits> } = {}) {
  const [server, cache] = await Promise.all([chartServer(tls), emptyCache({ limits })]);
  const open = (chart = 'web', more = {}) => cache.repositories.open(server.url, { chart, ...more });
  const read = (revision = '1.0.0', source = open()) => readHead(source, revision, 'version');
  return { ...cache, server, open, read, paths: () => server.requests.map(({ path }) => path) };
}

it('reads a repository that Helm itself packaged and indexed', async () => {
  const { server, open } = await overCharts();
  const { dir } = await originWith({
    'real/Chart.yaml': '{apiVersion: v2, name: real, version: 1.10.0}',
    'real/values.yaml': 'a: 1',
  });
  await promisify(execFile)('helm', ['package', 'real'], { cwd: dir });
  await promisify(execFile)('helm', ['repo', 'index', '.', '--url', server.url], { cwd: dir });
  for (const file of ['index.yaml', 'real-1.10.0.tgz'])
    server.files.set(`/charts/${file}`, await readFile(join(dir, file)));
  expect(await readHead(open('real'), '1.x', 'values.yaml')).toBe('a: 1');
});

it('fetches the index once and each version once, for any number of apps, and polls nothing that is pinned', async () => {
  const { server, open, read, paths } = await overCharts();
  await server.publish('web', '1.1.0');
  await server.publish('db', 'v2.0.0');
  const readAll = () =>
    Promise.all([read(), read('1.1.0'), read('1.0.0', open('web', { project: 'red' })), read('2.0.0', open('db'))]);
  expect(await readAll()).toEqual(['1.0.0', '1.1.0', '1.0.0', 'v2.0.0']);
  await readAll();
  expect([await open().feed.poll(), await open().fetch()]).toEqual([{ changed: false }, { changed: false }]);
  expect(paths().sort()).toEqual(
    ['db-v2.0.0.tgz', 'index.yaml', 'web-1.0.0.tgz', 'web-1.1.0.tgz'].map((file) => `/charts/${file}`),
  );
  expect(open('db').feed).toBe(open().feed);
});

it('follows a range, through an outage too', async () => {
  const { server, open, read } = await overCharts();
  const { feed } = open();
  expect([await read('^1'), await feed.poll()]).toEqual(['1.0.0', { changed: false }]);
  for (const version of ['1.10.0', '1.9.0', '2.0.0', '1.11.0-rc.1']) await server.publish('web', version);
  expect([await feed.poll(), await read('^1')]).toEqual([{ changed: true }, '1.10.0']);

  server.intercept = (_, response) => response.writeHead(503).end();
  expect((await problemFrom(feed.poll())).reason).toBe('RepoUnreachable');
  expect((await problemFrom(read('^1'))).reason).toBe('RepoUnreachable');
  expect(await read('1.0.0')).toBe('1.0.0');
  server.intercept = undefined;
  expect(await feed.poll()).toEqual({ changed: true });
});

it('stops polling an hour after the last app asked, and wakes the apps to ask again', async () => {
  const { open, read, paths } = await overCharts();
  await read('^1');
  const before = paths().length;
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61 * 60_000 });
  onTestFinished(() => void vi.useRealTimers());
  expect([await open().feed.poll(), await open().feed.poll(), paths().length]).toEqual([
    { changed: true },
    { changed: false },
    before,
  ]);
});

it('names a missing chart or version, and sees it when it is published', async () => {
  const { server, open, read } = await overCharts();
  expect(await problemFrom(read('1.0.0', open('wbe')))).toMatchObject({
    reason: 'ChartNotFound',
    fix: expect.stringContaining('nearest is web'),
  });
  expect(await problemFrom(read('1.1.0'))).toMatchObject({
    reason: 'RevisionNotFound',
    fix: expect.stringContaining('newest are: 1.0.0'),
  });
  await server.publish('web', '1.1.0');
  expect([await open().feed.poll(), await read('1.1.0')]).toEqual([{ changed: true }, '1.1.0']);
  await server.publish('web', '1.2.0');
  expect(await read('1.2.0')).toBe('1.2.0');
});

it('takes a version that was published again only on a hard refresh', async () => {
  const { server, open, read } = await overCharts();
  const before = await open().treeId('1.0.0', '.');
  await server.publish('web', '1.0.0', { archive: await chartOf('web', 'again') });
  expect(await read()).toBe('1.0.0');
  await open().fetch(undefined, { hard: true });
  expect(await read()).toBe('again');
  expect(await open().treeId('1.0.0', '.')).not.toBe(before);
});

it("refuses an archive that does not have the index's digest, and keeps none of it", async () => {
  const { server, read, inCache } = await overCharts();
  await server.publish('web', '1.1.0', { digest: '0'.repeat(64) });
  expect((await problemFrom(read('1.1.0'))).reason).toBe('DigestMismatch');
  expect([await inCache('mirrors'), await inCache('scratch')]).toEqual([[], []]);
  await server.publish('web', '1.1.0', { digest: undefined });
  expect(await read('1.1.0')).toBe('1.1.0');
});

it('downloads an archive again when its copy is damaged', async () => {
  const { open, read, inCache } = await overCharts();
  await open().treeId('1.0.0', '.');
  const folder = (await inCache('mirrors'))[0]!;
  await writeFile(join(folder, (await readdir(folder))[0]!), 'damaged');
  expect((await problemFrom(read())).reason).toBe('InvalidArchive');
  expect(await read()).toBe('1.0.0');
});

describe('credentials', () => {
  const LOGIN = { username: 'me', password: 'hunter2' };

  it('go to another host only with passCredentials', async () => {
    const { server, access, open, read } = await overCharts();
    const other = await chartServer();
    server.login = other.login = 'me:hunter2';
    await server.publish('web', '1.0.0', { urls: [`${other.url}/web-1.0.0.tgz`], digest: undefined });
    expect((await problemFrom(read())).reason).toBe('RepoAuthFailed');
    Object.assign(access, LOGIN);
    expect((await problemFrom(read())).fix).toContain('helm.passCredentials');
    expect(await read('1.0.0', open('web', { passCredentials: true }))).toBe('1.0.0');
    expect(other.requests.map(({ authorization }) => authorization)).toEqual([undefined, basic('me:hunter2')]);
  });

  it('never follow a redirect to another host', async () => {
    const { server, access, open, read } = await overCharts();
    const other = await chartServer();
    other.files = server.files;
    Object.assign(access, LOGIN);
    server.intercept = ({ url = '' }, response) =>
      response.writeHead(302, { location: new URL(url, other.url).href }).end();
    expect(await read('1.0.0', open('web', { passCredentials: true }))).toBe('1.0.0');
    expect(other.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
  });

  it("in the URL's query go with relative addresses, and into no message", async () => {
    const { server, repositories, read, paths } = await overCharts();
    const source = repositories.open(`${server.url}?sig=hunter2`, { chart: 'web' });
    server.files.delete('/charts/web-1.0.0.tgz');
    expect((await problemFrom(read('1.0.0', source))).message).toBe(
      `${server.url}/web-1.0.0.tgz was not found (HTTP 404).`,
    );
    expect(paths()).toEqual(['/charts/index.yaml?sig=hunter2', '/charts/web-1.0.0.tgz?sig=hunter2']);
  });

  it.each(['http', 'socks5'])(
    'pass through a %s proxy, with a private authority and a client certificate',
    async (scheme) => {
      const { server, access, read } = await overCharts({ tls: WITH_CLIENT_CERTIFICATES });
      const proxy = await startProxy(scheme, { port: server.port, tls: SERVER_TLS });
      access.proxy = proxy.url;
      expect((await problemFrom(read())).reason).toBe('RepoUntrusted');
      access.authorities = AUTHORITIES;
      await problemFrom(read());
      access.clientCertificate = await issueForUser(AUTHORITY, 'davit', []);
      expect(await read()).toBe('1.0.0');
      expect(proxy.targets).toContain(`127.0.0.1:${server.port}`);
    },
  );
});

describe('an index', () => {
  it.each([
    ['<html><body>Sign in</body></html>', /is not the index of a Helm repository/],
    ['entries:\n  web: [', /is not YAML \(line \d\)/],
    ['entries: {web: [{version: 1.0.0, urls: ["file:///srv/web.tgz"]}]}', /gives no HTTP address/],
  ])('of %j is refused', async (text, cause) => {
    const { server, read } = await overCharts();
    server.files.set('/charts/index.yaml', Buffer.from(text));
    expect((await problemFrom(read())).message).toMatch(cause);
  });

  it('is refused past the limit, however well it compresses', async () => {
    const { server, read } = await overCharts({ limits: { downloadBytes: 2 ** 20 } });
    server.files.set('/charts/index.yaml', Buffer.alloc(2 ** 21, ' '));
    expect((await problemFrom(read())).reason).toBe('TooLarge');
  });

  it('is not followed from HTTPS to HTTP', async () => {
    const { server, access, read } = await overCharts({ tls: SERVER_TLS });
    access.insecure = true;
    server.intercept = (_, response) =>
      response.writeHead(302, { location: server.url.replace('https', 'http') }).end();
    expect((await problemFrom(read())).message).toContain('not HTTPS');
  });

  it('of 50,000 versions leaves the event loop idle for most of the time that it takes', async () => {
    const { server, open } = await overCharts();
    const release = (at: number) =>
      `  - version: 1.${at}.0\n    description: ${'words '.repeat(30)}\n    urls: [web.tgz]\n`;
    const releases = Array.from({ length: 500 }, (_, at) => release(at)).join('');
    const index = Buffer.from(
      `entries:\n${Array.from({ length: 100 }, (_, at) => `  chart${at}:\n${releases}`).join('')}`,
    );
    let sent = performance.eventLoopUtilization();
    server.intercept = (_, response) =>
      response.writeHead(200).end(index, () => (sent = performance.eventLoopUtilization()));
    expect(await open('chart7').resolve('*')).toBe('1.499.0');
    expect(performance.eventLoopUtilization(sent).utilization).toBeLessThan(0.5);
  });
});
