import { spawn } from 'node:child_process';
import { sign, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Agent, request } from 'undici';
import { findOnPath } from '../../src/programs/find.ts';
import { chartOf, sha256 } from './helm-server.ts';
import { AUTHORITY, basic, SERVER_TLS, serveHttp } from './http-server.ts';

const PROGRAM = await findOnPath('docker-registry');

/** Why tests that need a registry are skipped, if they are. */
export const NO_REGISTRY = PROGRAM ? undefined : 'no registry is installed (Debian: docker-registry)';
export const REGISTRY_LOGIN = { username: 'me', password: 'hunter2' };
export const TAR_GZIP = 'application/vnd.oci.image.layer.v1.tar+gzip';

const AUTHORIZATION = basic('me:hunter2');
const HTPASSWD = 'me:$2b$04$abcdefghijklmnopqrstuuV3duMsC0HpUex6N9qapiuOHHWkwRXVm\n';
const MANIFEST = 'application/vnd.oci.image.manifest.v1+json';

/** What a token service signs for the registry. */
function tokenFor(name: string, actions: string[]): string {
  const now = Math.floor(Date.now() / 1000);
  const header = { alg: 'ES256', typ: 'JWT', x5c: [new X509Certificate(SERVER_TLS.cert).raw.toString('base64')] };
  const claims = {
    iss: 'test',
    aud: 'registry',
    nbf: now - 60,
    exp: now + 600,
    access: [{ type: 'repository', name, actions }],
  };
  const signed = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  const signature = sign('sha256', Buffer.from(signed), { key: SERVER_TLS.key, dsaEncoding: 'ieee-p1363' });
  return `${signed}.${signature.toString('base64url')}`;
}

/** The registry has no token service of its own. This one lets anyone pull below `public/`. */
function serveTokens() {
  return serveHttp(({ url = '', headers }, response) => {
    const [, name = ''] = new URLSearchParams(url.split('?')[1]).get('scope')?.split(':') ?? [];
    if (headers.authorization && headers.authorization !== AUTHORIZATION) return response.writeHead(401).end();
    const mayPull = headers.authorization || name.startsWith('public/');
    return response.end(JSON.stringify({ token: tokenFor(name, mayPull ? ['pull'] : []) }));
  }, SERVER_TLS);
}

/** The reference OCI registry on loopback: over TLS with a password or with tokens, or open and over plain HTTP. */
export async function serveRegistry(mode: 'basic' | 'token' | 'plain') {
  const dir = await mkdtemp(join(tmpdir(), 'davit-registry-'));
  const file = async (name: string, text: string) => writeFile(join(dir, name), text).then(() => join(dir, name));
  const tokens = await serveTokens();
  const auth = {
    basic: { htpasswd: { realm: 'test', path: await file('htpasswd', HTPASSWD) } },
    token: {
      token: {
        realm: `${tokens.origin}/token`,
        service: 'registry',
        issuer: 'test',
        rootcertbundle: await file('ca', AUTHORITY.cert),
      },
    },
    plain: undefined,
  }[mode];
  const tls = { certificate: await file('cert', SERVER_TLS.cert), key: await file('key', SERVER_TLS.key) };
  const http = { addr: '127.0.0.1:0', tls: auth && tls };
  const config = { version: '0.1', storage: { filesystem: { rootdirectory: join(dir, 'data') } }, http, auth };
  const child = spawn(PROGRAM!, ['serve', await file('config.yml', JSON.stringify(config))], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const log: string[] = [];
  const host = await new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => {
      log.push(line);
      const [, address] = /listening on ([\d.:]+)/.exec(line) ?? [];
      if (address) resolve(address);
    });
    void exited.then(() => reject(new Error(`The registry ended:\n${log.join('\n')}`)));
  });
  const origin = `${auth ? 'https' : 'http'}://${host}`;
  const dispatcher = new Agent({ connect: { ca: AUTHORITY.cert } });

  /** Returns the manifest's digest. `layers` are by media type. */
  async function push(
    name: string,
    tag: string,
    layers: Record<string, Buffer>,
    configType = 'application/vnd.oci.empty.v1+json',
  ) {
    const authorization = mode === 'token' ? `Bearer ${tokenFor(name, ['pull', 'push'])}` : AUTHORIZATION;
    const send = async (method: 'POST' | 'PUT', url: string, body?: Buffer, type = 'application/octet-stream') => {
      const response = await request(url, {
        method,
        body,
        dispatcher,
        headers: { authorization, 'content-type': type },
      });
      const text = await response.body.text();
      if (response.statusCode >= 300) throw new Error(`${method} ${url}: ${text}`);
      return response.headers;
    };
    const upload = async ([mediaType, bytes]: [string, Buffer]) => {
      const digest = `sha256:${sha256(bytes)}`;
      const { location } = await send('POST', `${origin}/v2/${name}/blobs/uploads/`);
      await send('PUT', `${String(location)}&digest=${digest}`, bytes);
      return { mediaType, digest, size: bytes.length };
    };
    const manifest = {
      schemaVersion: 2,
      mediaType: MANIFEST,
      config: await upload([configType, Buffer.from('{}')]),
      layers: await Promise.all(Object.entries(layers).map(upload)),
    };
    const body = Buffer.from(JSON.stringify(manifest));
    await send('PUT', `${origin}/v2/${name}/manifests/${tag}`, body, MANIFEST);
    return `sha256:${sha256(body)}`;
  }

  return {
    host,
    push,
    /** With the media types of `helm push`. */
    async pushChart(name: string, version: string) {
      const layers = {
        'application/vnd.cncf.helm.chart.provenance.v1.prov': Buffer.from('signed'),
        'application/vnd.cncf.helm.chart.content.v1.tar+gzip': await chartOf(name.replace(/.*\//, ''), version),
      };
      return push(name, version.replace('+', '_'), layers, 'application/vnd.cncf.helm.config.v1+json');
    },
    /** Changes what is stored under a digest, as a faulty disk would. */
    async corrupt(digest: string, edit: (stored: Buffer) => Buffer) {
      const hex = digest.replace('sha256:', '');
      const path = join(dir, 'data/docker/registry/v2/blobs/sha256', hex.slice(0, 2), hex, 'data');
      await writeFile(path, edit(await readFile(path)));
    },
    async close() {
      child.kill();
      await Promise.all([exited, tokens.close(), dispatcher.destroy()]);
      await rm(dir, { recursive: true, force: true });
    },
  };
}
