import { describe, expect, it } from 'vitest';
import { MEMBER_LABEL, OWNER, type Owner, TRACKING_ID } from '../../src/sync/ownership.ts';
import { actionsOf, newApp, pathsOf, type Settings, type TestApp } from './app.ts';
import { annotated, configMap, customKind, object, unique, withMetadata, within } from './objects.ts';

const settings = configMap('settings');
const other = configMap('other');

/** The same app as an Application of the controller. */
function asApplication(app: TestApp, more: Partial<Owner> = {}): Settings {
  const owner = { app: app.name, realm: 'controller:argocd', label: { key: MEMBER_LABEL, value: app.user }, ...more };
  return { context: { owner } };
}

function trackedByArgoCd(app: TestApp, name: string, annotations: Record<string, string> = {}) {
  return annotated(configMap(name), { [TRACKING_ID]: `shop:/ConfigMap:${app.namespace}/${name}`, ...annotations });
}

describe.concurrent('ownership', () => {
  it('marks each object with its app, its realm and its own id', async () => {
    const app = await newApp();
    const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', unique('shop:reader'));
    await app.sync([settings, role]);
    expect((await app.read(settings)).metadata.annotations).toEqual({
      [TRACKING_ID]: `shop:/ConfigMap:${app.namespace}/settings`,
      [OWNER]: `cli:${app.namespace}`,
    });
    expect((await app.read(role)).metadata.annotations[TRACKING_ID]).toBe(
      `shop:rbac.authorization.k8s.io/ClusterRole:${app.namespace}/${role.metadata.name}`,
    );

    const id = `shop:rbac.authorization.k8s.io/ClusterRole:elsewhere/${role.metadata.name}`;
    await app.patch(role, { metadata: { annotations: { [TRACKING_ID]: id } } });
    expect((await app.sync([settings])).results[`ClusterRole/${role.metadata.name}`]).toBe('deleted');
  });

  it('never deletes an object that carries copied marks', async () => {
    const [app, neighbour] = await Promise.all([newApp(), newApp()]);
    await app.sync([settings, within(neighbour.namespace, other)]);
    const { labels, annotations } = (await app.read(settings)).metadata;
    const copies = [
      withMetadata(configMap('renamed-copy'), { labels, annotations }),
      withMetadata(settings, { labels, annotations, namespace: neighbour.namespace }),
      withMetadata(configMap('label-only'), { labels }),
    ];
    for (const copy of copies) await app.create(copy);

    expect((await app.destroy()).results).toEqual({ 'ConfigMap/settings': 'deleted', 'ConfigMap/other': 'deleted' });
    for (const copy of copies) expect(await app.has(copy)).toBe(true);
  });

  it("refuses another app's object, names the owner, and writes nothing", async () => {
    const first = await newApp();
    const second = await newApp({ name: 'blog', namespace: first.namespace });
    await first.sync([settings]);
    const audit = await second.audit();
    const { failure } = await second.attempt([other, configMap('settings', { key: 'stolen' })]);
    expect(failure).toMatchObject({
      reason: 'OwnedByAnother',
      message: `app.yaml:2: ConfigMap ${first.namespace}/settings: It belongs to the command-line app "shop" in namespace ${first.namespace}.`,
    });
    expect(await audit.writes()).toEqual([]);
  });

  it('tells apart apps of one name in different realms', async () => {
    const [app, namesake] = await Promise.all([newApp(), newApp()]);
    const shared = within(app.namespace, settings);
    await app.sync([shared]);
    for (const realm of [{}, asApplication(namesake)]) {
      expect(actionsOf(await namesake.plan([shared], realm))).toEqual({ 'ConfigMap/settings': 'OwnedByAnother' });
      await namesake.sync([within(app.namespace, other)], realm);
      expect((await namesake.destroy(realm)).results).toEqual({ 'ConfigMap/other': 'deleted' });
    }
    expect(await app.has(shared)).toBe(true);
  });

  it("passes Argo CD's objects to the controller that succeeds that installation, and to nobody else", async () => {
    const app = await newApp();
    await app.create(trackedByArgoCd(app, 'plain'));
    await app.create(trackedByArgoCd(app, 'east', { 'argocd.argoproj.io/installation-id': 'east' }));
    const removalsFor = async (realm: Settings) => actionsOf(await app.plan([other], realm));

    expect(await removalsFor({})).toEqual({ 'ConfigMap/other': 'create' });
    expect(await removalsFor(asApplication(app))).toEqual({ 'ConfigMap/other': 'create', 'ConfigMap/plain': 'delete' });
    expect(await removalsFor(asApplication(app, { argoInstallation: 'east' }))).toEqual({
      'ConfigMap/other': 'create',
      'ConfigMap/east': 'delete',
    });
    expect(actionsOf(await app.plan([configMap('plain')]))).toEqual({ 'ConfigMap/plain': 'OwnedByAnother' });
  });

  it('adopts what Argo CD tracked by label only if it is rendered', async () => {
    const app = await newApp();
    const labels = { 'app.kubernetes.io/instance': 'shop' };
    for (const each of [settings, other]) await app.create(withMetadata(each, { labels }), 'argocd-controller');
    expect((await app.sync([settings], asApplication(app))).results).toEqual({ 'ConfigMap/settings': 'adopted' });
    await app.destroy(asApplication(app));
    expect(await app.has(other)).toBe(true);
  });

  it('adopts what a defunct app of its realm left behind, and does not prune it', async () => {
    const gone = await newApp({ name: 'old' });
    const app = await newApp({ namespace: gone.namespace });
    await gone.sync([settings, other], asApplication(gone));
    const { results } = await app.sync([settings], asApplication(app, { isDefunct: (name) => name === 'old' }));
    expect(results).toEqual({ 'ConfigMap/settings': 'adopted' });
  });

  it('still owns an object whose member label was removed', async () => {
    const app = await newApp();
    await app.sync([settings, other]);
    await app.kubectl('label', 'configmap', 'settings', 'other', 'applyset.kubernetes.io/part-of-');
    const { plan, results } = await app.sync([settings]);
    expect(pathsOf(plan)).toEqual(['metadata.labels["applyset.kubernetes.io/part-of"]']);
    expect(results).toEqual({ 'ConfigMap/settings': 'updated', 'ConfigMap/other': 'deleted' });
  });

  it('shares a CRD, which stays with its first owner until that one lets go', async () => {
    const [first, second] = await Promise.all([newApp(), newApp({ name: 'blog' })]);
    const widget = customKind();
    const key = `CustomResourceDefinition/${widget.crd().metadata.name}`;
    const wider = widget.crd({ v1: { size: { type: 'integer' }, colour: { type: 'string' } } });
    await first.sync([widget.crd()]);

    expect((await second.sync([widget.crd()])).results[key]).toBe('unchanged');
    expect((await second.sync([wider])).results[key]).toBe('updated');
    expect((await second.destroy({ pruneCrds: true })).results).toEqual({});
    expect((await first.read(wider)).metadata.annotations[OWNER]).toBe(`cli:${first.namespace}`);

    expect((await first.destroy()).results[key]).toBe('kept');
    expect((await second.sync([wider])).results[key]).toBe('adopted');
  });

  it("does not adopt an app's inventory", async () => {
    const app = await newApp();
    expect((await app.attempt([configMap('davit-shop')])).failure?.reason).toBe('NameTaken');
    expect(actionsOf(await app.plan([configMap('davit-shop')]))).toEqual({ 'ConfigMap/davit-shop': 'NameTaken' });
  });

  it('neither writes nor deletes what the policy refuses', async () => {
    const app = await newApp();
    await app.sync([settings, other]);
    const refusalOf: Settings['refusalOf'] = ({ name }) =>
      name === 'other' ? { reason: 'NotPermitted', message: 'The project forbids it.' } : undefined;
    await expect(app.plan([settings, other], { refusalOf })).rejects.toMatchObject({ reason: 'NotPermitted' });

    const before = await app.read(other);
    expect((await app.sync([settings], { refusalOf })).results['ConfigMap/other']).toBe('kept');
    expect((await app.destroy({ refusalOf })).results['ConfigMap/other']).toBe('kept');
    expect(await app.read(other)).toEqual(before);
  });
});
