import { constants } from 'node:http2';
import { beforeAll, describe, expect, inject, it, vi } from 'vitest';
import type { ClientOptions } from '../../src/kube/client.ts';
import { CONFIG_MAPS, NAMESPACES } from '../../src/kube/resource.ts';
import { admin, connection, freshNamespace } from '../support/cluster.ts';
import { type Exchange, type Protocol, PROTOCOLS, startFront, startRelay } from './front.ts';
import { clientOf, configMap, OURS } from './objects.ts';

const DEFAULT = { name: 'default' };
let namespace: string;
let names = 0;
beforeAll(async () => {
  namespace = await freshNamespace();
});
const newObject = () => configMap(namespace, `object-${names++}`);

/** A client whose first requests meet the faults, in order. The rest reach the API server. */
async function meeting(faults: ((exchange: Exchange) => unknown)[], protocol?: Protocol, options?: ClientOptions) {
  const handle = (exchange: Exchange) => (faults[exchange.index] ?? (() => exchange.forward()))(exchange);
  const front = await startFront(inject('sandbox'), { protocol, handle });
  return { ...front, client: clientOf(front.connection, options) };
}

describe('an answer that says no', () => {
  it('waits as long as Retry-After asks, and then sends even a POST again', async () => {
    const { client } = await meeting([({ refuse }) => refuse(429, { 'retry-after': '1' })]);
    const startedAt = performance.now();
    await client.create(CONFIG_MAPS, newObject());
    expect(performance.now() - startedAt).toBeGreaterThanOrEqual(990);
  });

  it.each([
    { code: 429, attempts: 10 },
    { code: 502, attempts: 5 },
    { code: 503, attempts: 5 },
    { code: 504, retryAfter: '0', attempts: 5 },
    { code: 500, retryAfter: 'Thu, 01 Jan 2015 00:00:00 GMT', attempts: 5 },
    { code: 500, attempts: 1 },
    { code: 409, attempts: 1 },
    { code: 302, attempts: 1 },
    { code: 429, retryAfter: '3600', attempts: 1 },
  ])('$code with Retry-After $retryAfter gets $attempts attempts', async ({ code, retryAfter, attempts }) => {
    const fault = ({ refuse }: Exchange) => refuse(code, retryAfter ? { 'retry-after': retryAfter } : {});
    const { client, requests } = await meeting(Array(20).fill(fault), 'HTTP/2', { timing: { backoffMs: 0.1 } });
    await expect(client.apply(CONFIG_MAPS, newObject())).rejects.toMatchObject({ code });
    expect(requests).toHaveLength(attempts);
  });

  it('does not repeat a POST after a 502, which a proxy can give for a write that landed', async () => {
    const { client } = await meeting([({ refuse }) => refuse(502)]);
    await expect(client.create(CONFIG_MAPS, newObject())).rejects.toMatchObject({ code: 502 });
  });

  it("does not take a proxy's own 404 for an object that is gone", async () => {
    const { client } = await meeting([({ response }) => response.writeHead(404).end('404 page not found')]);
    await expect(client.delete(CONFIG_MAPS, newObject().metadata)).rejects.toMatchObject({
      reason: 'UnexpectedAnswer',
    });
    expect(await client.delete({ ...CONFIG_MAPS, group: 'none.davit.dev' }, newObject().metadata)).toBe('gone');
  });

  it('stops waiting for a retry when aborted', async () => {
    const stop = new AbortController();
    const { client, requests } = await meeting([({ refuse }) => refuse(429, { 'retry-after': '60' })]);
    const getting = client.get(NAMESPACES, DEFAULT, { signal: stop.signal });
    await expect.poll(() => requests).toHaveLength(1);
    stop.abort(new Error('enough'));
    await expect(getting).rejects.toThrow('enough');
  });
});

