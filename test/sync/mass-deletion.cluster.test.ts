import { describe, expect, it } from 'vitest';
import { customResourceDefinitions } from '../../src/model/argo/crds.ts';
import { refOf } from '../../src/model/identity.ts';
import type { KubeObject } from '../../src/model/object.ts';
import { kubectlWithInput } from '../support/cluster.ts';
import { actionsOf, DESTROY, newApp } from './app.ts';
import { asHook, configMap, configMaps, object, withMetadata, withOptions } from './objects.ts';

const count = (results: Record<string, string>, result: string) =>
  Object.values(results).filter((each) => each === result).length;

describe.concurrent('an empty render', () => {
  it('is refused unless allowed, and so is one with only hooks left', async () => {
    const app = await newApp();
    const hook = asHook('PreSync', configMap('hook'));
    await app.sync([hook]);
    await app.sync([hook, configMap('settings')]);
    for (const objects of [[], [hook], [asHook('PostDelete', configMap('hook'))]])
      await expect(app.plan(objects)).rejects.toMatchObject({ reason: 'EmptyRender' });
    expect((await app.sync([], { allowEmpty: true })).results).toEqual({ 'ConfigMap/settings': 'deleted' });
  });
});

describe.concurrent('a prune', () => {
  it('is held when it takes more than half of the app and at least ten objects', async () => {
    const app = await newApp();
    const all = configMaps('page', 20);
    await app.sync(all);
    expect((await app.plan(all.slice(10))).hold).toBeUndefined();
    expect((await app.plan(all.slice(11), { massDeletion: { share: 0.5, objects: 12 } })).hold).toBeUndefined();
    expect((await app.plan(all.slice(3), { massDeletion: { share: 0.1, objects: 3 } })).hold).toBeDefined();

    const held = await app.sync([...all.slice(11), configMap('new')]);
    expect(held.plan.hold?.why.message).toBe("The prune would delete 11 of the app's 20 objects.");
    expect([count(held.results, 'held'), count(held.results, 'created')]).toEqual([11, 1]);
    expect(await app.has(all[0]!)).toBe(true);
    expect(count((await app.sync(all.slice(11), { approved: true })).results, 'deleted')).toBe(12);
  });

  it('stays held after a rename of everything has made it only half, until it is approved', async () => {
    const app = await newApp();
    const slow = withMetadata(configMap('slow'), { finalizers: ['example.com/slow'] });
    const renamed = configMaps('new', 24);
    await app.sync([...configMaps('old', 10), slow]);
    const first = await app.sync(renamed);
    expect(count((await app.sync(renamed)).results, 'held')).toBe(11);
    await app.attempt([], { ...DESTROY, only: () => false });
    expect((await app.plan(renamed)).hold?.fingerprint).toBe(first.plan.hold?.fingerprint);

    await app.sync(renamed, { approved: true, wait: false });
    expect((await app.plan(renamed.slice(10))).hold).toBeUndefined();
  });

  it('has a fingerprint for its very set of objects', async () => {
    const app = await newApp();
    const all = configMaps('page', 12);
    const fingerprintFor = async (kept: number) => (await app.plan(all.slice(0, kept))).hold?.fingerprint;
    await app.sync(all);
    const [ten, eleven] = [await fingerprintFor(2), await fingerprintFor(1)];
    await app.delete(all[5]!);
    await app.sync(all);
    expect(new Set([undefined, ten, eleven, await fingerprintFor(2)]).size).toBe(4);
  });

  it('is held, however small, after a change of renderer', async () => {
    const app = await newApp();
    const all = configMaps('page', 3);
    await app.sync(all, { tool: 'helm' });
    for (let round = 0; round < 2; round++) {
      const { outcomes } = await app.sync(all.slice(1), { tool: 'directory' });
      expect(outcomes.at(-1)).toMatchObject({ result: 'held', why: { reason: 'RendererChanged' } });
    }
    await app.sync(all.slice(1), { tool: 'directory', approved: true });
    expect((await app.sync(all.slice(2), { tool: 'directory' })).results['ConfigMap/page-1']).toBe('deleted');
  });

  it('counts what child Applications would take with them, through all generations', async () => {
    const app = await newApp();
    const crds = { apiVersion: 'v1', kind: 'List', items: customResourceDefinitions() };
    await kubectlWithInput(crds, 'apply', '--server-side', '--force-conflicts', '--filename=-');
    const application = (name: string, finalizers = ['resources-finalizer.argocd.argoproj.io']) =>
      withMetadata(
        object('argoproj.io/v1alpha1', 'Application', name, { spec: { project: 'default', destination: {} } }),
        { finalizers },
      );
    const owning = (parent: KubeObject, children: KubeObject[]) => {
      const resources = children.map((child) => ({ ...refOf(child), namespace: app.namespace }));
      return app.patch(parent, { status: { resources } });
    };
    const [child, grandchild, detached] = [
      application('child'),
      application('grandchild'),
      application('detached', []),
    ];
    await app.create(grandchild);
    await app.sync([child, detached, ...configMaps('page', 3)], { wait: false });
    await owning(child, [grandchild, child]);
    await owning(grandchild, configMaps('deep', 10));
    await owning(detached, configMaps('stays', 50));

    expect((await app.plan([child, ...configMaps('page', 3)])).hold).toBeUndefined();
    expect((await app.plan([detached, ...configMaps('page', 3)])).hold?.why.message).toBe(
      "The prune would delete 13 of the app's 17 objects, counting those of child Applications.",
    );
  });

  it('is held for Prune=confirm, on an object or on the app', async () => {
    const app = await newApp();
    const [anchor, plain, asking] = [
      configMap('anchor'),
      configMap('plain'),
      withOptions('Prune=confirm', configMap('asking')),
    ];
    await app.sync([anchor, plain, asking]);
    expect((await app.plan([anchor, asking])).hold).toBeUndefined();
    expect((await app.plan([anchor, asking], { options: ['Prune=confirm'] })).hold).toBeDefined();
    expect((await app.sync([anchor, plain])).results['ConfigMap/asking']).toBe('held');
    expect((await app.sync([anchor, plain], { approved: true })).results['ConfigMap/asking']).toBe('deleted');
  });
});

describe.concurrent('a destroy', () => {
  it('needs no further approval, however large', async () => {
    const app = await newApp();
    await app.sync(configMaps('page', 12));
    expect(count((await app.destroy()).results, 'deleted')).toBe(12);
  });

  it('does nothing at all while Delete=confirm waits', async () => {
    const app = await newApp();
    const objects = [
      withOptions('Delete=confirm', configMap('asking')),
      withOptions('Delete=false', configMap('kept')),
      asHook('PreDelete', configMap('before')),
      asHook('PostDelete', configMap('after')),
    ];
    await app.sync(objects);
    const audit = await app.audit();
    const { plan, results } = await app.sync(objects, DESTROY);
    expect(actionsOf(plan)).toMatchObject({ 'ConfigMap/asking': 'delete' });
    expect(results).toEqual({ 'ConfigMap/asking': 'held' });
    expect((await audit.writes()).filter((write) => !write.endsWith('/davit-shop'))).toEqual([]);
    expect((await app.sync(objects, { ...DESTROY, approved: true })).results['ConfigMap/asking']).toBe('deleted');
  });
});
