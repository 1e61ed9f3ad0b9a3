import { once } from 'node:events';
import fc from 'fast-check';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { hasCode } from '../../src/kube/api-error.ts';
import * as builtIn from '../../src/kube/resource.ts';
import { CONFIG_MAPS, NAMESPACES, PODS } from '../../src/kube/resource.ts';
import type { KubeObject } from '../../src/model/object.ts';
import { admin, clientFor, connection, freshNamespace, kubectl } from '../support/cluster.ts';
import { clientOf, configMap, OURS, record } from './objects.ts';

let namespace: string;
beforeAll(async () => {
  namespace = await freshNamespace();
});

async function unscheduledPod(name: string, spec: object = {}): Promise<KubeObject> {
  const accounts = (await admin.discovery.current()).find({ group: '', kind: 'ServiceAccount' })!;
  await admin.apply(accounts, { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name: 'default' } });
  const containers = [{ name: 'main', image: 'none' }];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace, name },
    spec: { containers, schedulerName: 'none', ...spec },
  };
}

describe('apply', () => {
  it('creates an object, and takes a field back from another manager', async () => {
    await admin.apply(CONFIG_MAPS, configMap(namespace, 'taken', { tier: 'gold' }));
    await kubectl('-n', namespace, 'patch', 'configmap', 'taken', '-p', '{"data":{"tier":"tin"}}');
    const live = await admin.apply(CONFIG_MAPS, configMap(namespace, 'taken', { tier: 'gold' }));
    expect(live.data).toEqual({ tier: 'gold' });
    expect(live.metadata.managedFields).toMatchObject([{ manager: 'davit', operation: 'Apply' }]);
  });

  it('keeps every character, though the server reads the body as YAML', async () => {
    const odd = ['\0', '\t', '\x7f', '\x80', '\x85', '\x9f', '\u2028', '\u2029', '\ufeff', '\ufffe', '\uffff', '😀'];
    const texts = [...odd.map((one) => `a ${one} b`), ...fc.sample(fc.string({ unit: 'binary' }), { seed: 1 })];
    const data = Object.fromEntries(texts.map((text, index) => [`key-${index}`, text]));
    expect((await admin.apply(CONFIG_MAPS, configMap(namespace, 'odd', data))).data).toEqual(data);
  });

  it('keeps a 64-bit integer exact', async () => {
    const pod = await unscheduledPod('long', { terminationGracePeriodSeconds: 2n ** 62n + 1n });
    const live = await admin.apply(PODS, pod, { dryRun: true });
    expect(live.spec).toMatchObject({ terminationGracePeriodSeconds: 2n ** 62n + 1n });
  });

  it('sends many large objects at once', async () => {
    const big = (index: number) => configMap(namespace, `big-${index}`, { text: 'x'.repeat(900_000) });
    const applying = Array.from({ length: 16 }, (_, index) => admin.apply(CONFIG_MAPS, big(index), { dryRun: true }));
    expect(await Promise.all(applying)).toHaveLength(16);
  });
});

describe('the other verbs', () => {
  it('creates, updates and patches', async () => {
    const created = await admin.create(CONFIG_MAPS, configMap(namespace, 'verbs', { a: '1' }));
    await admin.update(CONFIG_MAPS, { ...created, data: { b: '2' } });
    await admin.patch(CONFIG_MAPS, created.metadata, { type: 'merge', body: { data: { c: '3' } } });
    await admin.patch(CONFIG_MAPS, created.metadata, { type: 'strategic', body: { data: { d: '4' } } });
    await admin.patch(CONFIG_MAPS, created.metadata, { type: 'json', body: [{ op: 'remove', path: '/data/c' }] });
    expect((await admin.get(CONFIG_MAPS, created.metadata))?.data).toEqual({ b: '2', d: '4' });
    await expect(admin.update(CONFIG_MAPS, created)).rejects.toMatchObject({ code: 409, reason: 'Conflict' });
  });

  it('writes a subresource', async () => {
    const { metadata } = await admin.create(PODS, await unscheduledPod('status'));
    const body = { status: { message: 'patched' } };
    const patched = await admin.patch(PODS, metadata, { type: 'merge', body, subresource: 'status' });
    const updated = await admin.update(PODS, { ...patched, status: { message: 'put' } }, { subresource: 'status' });
    expect([patched.status, updated.status]).toMatchObject([{ message: 'patched' }, { message: 'put' }]);
  });

  it('changes nothing in a dry run, and does not ask the fence', async () => {
    const beforeWrite = vi.fn();
    const client = clientOf(connection, { beforeWrite });
    const live = await admin.create(CONFIG_MAPS, configMap(namespace, 'dry'));
    const dryRun = true;
    await client.create(CONFIG_MAPS, configMap(namespace, 'dry-new'), { dryRun });
    await client.apply(CONFIG_MAPS, configMap(namespace, 'dry', { a: '1' }), { dryRun });
    await client.update(CONFIG_MAPS, { ...live, data: { a: '1' } }, { dryRun });
    await client.patch(CONFIG_MAPS, live.metadata, { type: 'merge', body: { data: { a: '1' } }, dryRun });
    await client.delete(CONFIG_MAPS, live.metadata, { dryRun });
    expect(await admin.get(CONFIG_MAPS, live.metadata)).toEqual(live);
    expect(await admin.get(CONFIG_MAPS, { namespace, name: 'dry-new' })).toBeUndefined();
    expect(beforeWrite).not.toHaveBeenCalled();
  });

  it.each(['apply', 'create', 'update'] as const)('%s refuses an unknown field', async (verb) => {
    const object = { ...configMap(namespace, 'unknown'), dato: {} };
    await expect(admin[verb](CONFIG_MAPS, object)).rejects.toThrow(/dato/);
  });
});

