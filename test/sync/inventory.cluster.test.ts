import { describe, expect, it } from 'vitest';
import { run } from '../../src/programs/run.ts';
import { freshNamespace, kubeconfig } from '../support/cluster.ts';
import { newApp, TestApp } from './app.ts';
import { annotated, configMap, deployment, secret, withMetadata, within } from './objects.ts';

const parent = configMap('davit-shop');
const settings = configMap('settings');
const login = secret('login', { password: 'correct horse' });

describe.concurrent('the inventory', () => {
  it('is an ApplySet parent, just as kubectl writes one', async () => {
    const [app, elsewhere] = await Promise.all([newApp(), freshNamespace()]);
    const objects = [deployment('web'), within(elsewhere, login), settings];
    const apply = ['apply', '--prune', '--applyset=configmaps/davit-shop', '--filename=-'];
    const env = { ...process.env, KUBECTL_APPLYSET: 'true' };
    const items = [deployment('web'), settings];
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    const kubectl = () =>
      run('kubectl', ['--kubeconfig', kubeconfig, '--cache-dir=', '--namespace', app.namespace, ...apply], {
        env,
        input,
        timeoutMs: 60_000,
        maxOutputBytes: 2 ** 20,
      });
    expect(await kubectl()).toMatchObject({ exitCode: 0 });
    const theirs = (await app.read(parent)).metadata;
    const { labels: memberLabels } = (await app.read(settings)).metadata;
    await expect(app.plan(objects)).rejects.toMatchObject({ reason: 'NotAnInventory' });
    for (const each of [parent, settings]) await app.delete(each);

    await app.sync(objects);
    const ours = (await app.read(parent)).metadata;
    expect(ours.labels).toEqual(theirs.labels);
    expect((await app.read(settings)).metadata.labels).toEqual(memberLabels);
    expect(theirs.annotations['applyset.kubernetes.io/contains-group-kinds']).toBe('ConfigMap,Deployment.apps');
    expect(ours.annotations).toMatchObject({
      'applyset.kubernetes.io/contains-group-kinds': 'ConfigMap,Deployment.apps,Secret',
      'applyset.kubernetes.io/additional-namespaces': elsewhere,
      'applyset.kubernetes.io/tooling': expect.stringMatching(/^davit\/v\d/),
    });
    expect((await kubectl()).stderr).toContain('managed by tooling "davit"');
  });

  it('is widened before the first write, and narrowed after the last delete', async () => {
    const [app, elsewhere] = await Promise.all([newApp(), freshNamespace()]);
    await app.sync([within(elsewhere, settings)]);
    const audit = await app.audit();
    const inventory = await app.inventory();
    const seen: unknown[] = [];
    await app.sync([login], { context: { inventory, onWrite: () => seen.push(inventory.record) } });

    expect(await audit.writes()).toEqual([
      'update configmaps/davit-shop',
      'patch secrets/login',
      'delete configmaps/settings',
      'update configmaps/davit-shop',
    ]);
    expect(seen).toMatchObject([{ kinds: ['ConfigMap', 'Secret'], namespaces: [app.namespace, elsewhere].sort() }]);
    expect((await app.inventory()).record).toMatchObject({ kinds: ['Secret'], namespaces: [app.namespace] });
  });

  it('is not rewritten for an app whose objects are all elsewhere', async () => {
    const [app, elsewhere] = await Promise.all([newApp(), freshNamespace()]);
    await app.sync([within(elsewhere, settings)]);
    const audit = await app.audit();
    await app.sync([within(elsewhere, settings)]);
    expect(await audit.writes()).toEqual([]);
  });

  it('goes on covering what is not pruned, is kept or is still terminating', async () => {
    const app = await newApp();
    const kept = annotated(login, { 'helm.sh/resource-policy': 'keep' });
    const slow = withMetadata(deployment('web'), { finalizers: ['example.com/slow'] });
    const kinds = async () => (await app.inventory()).record?.kinds;
    await app.sync([settings, kept, slow]);
    await app.sync([settings], { prune: false });
    expect(await kinds()).toEqual(['ConfigMap', 'Deployment.apps', 'Secret']);
    await app.sync([settings], { wait: false });
    expect(await kinds()).toEqual(['ConfigMap', 'Deployment.apps', 'Secret']);
    await app.patch(slow, { metadata: { finalizers: null } });
    await app.sync([settings]);
    expect(await kinds()).toEqual(['ConfigMap', 'Secret']);
  });

  it('stops the sync before any write when it cannot be stored', async () => {
    const { user, client, namespace } = await newApp();
    const homeless = new TestApp('shop', 'no-such-namespace', user, client);
    const audit = await homeless.audit();
    expect((await homeless.attempt([within(namespace, settings)])).failure?.reason).toBe('NamespaceMissing');
    expect(await audit.writes()).toEqual(['create configmaps/davit-shop']);
  });

  it('refuses a format that it does not know', async () => {
    const app = await newApp();
    await app.sync([settings]);
    await app.patch(parent, { metadata: { annotations: { 'davit.dev/inventory-format': '2' } } });
    await expect(app.plan([settings])).rejects.toMatchObject({ reason: 'InventoryFormat' });
  });
});
