import { generateKeyPairSync, verify } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { findProgram } from '../../src/programs/find.ts';
import { issueForUser } from '../../src/sandbox/certificates.ts';
import { withPublishedKeys } from '../../src/sources/access/known-hosts.ts';
import { startProxy } from '../kube/proxies.ts';
import { serveRepository } from '../support/git-server.ts';
import {
  AUTHORITIES,
  AUTHORITY,
  basic,
  SERVER_TLS,
  serveHttp,
  type Tls,
  WITH_CLIENT_CERTIFICATES,
} from '../support/http-server.ts';
import { NO_SSHD, serveSsh } from '../support/ssh-server.ts';
import { overFile, problemFrom, readHead } from './fixture.ts';

async function overTls(tls: Tls = SERVER_TLS) {
  const local = await overFile();
  const server = await serveRepository(local.origin, tls);
  onTestFinished(() => server.close());
  local.access.authorities = AUTHORITIES;
  const read = () => readHead(local.repositories.open(server.url));
  return { ...local, server, read };
}

describe('over HTTPS', () => {
  it('a private authority must be listed, unless the repository is insecure', async () => {
    const { access, read } = await overTls();
    access.authorities = { 'git.example.com': AUTHORITY.cert };
    expect(await problemFrom(read())).toMatchObject({
      reason: 'RepoUntrusted',
      fix: expect.stringContaining('argocd-tls-certs-cm under the key 127.0.0.1'),
    });
    access.insecure = true;
    expect(await read()).toBe('one');
  });

  it('a rotated password is tried at once, in the same mirror', async () => {
    const { access, server, read, inCache } = await overTls();
    Object.assign(access, { grant: 'team', secret: 'shop', username: 'me', password: 'first' });
    server.login = 'me:first';
    await read();
    const marker = join((await inCache('mirrors'))[0]!, 'marker');
    await writeFile(marker, 'kept');

    access.password = 'second';
    expect(await problemFrom(read())).toMatchObject({
      reason: 'RepoAuthFailed',
      fix: expect.stringContaining('the Secret shop'),
    });
    server.login = 'me:third';
    access.password = 'third';
    expect([await read(), await readFile(marker, 'utf8')]).toEqual(['one', 'kept']);
  });

  it('a client certificate is shown, and its key is gone afterwards', async () => {
    const { access, repositories, server, inCache } = await overTls(WITH_CLIENT_CERTIFICATES);
    await problemFrom(repositories.open(server.url).fetch());
    access.clientCertificate = await issueForUser(AUTHORITY, 'davit', []);
    expect(await repositories.open(server.url).fetch()).toEqual({ changed: true });
    expect(await inCache('scratch')).toEqual([]);
  });

  it("a bearer token and a proxy's password are used, and are in no command line", async () => {
    const { access, server, read, cacheDir } = await overTls();
    const proxy = await startProxy('http', { port: Number(new URL(server.url).port), tls: SERVER_TLS });
    const log = join(cacheDir, 'commands.log');
    const wrapper = `#!/bin/sh\necho "$@" >> '${log}'\nGIT_TRACE='${log}' exec '${await findProgram('git')}' "$@"\n`;
    await writeFile(join(cacheDir, 'git'), wrapper, { mode: 0o755 });
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('PATH', `${cacheDir}:${process.env.PATH}`);
    Object.assign(access, {
      bearerToken: (server.token = 'hunter2'),
      proxy: proxy.urlWith('wrong'),
      noProxy: '127.0.0.0/8',
    });
    expect(await read()).toBe('one');

    Object.assign(access, { proxy: proxy.url, noProxy: undefined });
    expect(await read()).toBe('one');
    expect(proxy.targets).toContain(new URL(server.url).host);
    const commands = await readFile(log, 'utf8');
    expect(commands).toContain('remote-https');
    expect(commands).not.toMatch(/hunter2|%40work/);
  });

  it('a header that is sent unasked follows no redirect', async () => {
    const { access, server, read, origin } = await overTls();
    const other = await serveRepository(origin, SERVER_TLS);
    onTestFinished(() => other.close());
    Object.assign(access, { username: 'me', password: 'hunter2', forceBasicAuth: true });
    const shown: unknown[] = [];
    server.intercept = ({ url = '', headers }, response) => {
      shown.push(headers.authorization);
      response.writeHead(302, { location: new URL(url, other.url).href }).end();
    };
    expect((await problemFrom(read())).message).toContain('no redirect is followed');
    expect([shown[0], other.rounds]).toEqual([basic('me:hunter2'), 0]);
  });
});