describe('delete', () => {
  it('deletes only the object that was seen', async () => {
    const { metadata } = await admin.create(CONFIG_MAPS, configMap(namespace, 'guarded'));
    await expect(admin.delete(CONFIG_MAPS, metadata, { uid: 'other' })).rejects.toMatchObject({ code: 409 });
    await expect(admin.delete(CONFIG_MAPS, metadata, { resourceVersion: '1' })).rejects.toMatchObject({ code: 409 });
    const { uid, resourceVersion } = metadata;
    expect(await admin.delete(CONFIG_MAPS, metadata, { uid, resourceVersion })).toBe('gone');
    expect(await admin.delete(CONFIG_MAPS, metadata, { uid })).toBe('gone');
  });

  it('tells an object that lingers from one that the server merely returns', async () => {
    const held = configMap(namespace, 'held');
    await admin.create(CONFIG_MAPS, { ...held, metadata: { ...held.metadata, finalizers: ['davit.dev/test'] } });
    const pod = await admin.create(PODS, await unscheduledPod('brief'));
    expect(await admin.delete(CONFIG_MAPS, held.metadata)).toBe('terminating');
    expect(await admin.delete(NAMESPACES, { name: await freshNamespace() })).toBe('terminating');
    expect(await admin.delete(PODS, pod.metadata)).toBe('gone');
    expect(await admin.get(PODS, pod.metadata)).toBeUndefined();
  });
});

describe('names', () => {
  it.each(['', '.', '..', '../secrets/a', 'a%2Fb', '\ud800'])('refuses %j as a name', async (name) => {
    const refusal = { reason: 'InvalidName' };
    await expect(admin.delete(CONFIG_MAPS, { namespace, name }, { dryRun: true })).rejects.toMatchObject(refusal);
  });

  it('refuses a bad or missing namespace, which would read as "no such object"', async () => {
    await expect(admin.list(CONFIG_MAPS, { namespace: '..' })).rejects.toMatchObject({ reason: 'InvalidName' });
    await expect(admin.get(CONFIG_MAPS, { name: 'a' })).rejects.toMatchObject({ reason: 'NamespaceMissing' });
  });

  it('reaches an object whose name needs escaping', async () => {
    const roles = (await admin.discovery.current()).find({ group: 'rbac.authorization.k8s.io', kind: 'Role' })!;
    const metadata = { namespace, name: 'a b?c#d&e:ü' };
    await admin.apply(roles, { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'Role', metadata });
    expect(await admin.get(roles, metadata)).toMatchObject({ metadata });
  });
});

