import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { KubeClient } from '../../src/kube/client.ts';
import type { Apis } from '../../src/kube/discovery.ts';
import { loadConnection } from '../../src/kube/kubeconfig.ts';
import { type Sandbox, startSandbox } from '../../src/sandbox/sandbox.ts';
import { type Exchange, startFront } from './front.ts';
import { clientOf, defineKind } from './objects.ts';

// A broken API group stops every namespace's deletion, so these tests have an API server of their own.
let sandbox: Sandbox;
let admin: KubeClient;
beforeAll(async () => {
  sandbox = await startSandbox({ apiServerOnly: true });
  admin = new KubeClient(await loadConnection({ kubeconfig: sandbox.kubeconfig }));
});
afterAll(async () => {
  admin.close();
  await sandbox.stop();
});

/** A client that gets discovery as a server before 1.27 gives it. */
async function legacyClient(): Promise<KubeClient> {
  const front = await startFront(sandbox, { handle: ({ forward }) => forward({ accept: 'application/json' }) });
  return clientOf(front.connection);
}

it('finds the same APIs in the aggregated and the legacy form', async () => {
  const legacy = await legacyClient();
  const factsOf = ({ apiVersions, resources, broken }: Apis) => ({
    apiVersions,
    resources: new Set(resources.map((resource) => ({ ...resource, verbs: resource.verbs.toSorted() }))),
    broken,
  });
  expect(factsOf(await legacy.discovery.current())).toEqual(factsOf(await admin.discovery.refresh()));
});

it.each(['aggregated', 'legacy'])('keeps the kinds of a broken group until it is removed: %s', async (form) => {
  const client = form === 'legacy' ? await legacyClient() : clientOf(admin.connection);
  const group = `${form}.davit.dev`;
  const widgets = await defineKind(client, group);
  const before = await client.discovery.current();

  // Hands the group to a Service that does not exist.
  const apiServices = before.find({ group: 'apiregistration.k8s.io', kind: 'APIService' })!;
  const address = { name: `v1.${group}` };
  const spec = { service: { namespace: 'default', name: 'missing' }, insecureSkipTLSVerify: true };
  await admin.patch(apiServices, address, { type: 'merge', body: { metadata: { labels: null }, spec } });
  await expect.poll(async () => (await client.discovery.refresh()).broken.get(group)).toContain(`${group}/v1`);

  const during = await client.discovery.refresh();
  expect(during.find(widgets)).toEqual(widgets);
  expect(during.apiVersions).toEqual(before.apiVersions);
  const newcomer = await clientOf(client.connection).discovery.current();
  expect([...newcomer.broken.keys()]).toEqual([group]);
  expect(newcomer.find({ group: 'apps', kind: 'Deployment' })).toBeDefined();

  await admin.delete(apiServices, address);
  await expect.poll(async () => (await client.discovery.refresh()).broken.size).toBe(0);
  const crds = before.find({ group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' })!;
  await admin.delete(crds, { name: `widgets.${group}` });
  await expect.poll(async () => (await client.discovery.refresh()).find(widgets)).toBeUndefined();
});

describe('asking', () => {
  /** A client whose requests for `/apis` wait until the test answers them. */
  async function holding() {
    const held: Exchange[] = [];
    const handle = (exchange: Exchange) =>
      exchange.request.url === '/apis' ? held.push(exchange) : exchange.forward();
    const { discovery } = clientOf((await startFront(sandbox, { handle })).connection);
    const nth = async (count: number) => {
      await expect.poll(() => held).toHaveLength(count);
      return held.at(-1)!;
    };
    return { discovery, held, nth };
  }

  it('shares a request, but never one that was sent before the call', async () => {
    const { discovery, held, nth } = await holding();
    const early = Promise.all([discovery.refresh(), discovery.current()]);
    const first = await nth(1);
    const stop = new AbortController();
    const late = Promise.all([discovery.refresh(), discovery.refresh()]);
    const aborted = discovery.refresh(stop.signal);
    stop.abort();
    await expect(aborted).rejects.toBe(stop.signal.reason);
    first.forward();
    (await nth(2)).forward();

    const [[a, b], [c, d]] = [await early, await late];
    expect([a === b, b === c, c === d, d === (await discovery.current())]).toEqual([true, false, true, true]);
    expect(held).toHaveLength(2);
  });

  it('keeps the last answer, and no failure', async () => {
    const { discovery, nth } = await holding();
    const failsAt = async (count: number, asking: Promise<Apis>) => {
      (await nth(count)).refuse(500);
      await expect(asking).rejects.toMatchObject({ code: 500 });
    };
    await failsAt(1, discovery.current());
    const answer = discovery.current();
    (await nth(2)).forward();
    await answer;
    await failsAt(3, discovery.refresh());
    expect(await discovery.current()).toBe(await answer);
  });
});
