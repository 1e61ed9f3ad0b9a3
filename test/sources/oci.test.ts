import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { locationOf } from '../../src/sources/source.ts';
import { chartOf, serveCharts, sha256, tarOf, tgzOf } from '../support/helm-server.ts';
import { AUTHORITIES, SERVER_TLS, serveHttp } from '../support/http-server.ts';
import { NO_REGISTRY, REGISTRY_LOGIN, serveRegistry, TAR_GZIP } from '../support/registry-server.ts';
import { emptyCache, originWith, problemFrom, readHead } from './fixture.ts';

describe('a real registry', () => {
  let registries: Record<'basic' | 'token' | 'plain', Awaited<ReturnType<typeof serveRegistry>>>;
  beforeEach(({ skip }) => skip(NO_REGISTRY !== undefined, NO_REGISTRY));
  beforeAll(async () => {
    if (NO_REGISTRY) return;
    const [basic, token, plain] = await Promise.all([
      serveRegistry('basic'),
      serveRegistry('token'),
      serveRegistry('plain'),
    ]);
    registries = { basic, token, plain };
  });
  afterAll(() => Promise.all(Object.values(registries ?? {}).map((registry) => registry.close())));

  async function over(mode: keyof typeof registries) {
    const cache = await emptyCache();
    const registry = registries[mode];
    Object.assign(cache.access, { authorities: AUTHORITIES, plainHttp: mode === 'plain' });
    return {
      ...cache,
      registry,
      artifact: (name: string) => cache.repositories.open(`oci://${registry.host}/${name}`),
    };
  }
  const layerOf = async (text: string) => ({ [TAR_GZIP]: await tgzOf({ 'app.yaml': text }) });

  it.each(['basic', 'token'] as const)(
    'with %s auth gives a chart in either spelling, to the right password',
    async (mode) => {
      const { registry, access, repositories, artifact } = await over(mode);
      const digest = await registry.pushChart('charts/web', '1.0.0+build');
      const chart = () => repositories.open(`${registry.host}/charts`, { chart: 'web' });
      for (const login of [{}, { username: 'me', password: 'wrong' }]) {
        Object.assign(access, login);
        expect((await problemFrom(chart().resolve('1.x'))).reason).toBe('RepoAuthFailed');
      }
      Object.assign(access, REGISTRY_LOGIN);
      expect([await chart().resolve('1.x'), await artifact('charts/web').resolve('1.0.0+build')]).toEqual([
        '1.0.0+build',
        digest,
      ]);
      for (const source of [chart(), artifact('charts/web')])
        expect(await readHead(source, '1.x', 'version')).toBe('1.0.0+build');
    },
  );

  it('gives an anonymous token for a public chart, and names a missing version', async () => {
    const { registry, repositories } = await over('token');
    await registry.pushChart('public/web', 'v1.0.0');
    const chart = repositories.open(`oci://${registry.host}/public`, { chart: 'web' });
    expect(await readHead(chart, '1.0.0', 'version')).toBe('v1.0.0');
    expect(await problemFrom(readHead(chart, '2.0.0'))).toMatchObject({
      reason: 'RevisionNotFound',
      fix: expect.stringContaining('v1.0.0'),
    });
  });

  it('gives a chart that Helm itself pushed', async () => {
    const { registry, repositories } = await over('plain');
    const { dir } = await originWith({ 'real-1.0.0.tgz': await chartOf('real', '1.0.0+build') });
    const push = ['push', 'real-1.0.0.tgz', `oci://${registry.host}/charts`, '--plain-http'];
    await promisify(execFile)('helm', push, { cwd: dir, env: { PATH: process.env.PATH, HOME: dir } });
    const chart = repositories.open(`${registry.host}/charts`, { chart: 'real' });
    expect(await readHead(chart, '1.0.0', 'version')).toBe('1.0.0+build');
  });

  it('gives a chart that a Helm index points to', async () => {
    const { registry, repositories } = await over('token');
    await registry.pushChart('public/moved', '1.0.0');
    const server = await serveCharts();
    onTestFinished(server.close);
    await server.publish('moved', '1.0.0', {
      urls: [`oci://${registry.host}/public/moved:1.0.0`],
      archive: Buffer.of(),
    });
    expect(await readHead(repositories.open(server.url, { chart: 'moved' }), '1.x', 'version')).toBe('1.0.0');
  });

  it('gives an artifact by tag, range or digest, and a poll sees a tag move', async () => {
    const { registry, artifact } = await over('plain');
    const first = await registry.push('shop', 'latest', await layerOf('one'));
    await registry.push('shop', '1.2.0', {
      'application/vnd.oci.image.layer.v1.tar': await tarOf({ 'app.yaml': 'plain tar' }),
    });
    const source = artifact('shop');
    expect([await source.resolve(''), await readHead(source, '^1'), await source.feed.poll()]).toEqual([
      first,
      'plain tar',
      { changed: false },
    ]);
    await registry.push('shop', 'latest', await layerOf('two'));
    expect([await source.feed.poll(), await readHead(source, 'latest'), await readHead(source, first)]).toEqual([
      { changed: true },
      'two',
      'one',
    ]);
    for (const revision of ['staging', '2.x', `sha256:${'0'.repeat(64)}`, '../tags/list']) {
      expect((await problemFrom(readHead(source, revision))).reason).toBe('RevisionNotFound');
    }
    expect((await problemFrom(readHead(artifact('absent')))).reason).toBe('RepoNotFound');
  });

  it('is not believed when a manifest or a layer does not have its digest', async () => {
    const { registry, artifact } = await over('plain');
    const layer = await layerOf('damaged');
    const digest = await registry.push('damaged', 'latest', layer);
    await registry.corrupt(sha256(layer[TAR_GZIP]), (stored) => stored.reverse());
    expect(await problemFrom(readHead(artifact('damaged'), digest))).toMatchObject({
      reason: 'DigestMismatch',
      message: expect.stringContaining(sha256(layer[TAR_GZIP])),
    });
    await registry.corrupt(digest, (stored) => Buffer.concat([stored, Buffer.from(' ')]));
    expect((await problemFrom(readHead(artifact('damaged'), digest))).message).toContain(
      `should have the digest ${digest}`,
    );
  });

  it('names the layers of an artifact that has none to unpack', async () => {
    const { registry, artifact } = await over('plain');
    await registry.push('loose', 'latest', { 'application/yaml': Buffer.from('a: 1') });
    expect((await problemFrom(readHead(artifact('loose')))).message).toContain('["application/yaml"]');
  });

  it('without TLS says which field allows that', async () => {
    const { access, artifact } = await over('plain');
    access.plainHttp = false;
    expect((await problemFrom(artifact('shop').resolve(''))).fix).toContain('insecureOCIForceHttp');
  });
});

