import { describe, expect, it } from 'vitest';
import { parseKind, refOf } from '../../src/model/identity.ts';
import type { KubeObject, LiveObject } from '../../src/model/object.ts';
import { admin, freshNamespace } from '../support/cluster.ts';
import { actionsOf, DESTROY, newApp, type TestApp, until } from './app.ts';
import {
  annotated,
  asHook,
  configMap,
  customKind,
  deployment,
  inWave,
  namespace,
  object,
  secret,
  service,
  serviceAccount,
  unique,
  withMetadata,
  withOptions,
  within,
} from './objects.ts';

const anchor = configMap('anchor');
const settings = configMap('settings');

function dependentOf({ apiVersion, kind, metadata: { name, uid } }: LiveObject, base: KubeObject): KubeObject {
  return withMetadata(base, { ownerReferences: [{ apiVersion, kind, name, uid }] });
}

async function verdictOn(app: TestApp, subject: KubeObject, ...plan: Parameters<TestApp['plan']>): Promise<unknown> {
  return actionsOf(await app.plan(...plan))[`${subject.kind}/${subject.metadata.name}`];
}

describe.concurrent('pruning', () => {
  it('goes in reverse order, and waits for each wave to be gone', async () => {
    const app = await newApp();
    const slow = withMetadata(inWave(1, configMap('slow')), { finalizers: ['example.com/slow'] });
    await app.sync([anchor, slow, serviceAccount('web'), service('web'), deployment('web'), inWave(-1, settings)]);
    const audit = await app.audit();
    const deletes = async () => (await audit.writes()).filter((write) => write.startsWith('delete'));

    let isWaiting = false;
    const pruning = app.sync([anchor], { onProgress: ({ type }) => (isWaiting ||= type === 'waiting') });
    await until(() => isWaiting);
    expect(await deletes()).toEqual(['delete configmaps/slow']);
    await app.patch(slow, { metadata: { finalizers: null } });
    await pruning;
    expect((await deletes()).slice(1)).toEqual([
      'delete deployments/web',
      'delete services/web',
      'delete serviceaccounts/web',
      'delete configmaps/settings',
    ]);
  });

  it('only lists what it would delete when it is off, and touches only chosen objects', async () => {
    const app = await newApp();
    await app.sync([anchor, settings, configMap('other')]);
    const { plan } = await app.sync([anchor], { prune: false });
    expect(actionsOf(plan)['ConfigMap/settings']).toBe('delete');
    const { results } = await app.sync([configMap('anchor', {})], { only: (id) => id.endsWith('/other') });
    expect(results).toEqual({ 'ConfigMap/other': 'deleted' });
    expect(await app.has(settings)).toBe(true);
  });

  it('leaves an object that Git now skips, even by a misspelt hook phase', async () => {
    const app = await newApp();
    const login = secret('login', {});
    await app.sync([anchor, settings, login]);
    const { plan } = await app.sync([anchor, asHook('Skip', settings), asHook('presync', login)]);
    expect(plan.warnings).toMatchObject([{ message: expect.stringContaining('"presync" is not a hook phase') }]);
    expect([await app.has(settings), await app.has(login)]).toEqual([true, true]);
    expect((await app.sync([anchor])).results).toMatchObject({ 'Secret/login': 'deleted' });
  });

  it('finds an object that is remembered by name, where only labelled ones are watched', async () => {
    const app = await newApp();
    await app.sync([anchor, settings]);
    const applySet = await app.inventory();
    const remembered = [refOf(await app.read(settings))];
    const inventory = { record: applySet.record, remembered, save: applySet.save.bind(applySet) };
    const { results } = await app.sync([anchor], { context: { inventory, members: async () => [] } });
    expect(results).toEqual({ 'ConfigMap/anchor': 'unchanged', 'ConfigMap/settings': 'deleted' });
  });

  it('leaves dependents behind with PrunePropagationPolicy=orphan', async () => {
    const app = await newApp();
    await app.sync([anchor, settings]);
    const dependent = await app.create(dependentOf(await app.read(settings), configMap('dependent')));
    await app.sync([anchor], { options: ['PrunePropagationPolicy=orphan'] });
    expect((await app.read(dependent)).metadata).not.toHaveProperty('ownerReferences');
  });

  it('stops at a delete that is refused, and goes on covering the object', async () => {
    const app = await newApp({ restricted: true });
    await app.grant({ configmaps: ['*'], secrets: ['*'] });
    await app.sync([anchor, inWave(-1, settings), secret('login', {})]);
    const inventory = await app.inventory();
    const save = inventory.save.bind(inventory);
    inventory.save = (...claim) => save(...claim).then(() => app.grant({ configmaps: ['*'], secrets: ['list'] }));
    const { failure, results } = await app.attempt([anchor], { context: { inventory } });
    expect(failure?.reason).toBe('DeleteFailed');
    expect(results).toEqual({ 'ConfigMap/anchor': 'unchanged', 'Secret/login': 'failed' });
    expect((await app.inventory()).record?.kinds).toContain('Secret');
  });

  it('follows an object to another namespace', async () => {
    const [app, elsewhere] = await Promise.all([newApp(), freshNamespace()]);
    await app.sync([within(elsewhere, settings)]);
    await app.sync([settings]);
    expect([await app.has(within(elsewhere, settings)), await app.has(settings)]).toEqual([false, true]);
  });

  it('gets over a kind that the cluster has lost', async () => {
    const app = await newApp();
    const widget = customKind();
    await app.sync([anchor, widget.crd(), widget.object('one')]);
    await app.delete(widget.crd());
    await until(async () => !(await admin.discovery.refresh()).find(parseKind(widget.name)));
    expect((await app.plan([anchor])).removals).toEqual([]);
    expect((await app.sync([anchor, widget.object('one')], DESTROY)).results).toEqual({
      'ConfigMap/anchor': 'deleted',
    });
  });
});