describe.each(PROTOCOLS)('over %s', (protocol) => {
  it('repeats an apply whose answer was lost', async () => {
    const { client, requests } = await meeting([({ forwardAndDrop }) => forwardAndDrop()], protocol);
    await client.apply(CONFIG_MAPS, newObject());
    expect(requests).toHaveLength(2);
  });

  it('never repeats a create, a JSON patch or an unguarded delete whose answer was lost', async () => {
    const faults = Array(3).fill(({ forwardAndDrop }: Exchange) => forwardAndDrop());
    const { client, requests } = await meeting(faults, protocol);
    const object = newObject();
    const body = [{ op: 'add', path: '/data', value: { a: '1' } }];
    const lost = { reason: 'ClusterUnreachable', message: expect.stringContaining('connection was lost') };
    await expect(client.create(CONFIG_MAPS, object)).rejects.toMatchObject(lost);
    await expect(client.patch(CONFIG_MAPS, object.metadata, { type: 'json', body })).rejects.toMatchObject(lost);
    expect(await admin.get(CONFIG_MAPS, object.metadata)).toMatchObject({ data: { a: '1' } });
    await expect(client.delete(CONFIG_MAPS, object.metadata)).rejects.toMatchObject(lost);
    expect(requests.map(({ method }) => method)).toEqual(['POST', 'PATCH', 'DELETE']);
  });

  it('reads again when an answer breaks off', async () => {
    const breakOff = ({ response }: Exchange) => response.write('{"kind":', () => response.destroy(new Error('cut')));
    const { client } = await meeting([breakOff], protocol);
    expect(await client.get(NAMESPACES, DEFAULT)).toMatchObject({ metadata: DEFAULT });
  });

  it.each([
    ['before the answer', () => {}],
    ['within the answer', ({ response }: Exchange) => response.write('{"kind":')],
  ])('gives up on a server that falls silent %s', async (_, fault) => {
    const { client } = await meeting([fault], protocol, { timing: { answerMs: 200 } });
    await expect(client.get(NAMESPACES, DEFAULT)).rejects.toThrow('no answer within 0.2 s');
  });

  it('asks the fence before each attempt, and sends nothing once it throws', async () => {
    const fenced = new Error('The Lease is lost.');
    const beforeWrite = vi.fn().mockReturnValueOnce(undefined).mockThrow(fenced);
    const { client, requests } = await meeting([({ refuse }) => refuse(429)], protocol, { beforeWrite });
    await expect(client.apply(CONFIG_MAPS, newObject())).rejects.toBe(fenced);
    await client.get(NAMESPACES, DEFAULT);
    expect(requests.map(({ method }) => method)).toEqual(['PATCH', 'GET']);
  });

  it('asks the fence after the queue, and drops a queued request that is aborted', async () => {
    const held: Exchange[] = [];
    const beforeWrite = vi.fn();
    const stop = new AbortController();
    const { client, requests } = await meeting([(first) => held.push(first)], protocol, {
      beforeWrite,
      maxInFlight: 1,
    });
    const first = client.get(NAMESPACES, DEFAULT);
    const aborted = client.apply(CONFIG_MAPS, newObject(), { signal: stop.signal });
    const last = client.apply(CONFIG_MAPS, newObject());
    await expect.poll(() => held).toHaveLength(1);
    stop.abort();
    await expect(aborted).rejects.toBe(stop.signal.reason);
    expect(beforeWrite).not.toHaveBeenCalled();

    held[0]!.forward();
    await Promise.all([first, last]);
    expect(beforeWrite).toHaveBeenCalledOnce();
    expect(requests).toHaveLength(2);
  });

  it('frees the place of an aborted request, and fails the rest when it is closed', async () => {
    const stop = new AbortController();
    const { client, requests } = await meeting([() => {}, () => {}], protocol, { maxInFlight: 1 });
    const outcomes = Promise.allSettled(
      [stop.signal, undefined, undefined].map((signal) => client.get(NAMESPACES, DEFAULT, { signal })),
    );
    await expect.poll(() => requests).toHaveLength(1);
    stop.abort();
    await expect.poll(() => requests).toHaveLength(2);
    client.close();
    const closed = { reason: { reason: 'ClientClosed' } };
    expect(await outcomes).toMatchObject([{ reason: { name: 'AbortError' } }, closed, closed]);
  });
});

describe('a server that restarts', () => {
  it('gets a POST again that it turned away unread', async () => {
    const { client } = await meeting([({ request }) => request.stream.close(constants.NGHTTP2_REFUSED_STREAM)]);
    await expect(client.create(CONFIG_MAPS, newObject())).resolves.toMatchObject({ kind: 'ConfigMap' });
  });

  it('finishes the request under way at a GOAWAY, and the next goes on a new connection', async () => {
    const { client, sessions } = await meeting([
      ({ request, forward }) => {
        request.stream.session!.goaway();
        forward();
      },
    ]);
    await client.create(CONFIG_MAPS, newObject());
    await client.create(CONFIG_MAPS, newObject());
    expect(sessions).toHaveLength(2);
  });

  it('is waited for', async () => {
    const relay = await startRelay(connection);
    const client = clientOf(relay.connection, { timing: { backoffMs: 200 } });
    await client.get(NAMESPACES, DEFAULT);
    relay.goDown();
    setTimeout(relay.comeBack, 100);
    expect(await client.get(NAMESPACES, DEFAULT)).toMatchObject({ metadata: DEFAULT });
  });
});

describe('a list in pages', () => {
  const onePerPage = ({ request, forward }: Exchange) => forward({ ':path': request.url.replace('=500', '=1') });

  async function threeObjects(): Promise<string> {
    const own = await freshNamespace();
    for (const name of ['a', 'b', 'c']) await admin.create(CONFIG_MAPS, configMap(own, name));
    return own;
  }

  it('starts again when its continue token has expired', async () => {
    const { client } = await meeting([onePerPage, onePerPage, ({ refuse }) => refuse(410)]);
    const listed = await client.list(CONFIG_MAPS, { namespace: await threeObjects(), labelSelector: OURS });
    expect(listed.map(({ metadata }) => metadata.name)).toEqual(['a', 'b', 'c']);
  });

  it('fails whole when a later page fails', async () => {
    const { client } = await meeting([onePerPage, ({ refuse }) => refuse(500)]);
    await expect(client.list(CONFIG_MAPS, { namespace: await threeObjects() })).rejects.toMatchObject({ code: 500 });
  });

  it.each(['<html>Sign in</html>', '{}', '{"metadata":{}}', ''])('does not take %j for an empty list', async (body) => {
    const { client } = await meeting([({ response }) => response.end(body)]);
    await expect(client.list(CONFIG_MAPS)).rejects.toMatchObject({ reason: 'UnexpectedAnswer' });
  });
});