describe('a GitHub App', () => {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

  /** GitHub cannot run here. This simulates two calls of its API, for the app 7 and its installation 42. */
  async function withApp() {
    const fixture = await overTls();
    const api = { calls: [] as string[], minted: 0, lifeMs: 3_600_000 };
    const { origin, close } = await serveHttp(({ method, url, headers }, response) => {
      api.calls.push(`${method} ${url}`);
      const [header, claims = '', signature = ''] = headers.authorization!.replace('Bearer ', '').split('.');
      const { iss, iat, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString());
      const isSigned = verify(
        'sha256',
        Buffer.from(`${header}.${claims}`),
        publicKey,
        Buffer.from(signature, 'base64url'),
      );
      if (!isSigned || iss !== '7' || exp - iat > 600) return response.writeHead(401).end();
      if (url === '/api/v3/repos/team/shop/installation') return response.end('{"id": 42}');
      if (url !== '/api/v3/app/installations/42/access_tokens') return response.writeHead(404).end();
      const token = `ghs_${++api.minted}`;
      fixture.server.login = `x-access-token:${token}`;
      return response.writeHead(201).end(JSON.stringify({ token, expires_at: new Date(Date.now() + api.lifeMs) }));
    }, SERVER_TLS);
    onTestFinished(close);
    const app = {
      id: '7',
      privateKey: privateKey.export({ type: 'pkcs1', format: 'pem' }).toString(),
      apiUrl: `${origin}/api/v3/`,
    };
    Object.assign(fixture.access, { secret: 'app', githubApp: app });
    return { ...fixture, api, app, fetch: () => fixture.repositories.open(fixture.server.url).fetch() };
  }

  it('finds its installation, and keeps a token until it is refused or about to expire', async () => {
    const { api, server, fetch } = await withApp();
    await fetch();
    await fetch();
    expect(api.calls).toEqual([
      'GET /api/v3/repos/team/shop/installation',
      'POST /api/v3/app/installations/42/access_tokens',
    ]);

    server.login = 'revoked:token';
    await problemFrom(fetch());
    await fetch();
    expect(api.minted).toBe(2);

    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 55 * 60_000 });
    onTestFinished(() => void vi.useRealTimers());
    await fetch();
    expect(api.minted).toBe(3);
  });

  it.each([
    [{ id: '8' }, /installation answered 401/],
    [{ installationId: '43' }, /installations\/43\/access_tokens answered 404/],
    [{ privateKey: 'hunter2' }, /githubAppPrivateKey is not an RSA private key/],
  ])('says what is wrong with %j', async (change, cause) => {
    const { access, app, fetch } = await withApp();
    access.githubApp = { ...app, ...change };
    expect(await problemFrom(fetch())).toMatchObject({
      message: expect.stringMatching(cause),
      fix: expect.stringContaining('the Secret app'),
    });
  });
});

describe('over SSH', () => {
  beforeEach(({ skip }) => skip(NO_SSHD !== undefined, NO_SSHD));

  async function overSsh() {
    const [local, server] = await Promise.all([overFile(), serveSsh()]);
    onTestFinished(() => server.close());
    Object.assign(local.access, { secret: 'deploy-key', sshPrivateKey: server.key, knownHosts: server.knownHosts });
    return { ...local, server, open: () => local.repositories.open(server.urlOf(local.origin)) };
  }

  it('a key works however it was saved, and no file of it is left', async () => {
    const { access, server, open, first, inCache } = await overSsh();
    access.sshPrivateKey = server.key.trim().replaceAll('\n', '\r\n');
    access.knownHosts = `# Ours\r\n${server.knownHosts.trim()}\r\n`;
    expect(await open().resolve('main')).toBe(first);
    expect(await inCache('scratch')).toEqual([]);
  });

  it('a wrong, missing or broken key is named', async () => {
    const { access, server, open, inCache } = await overSsh();
    for (const [key, fix] of [
      [server.wrongKey, /credentials in the Secret deploy-key/],
      [undefined, /credentials in the Secret deploy-key/],
      [server.key.slice(0, 100), /whole private key with no passphrase/],
    ] as const) {
      access.sshPrivateKey = key;
      expect(await problemFrom(open().resolve('main'))).toMatchObject({
        reason: 'RepoAuthFailed',
        fix: expect.stringMatching(fix),
      });
    }
    expect(await inCache('scratch')).toEqual([]);
  });

  it('an unknown or changed host key is refused, unless the repository is insecure', async () => {
    const { access, server, open, first } = await overSsh();
    for (const knownHosts of [undefined, server.wrongKnownHosts]) {
      access.knownHosts = knownHosts;
      expect(await problemFrom(open().resolve('main'))).toMatchObject({
        reason: 'RepoUntrusted',
        message: expect.stringMatching(/Host key verification failed\.$/),
        fix: expect.stringContaining('argocd-ssh-known-hosts-cm'),
      });
    }
    access.insecure = true;
    expect(await open().resolve('main')).toBe(first);
  });
});

it("knows the big hosts' keys, but not for a host that the operator lists", () => {
  const known = withPublishedKeys('github.com,192.0.2.1 ssh-ed25519 OURS');
  expect(known.match(/^github\.com.*/gm)).toEqual(['github.com,192.0.2.1 ssh-ed25519 OURS']);
  for (const host of ['gitlab.com', 'bitbucket.org', 'ssh.dev.azure.com'])
    expect(known).toContain(`\n${host} ssh-rsa AAAA`);
});