describe.concurrent('keep marks', () => {
  const marked = (key: string, value: string) => annotated(settings, { [key]: value });

  it.each([
    ["Helm's", marked('helm.sh/resource-policy', 'keep'), 'kept', 'kept'],
    ["kpt's on-remove", marked('cli-utils.sigs.k8s.io/on-remove', 'keep'), 'kept', 'kept'],
    ["kpt's detach", marked('client.lifecycle.config.k8s.io/deletion', 'detach'), 'kept', 'kept'],
    ['Prune=false', withOptions('Validate=true, Prune=false', settings), 'kept', 'deleted'],
    ['Delete=false', withOptions('Delete=false', settings), 'deleted', 'kept'],
  ])('%s', async (_, subject, onPrune, onDestroy) => {
    const app = await newApp();
    await app.sync([anchor, subject]);
    expect((await app.sync([anchor])).results['ConfigMap/settings']).toBe(onPrune);
    expect(await app.has(subject)).toBe(onPrune === 'kept');
    await app.sync([anchor, subject]);
    expect((await app.destroy()).results['ConfigMap/settings']).toBe(onDestroy);
    expect(await app.has(subject)).toBe(onDestroy === 'kept');
  });

  it("of the whole app yield to an object's own", async () => {
    const app = await newApp();
    await app.sync([anchor, settings, withOptions('Prune=true', configMap('other'))]);
    const { results } = await app.sync([anchor], { options: ['Prune=false'] });
    expect(results).toMatchObject({ 'ConfigMap/settings': 'kept', 'ConfigMap/other': 'deleted' });
  });

  it('free the object for another app once its own is destroyed', async () => {
    const app = await newApp();
    await app.sync([withOptions('Delete=false', configMap('settings', { key: 'value', old: '1' }))]);
    await app.destroy();
    const heir = await newApp({ name: 'blog', namespace: app.namespace });
    expect((await heir.sync([settings])).results).toEqual({ 'ConfigMap/settings': 'adopted' });
    expect((await app.read(settings)).data).toEqual({ key: 'value' });
  });
});

describe.concurrent('an owner that the garbage collector would follow', () => {
  it('stays while Git wants its dependent, even one still to be adopted', async () => {
    const app = await newApp();
    const login = secret('login', { password: 'correct horse' });
    await app.sync([anchor, settings]);
    await app.create(dependentOf(await app.read(settings), login));
    expect(await verdictOn(app, settings, [anchor, login])).toBe('StillInUse');
  });

  it('stays for a kept dependent, wherever the destroy is cut', async () => {
    let writesLeft = Infinity;
    const beforeWrite = () => {
      if (writesLeft-- <= 0) throw new Error('Cut.');
    };
    const app = await newApp({ beforeWrite, maxInFlight: 1 });
    const kept = withOptions('Delete=false', configMap('a-dependent'));
    await app.sync([settings, kept]);
    await app.patch(kept, { metadata: dependentOf(await app.read(settings), kept).metadata });
    writesLeft = 1;
    expect((await app.attempt([], DESTROY)).failure?.message).toBe('Cut.');
    writesLeft = Infinity;
    await app.destroy();
    expect(await app.has(settings)).toBe(true);
  });
});

describe.concurrent('a CRD', () => {
  it('is deleted only when asked, after its objects, and never while it has others', async () => {
    const [app, elsewhere] = await Promise.all([newApp(), freshNamespace()]);
    const widget = customKind();
    const [crd, ours, foreign] = [widget.crd(), widget.object('ours'), within(elsewhere, widget.object('foreign'))];
    const asked = { pruneCrds: true };
    await app.sync([anchor, crd, ours]);
    expect(await verdictOn(app, crd, [anchor])).toBe('CrdKept');
    expect(await verdictOn(app, crd, [], DESTROY)).toBe('CrdKept');
    expect(await verdictOn(app, crd, [anchor], { options: ['Prune=true'] })).toBe('CrdKept');
    expect(await verdictOn(app, crd, [anchor, ours], asked)).toBe('StillInUse');

    await app.sync([anchor, crd, withOptions('Prune=false', ours)]);
    expect(await verdictOn(app, crd, [anchor], asked)).toBe('StillInUse');

    await app.sync([anchor, withOptions('Prune=true', crd), ours]);
    await app.create(foreign);
    expect(await verdictOn(app, crd, [anchor])).toBe('StillInUse');
    expect(await verdictOn(app, crd, [], { ...DESTROY, ...asked })).toBe('StillInUse');

    await app.delete(foreign);
    const { outcomes } = await app.sync([anchor]);
    expect(outcomes.slice(1)).toMatchObject([
      { kind: 'Widget', result: 'deleted' },
      { kind: 'CustomResourceDefinition', result: 'deleted' },
    ]);
    expect(await app.read(crd)).toBeUndefined();
  });
});