// Debian's registry neither pages its tags nor redirects to a store, as hosted ones do. These two simulate that.
describe('a simulated registry', () => {
  async function simulate(handle: Parameters<typeof serveHttp>[0]) {
    const [server, cache] = await Promise.all([serveHttp(handle, SERVER_TLS), emptyCache()]);
    onTestFinished(server.close);
    Object.assign(cache.access, { authorities: AUTHORITIES, ...REGISTRY_LOGIN });
    return { origin: server.origin, chart: cache.repositories.open(`127.0.0.1:${server.port}`, { chart: 'web' }) };
  }

  it('has all pages of its tags read', async () => {
    const { chart } = await simulate(({ url }, response) =>
      url?.includes('last=')
        ? response.end('{"tags": ["1.1.0"]}')
        : response.writeHead(200, { link: '</v2/web/tags/list?last=1.0.0>; rel="next"' }).end('{"tags": ["1.0.0"]}'),
    );
    expect(await chart.resolve('*')).toBe('1.1.0');
  });

  it('that redirects gets no credentials sent on, even when the other host asks for them', async () => {
    const shown: unknown[] = [];
    const store = await simulate(({ headers }, response) => {
      shown.push(headers.authorization);
      response.writeHead(401, { 'www-authenticate': `Bearer realm="https://${headers.host}/token"` }).end();
    });
    const { chart } = await simulate(({ headers }, response) =>
      response
        .writeHead(headers.authorization ? 307 : 401, { 'www-authenticate': 'Basic', location: store.origin })
        .end(),
    );
    for (const _ of [1, 2]) expect((await problemFrom(chart.resolve('*'))).reason).toBe('RepoAuthFailed');
    expect(shown).toEqual([undefined, undefined]);
  });
});

it("takes an oci:// URL that ends in the app's chart for the whole address", () => {
  expect(locationOf({ repoURL: 'oci://registry.example.com/charts/web', chart: 'web' }).chart).toBeUndefined();
  expect(locationOf({ repoURL: 'registry.example.com/web', chart: 'web' }).chart).toBe('web');
});
