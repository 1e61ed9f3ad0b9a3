import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { describe, expect, inject, it } from 'vitest';
import type { Connection } from '../../src/kube/connection.ts';
import { CONFIG_MAPS, NAMESPACES } from '../../src/kube/resource.ts';
import { run } from '../../src/programs/run.ts';
import { createAuthority, issueForServer } from '../../src/sandbox/certificates.ts';
import { readAuthority } from '../../src/sandbox/credentials.ts';
import { connection, freshNamespace } from '../support/cluster.ts';
import { type Exchange, listen, startFront, startRelay } from './front.ts';
import { clientOf, configMap, record } from './objects.ts';
import { startProxy } from './proxies.ts';

const sandbox = inject('sandbox');
const DEFAULT = { name: 'default' };
const reach = (changes: Partial<Connection>) => clientOf({ ...connection, ...changes }).get(NAMESPACES, DEFAULT);
const unreachable = (cause: string, fix: string) => ({
  reason: 'ClusterUnreachable',
  message: expect.stringContaining(cause),
  fix: expect.stringContaining(fix),
});

async function proxyToSandbox(scheme: string) {
  const tls = await issueForServer(await readAuthority(sandbox.dir));
  return startProxy(scheme, { port: Number(new URL(sandbox.server).port), tls });
}

describe('protocols', () => {
  it('sends everything to the API server on one connection', async () => {
    const relay = await startRelay(connection);
    const client = clientOf(relay.connection);
    const { seen } = record(client, { namespace: await freshNamespace() });
    await Promise.all(Array.from({ length: 100 }, () => client.get(NAMESPACES, DEFAULT)));
    await expect.poll(() => seen).toEqual(['listed']);
    expect(relay.connections()).toBe(1);
  });

  it.each(['HTTP/2', 'HTTP/1.1', 'plain HTTP'] as const)('works over %s, under a path', async (protocol) => {
    const prefix = '/k8s/clusters/c-1';
    const handle = ({ request, forward }: Exchange) => forward({ ':path': request.url.slice(prefix.length) });
    const front = await startFront(sandbox, { protocol, handle });
    const client = clientOf({ ...front.connection, server: `${front.connection.server}${prefix}/` });
    const namespace = await freshNamespace();
    const { seen } = record(client, { namespace });
    await expect.poll(() => seen).toEqual(['listed']);
    const { metadata } = await client.apply(CONFIG_MAPS, configMap(namespace, 'a', { text: 'größer' }));
    await expect(client.delete(CONFIG_MAPS, metadata, { uid: 'other' })).rejects.toMatchObject({ code: 409 });
    await client.delete(CONFIG_MAPS, metadata);
    await expect.poll(() => seen).toEqual(['listed', 'changed a', 'removed a']);
  });

  it.each([false, true])('reads a long list with disableCompression %s', async (disableCompression) => {
    const front = await startFront(sandbox);
    const client = clientOf({ ...front.connection, disableCompression });
    const big = await client.create(CONFIG_MAPS, configMap(await freshNamespace(), 'big', { a: 'é'.repeat(200_000) }));
    expect(await client.list(CONFIG_MAPS, { namespace: big.metadata.namespace })).toContainEqual(big);
    expect(front.requests[1]!.headers['accept-encoding']).toBe(disableCompression ? undefined : 'gzip');
  });

  it('lets the process exit while idle, and not before', async () => {
    const routes = [
      (await startFront(sandbox)).connection,
      (await startFront(sandbox, { protocol: 'HTTP/1.1' })).connection,
      { ...connection, credentials: undefined, proxyUrl: (await proxyToSandbox('https')).url },
    ];
    const script = `
      import { KubeClient } from './src/kube/client.ts';
      for (const connection of ${JSON.stringify(routes)}) {
        const client = new KubeClient(connection);
        const ask = () => client.get(${JSON.stringify(NAMESPACES)}, { name: 'default' }).then(() => 200, (e) => e.code);
        console.log(await ask(), await ask());
      }
      const idleSince = performance.now();
      process.on('exit', () => console.log(performance.now() - idleSince < 4000));`;
    const limits = { timeoutMs: 60_000, maxOutputBytes: 1000 };
    const { stdout } = await run(process.execPath, ['--import=tsx', '--input-type=module'], {
      ...limits,
      input: script,
    });
    expect(stdout.toString()).toBe('200 200\n200 200\n403 403\ntrue\n');
  });
});