describe.concurrent('a Namespace', () => {
  it('stays while it holds anything wanted, kept or foreign', async () => {
    const [app, neighbour] = await Promise.all([newApp(), newApp({ name: 'blog' })]);
    const name = unique('team');
    const [team, inside] = [namespace(name), within(name, settings)];
    const whyKept = async (...plan: Parameters<TestApp['plan']>) =>
      (await app.plan(...plan)).removals.find(({ live }) => live.kind === 'Namespace')?.keep?.message;
    const also = (what: string) => `Deleting it would also delete ${what}.`;

    await app.sync([anchor, team, withOptions('Prune=false', inside)]);
    expect(await whyKept([anchor])).toBe(also(`ConfigMap ${name}/settings`));
    await app.sync([anchor, team, inside]);
    expect(await whyKept([anchor, within(name, configMap('new'))])).toBe(also(`ConfigMap ${name}/new`));

    await neighbour.sync([within(name, serviceAccount('theirs'))]);
    expect(await whyKept([anchor])).toBe(also(`ServiceAccount ${name}/theirs`));
    await neighbour.destroy();

    const keptDependent = annotated(within(name, secret('made', {})), { 'helm.sh/resource-policy': 'keep' });
    await app.create(dependentOf(await app.read(inside), keptDependent));
    expect(await whyKept([anchor])).toBe(also(`Secret ${name}/made`));
    await app.delete(keptDependent);

    const byHand = within(name, object('v1', 'Endpoints', 'database'));
    await app.create(byHand);
    expect(await whyKept([], DESTROY)).toBe(also(`Endpoints ${name}/database`));
    expect((await app.sync([anchor])).results[`Namespace/${name}`]).toBe('kept');
    expect([await app.has(team), await app.has(byHand), await app.has(inside)]).toEqual([true, true, false]);
  });

  it("goes when it holds only the app's objects, their dependents and Kubernetes' defaults", async () => {
    const app = await newApp();
    const name = unique('team');
    const objects = [deployment('web', { spec: { replicas: 1 } }), service('web')].map((each) => within(name, each));
    await app.sync([anchor, namespace(name), ...objects]);
    expect((await app.sync([anchor], { wait: false })).results[`Namespace/${name}`]).toBe('deleted');
    expect(await app.has(namespace(name))).toBe(false);
  });

  it('stays when the app may not see all that it holds', async () => {
    const app = await newApp({ restricted: true });
    const verbs = ['get', 'list', 'create', 'update', 'patch', 'delete'];
    const own = namespace(app.namespace);
    await app.grant({ configmaps: verbs, namespaces: verbs });
    const members = async () => [];
    await app.sync([own], { context: { members } });
    const live = await app.read(own);
    const context = { members: async ({ kind }: { kind: string }) => (kind === 'Namespace' ? [live] : []) };
    expect(await verdictOn(app, own, [], { ...DESTROY, context })).toBe('ContentsUnknown');
  });

  it('stays on a prune, and goes last on a destroy, when it holds the inventory', async () => {
    const name = unique('home');
    const app = await newApp({ namespace: name });
    const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', name);
    const created = await app.sync([namespace(name), settings, role]);
    expect(Object.values(created.results)).toEqual(['created', 'created', 'created']);
    expect((await app.sync([role])).results[`Namespace/${name}`]).toBe('kept');

    const inventory = await app.inventory();
    const { outcomes } = await app.destroy({ context: { inventory } });
    expect(outcomes).toMatchObject([
      { kind: 'ClusterRole', result: 'deleted' },
      { kind: 'Namespace', result: 'deleted' },
    ]);
    await inventory.remove();
    expect(await app.read(namespace(name))).toBeUndefined();
  });

  it('is made again, with all that it held, when the app wants it while it is being deleted', async () => {
    const app = await newApp();
    const name = unique('team');
    const objects = [namespace(name), within(name, settings)];
    await app.sync(objects);
    await app.delete(namespace(name));
    expect(Object.values((await app.sync(objects)).results)).toEqual(['recreated', 'created']);
    expect(await app.has(within(name, settings))).toBe(true);
  });

  it("is not the app's when it was only created for it", async () => {
    const app = await newApp({ namespace: unique('made') });
    expect((await app.attempt([settings])).failure?.reason).toBe('NamespaceMissing');
    await app.sync([settings], { options: ['CreateNamespace=true'] });
    expect((await app.destroy()).results).toEqual({ 'ConfigMap/settings': 'deleted' });
  });
});