describe('list', () => {
  it('returns every page, with the type on each item, whole or as metadata', async () => {
    const own = await freshNamespace();
    const names = Array.from({ length: 520 }, (_, index) => `item-${1000 + index}`);
    await Promise.all(names.map((name) => admin.create(CONFIG_MAPS, configMap(own, name, { a: '1' }))));
    const type = { apiVersion: 'v1', kind: 'ConfigMap' };

    const whole = await admin.list(CONFIG_MAPS, { namespace: own, labelSelector: OURS });
    expect(whole).toMatchObject(names.map((name) => ({ ...type, metadata: { name }, data: { a: '1' } })));
    const light = await admin.list(CONFIG_MAPS, { namespace: own, labelSelector: OURS, metadataOnly: true });
    expect(light).toEqual(whole.map(({ metadata }) => ({ ...type, metadata })));
    const fieldSelector = `metadata.namespace=${own},metadata.name=item-1007`;
    expect(await admin.list(CONFIG_MAPS, { fieldSelector })).toEqual([whole[7]]);
  });

  it('is empty when nothing matches, and an error when the kind is not served', async () => {
    expect(await admin.list(CONFIG_MAPS, { namespace, labelSelector: 'no in (such)', metadataOnly: true })).toEqual([]);
    await expect(admin.list({ ...CONFIG_MAPS, group: 'none.davit.dev' })).rejects.toMatchObject({ code: 404 });
  });
});

describe('refusals', () => {
  it('names the fields of an invalid object', async () => {
    const error = await admin.apply(CONFIG_MAPS, configMap(namespace, 'Not_Valid')).catch((thrown) => thrown);
    expect(hasCode(error, 400, 422)).toBe(true);
    expect(error).toMatchObject({ statusReason: 'Invalid', causes: [{ field: 'metadata.name' }] });
  });

  it('says who lacks which right, and what to do', async () => {
    await expect((await clientFor({ name: 'nobody' })).list(PODS, { namespace })).rejects.toMatchObject({
      reason: 'Forbidden',
      message: expect.stringContaining('User "nobody" cannot list resource "pods"'),
      fix: expect.stringContaining('administrator'),
    });
  });

  it('hears a refusal that comes while a large body is still being sent', async () => {
    const huge = configMap(namespace, 'huge', { text: 'x'.repeat(8_000_000) });
    await expect(admin.apply(CONFIG_MAPS, huge)).rejects.toMatchObject({ code: 413 });
    await expect((await clientFor({ name: 'nobody' })).create(CONFIG_MAPS, huge)).rejects.toMatchObject({ code: 403 });
  });

  it("passes on the server's warnings", async () => {
    const onWarning = vi.fn();
    const { metadata } = await admin.create(CONFIG_MAPS, configMap(namespace, 'warned'));
    await clientOf(connection, { onWarning }).patch(CONFIG_MAPS, metadata, { type: 'merge', body: { a: 1, ü: 2 } });
    expect(onWarning.mock.calls).toEqual([['unknown field "a"'], ['unknown field "ü"']]);
  });

  it('lets many requests share one signal without a warning from Node', async () => {
    const warned = vi.fn();
    void once(process, 'warning').then(warned);
    const { signal } = new AbortController();
    await Promise.all(Array.from({ length: 50 }, () => admin.get(NAMESPACES, { name: namespace }, { signal })));
    expect(warned).not.toHaveBeenCalled();
  });
});

describe('watch', () => {
  it('lists, follows changes, and ends quietly', async () => {
    const own = await freshNamespace();
    await admin.create(CONFIG_MAPS, configMap(own, 'old'));
    const { seen, stop, ended } = record(admin, { namespace: own });
    await expect.poll(() => seen).toEqual(['listed old']);
    await admin.create(CONFIG_MAPS, configMap(own, 'new', { text: 'é\n'.repeat(100_000) }));
    await admin.delete(CONFIG_MAPS, { namespace: own, name: 'old' });
    await expect.poll(() => seen).toHaveLength(3);
    stop();
    await ended;
    expect(seen).toEqual(['listed old', 'changed new', 'removed old']);
  });
});

describe('discovery', () => {
  it('agrees with the kinds that Davit uses without it', async () => {
    const apis = await admin.discovery.current();
    for (const resource of Object.values(builtIn).filter((value) => typeof value === 'object')) {
      expect(apis.find(resource)).toEqual({ ...resource, verbs: expect.arrayContaining([...resource.verbs]) });
    }
  });

  it('knows the version, and each kind at each of its versions', async () => {
    const apis = await admin.discovery.current();
    const autoscaler = { group: 'autoscaling', kind: 'HorizontalPodAutoscaler' };
    expect(apis.kubeVersion).toBe(JSON.parse(await kubectl('get', '--raw', '/version')).gitVersion);
    expect([undefined, 'v1', 'v9'].map((at) => apis.find(autoscaler, at)?.version)).toEqual(['v2', 'v1', undefined]);
    expect(apis.resources.filter(({ kind }) => kind === autoscaler.kind)).toHaveLength(1);
    expect(apis.apiVersions).toEqual(expect.arrayContaining(['v1', 'v1/Pod', 'apps/v1', 'apps/v1/Deployment']));
  });
});