describe('TLS', () => {
  it('trusts only the given authority, unless told to trust anything', async () => {
    const untrusted = unreachable('not signed by a trusted authority', 'certificate-authority');
    await expect(reach({ certificateAuthority: (await createAuthority()).cert })).rejects.toMatchObject(untrusted);
    await expect(reach({ certificateAuthority: undefined })).rejects.toMatchObject(untrusted);
    expect(await reach({ certificateAuthority: undefined, insecureSkipTlsVerify: true })).toBeDefined();
  });

  it("checks the certificate's name against tlsServerName", async () => {
    const misnamed = unreachable('for another name', 'tls-server-name');
    expect(await reach({ tlsServerName: 'localhost' })).toBeDefined();
    await expect(reach({ tlsServerName: 'other.invalid' })).rejects.toMatchObject(misnamed);
    await expect(reach({ tlsServerName: '127.0.0.2' })).rejects.toMatchObject(misnamed);
  });
});

describe.each(['http', 'https', 'socks5'])('a proxy that speaks %s', (scheme) => {
  it('carries the connection', async () => {
    const { url, targets } = await proxyToSandbox(scheme);
    expect(await reach({ proxyUrl: url })).toMatchObject({ metadata: DEFAULT });
    expect(targets).toEqual([new URL(sandbox.server).host]);
  });

  it('is named when it refuses, and its password is not', async () => {
    const { urlWith } = await proxyToSandbox(scheme);
    const error = await reach({ proxyUrl: urlWith('hunter2') }).catch((thrown) => thrown);
    expect(error).toMatchObject(unreachable(`the proxy ${scheme}://127.0.0.1:`, 'proxy'));
    expect(error.message).not.toContain('hunter2');
  });
});

describe('a cluster that cannot be reached', () => {
  it('says that nothing listens, at the server or at its proxy', async () => {
    const gone = createServer();
    const place = `127.0.0.1:${await listen(gone)}`;
    gone.close();
    const refused = (who: string) => unreachable(`Cannot reach ${who}: the connection was refused.`, 'running');
    await expect(reach({ server: `https://${place}` })).rejects.toMatchObject(refused(`https://${place}`));
    await expect(reach({ proxyUrl: `http://${place}` })).rejects.toMatchObject(refused(`the proxy http://${place}`));
  });

  it('says that the port does not speak TLS', async () => {
    const server = `https://127.0.0.1:${await listen(createHttpServer())}`;
    await expect(reach({ server })).rejects.toMatchObject(unreachable('does not speak TLS', 'scheme'));
  });

  it('refuses a proxy address that is no URL, without quoting it', async () => {
    await expect(reach({ proxyUrl: 'ftp://me:hunter2@127.0.0.1' })).rejects.toMatchObject({
      reason: 'InvalidProxy',
      message: expect.not.stringContaining('hunter2'),
    });
  });

  it('gives up on a server that agrees to HTTP/2 and then says nothing', async () => {
    const tls = await issueForServer(await readAuthority(sandbox.dir));
    const server = `https://127.0.0.1:${await listen(createTlsServer({ ...tls, ALPNProtocols: ['h2'] }))}`;
    const client = clientOf({ ...connection, server }, { timing: { connectMs: 300 } });
    await expect(client.get(NAMESPACES, DEFAULT)).rejects.toThrow('no connection within 0.3 s');
  });

  it('fails a whole queue after one timeout', async () => {
    let connections = 0;
    const server = `https://127.0.0.1:${await listen(createServer(() => connections++))}`;
    const client = clientOf({ ...connection, server }, { timing: { connectMs: 300 } });
    const errors = await Promise.all(
      Array.from({ length: 500 }, () => client.get(NAMESPACES, DEFAULT).catch((e) => e)),
    );
    expect(errors).toMatchObject(Array(500).fill(unreachable('no connection within 0.3 s', 'VPN')));
    expect(connections).toBeLessThanOrEqual(1);
  });
});
