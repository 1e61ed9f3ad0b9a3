import { describe, expect, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { Verified } from '../../src/sync/plan/verified.ts';
import { blockersOf } from '../../src/sync/plan/waves.ts';
import { actionsOf, newApp, resourceOf, type TestApp, until } from './app.ts';
import {
  asHook,
  configMap,
  customKind,
  deployment,
  job,
  secret,
  unique,
  withMetadata,
  withOptions,
  within,
} from './objects.ts';

const uidOf = async (app: TestApp, object: KubeObject): Promise<string> => (await app.read(object)).metadata.uid;
const settings = (key: string) => configMap('settings', { key });

describe.concurrent('Replace=true', () => {
  it.for([
    ['the object', (key: string) => withOptions('Replace=true', settings(key)), []],
    ['the app', settings, ['Replace=true']],
  ] as const)(
    "on %s drops other controllers' fields with the next change, and only then",
    async ([, version, options]) => {
      const app = await newApp();
      await app.sync([version('one')], { options });
      const { metadata } = await app.patch(settings(''), {
        data: { extra: '1' },
        metadata: { finalizers: ['example.com/hold'] },
      });
      expect((await app.sync([version('one')], { options })).results).toEqual({ 'ConfigMap/settings': 'unchanged' });

      await app.sync([version('two')], { options });
      const live = await app.read(settings(''));
      expect(live.data).toEqual({ key: 'two' });
      expect(live.metadata).toMatchObject({ uid: metadata.uid, finalizers: ['example.com/hold'] });
    },
  );

  it('with Force=true recreates a changed object, and leaves an unchanged or a kept one', async () => {
    const app = await newApp();
    const version = (key: string) => [
      withOptions('Replace=true,Force=true', settings(key)),
      withOptions('Replace=true,Force=true', configMap('steady')),
      withOptions('Replace=true,Force=true,Delete=false', configMap('kept', { key })),
    ];
    await app.sync(version('one'));
    const before = await uidOf(app, settings(''));
    expect((await app.sync(version('two'))).results).toEqual({
      'ConfigMap/settings': 'recreated',
      'ConfigMap/steady': 'unchanged',
      'ConfigMap/kept': 'updated',
    });
    expect(await uidOf(app, settings(''))).not.toBe(before);
  });

  it('with Force=true runs a finished Job again, once in each whole sync', async () => {
    const app = await newApp();
    const migrate = withOptions('Replace=true,Force=true', job('migrate'));
    const resultOf = async (more: object) => (await app.sync([migrate], more)).results['Job/migrate'];
    expect(await resultOf({ operationId: 'a' })).toBe('created');
    expect(await resultOf({ operationId: 'a' })).toBe('unchanged');
    expect(await resultOf({ hooks: false })).toBe('unchanged');
    expect(await resultOf({ options: ['ApplyOutOfSyncOnly=true'] })).toBe('unchanged');
    const before = await uidOf(app, migrate);
    expect(await resultOf({ operationId: 'b' })).toBe('recreated');
    expect(await uidOf(app, migrate)).not.toBe(before);
    expect(actionsOf(await app.plan([migrate]))).toEqual({ 'Job/migrate': 'unchanged' });
  });

  it('with Force=true leaves a Job that is still running', async () => {
    const app = await newApp();
    const slow = withOptions(
      'Replace=true,Force=true',
      job('slow', { annotations: { 'sandbox.davit.dev/delay': '1h' } }),
    );
    await app.sync([slow], { wait: false });
    expect((await app.sync([slow], { wait: false })).results['Job/slow']).toBe('unchanged');
  });

  it('is read from the live object too, as Force=true is', async () => {
    const app = await newApp();
    await app.sync([settings('one')]);
    await app.kubectl('annotate', 'cm/settings', 'argocd.argoproj.io/sync-options=Replace=true,Force=true');
    expect(actionsOf(await app.plan([settings('two')]))).toEqual({ 'ConfigMap/settings': 'recreate' });
  });
});

describe.concurrent('Validate=false', () => {
  const sloppy = (image: string) =>
    deployment('web', { container: { image, 'no.such': 1, tpyo: 2 }, spec: { replica: 3 } });

  it('drops unknown fields of objects and hooks, and sees no drift in them', async () => {
    const app = await newApp();
    expect(actionsOf(await app.plan([sloppy('shop:1')]))).toEqual({ 'Deployment/web': 'UnknownField' });
    const lenient = { options: ['Validate=false'], context: { verified: new Verified() } };
    await app.sync([sloppy('shop:1'), asHook('PreSync', { ...configMap('hook'), colour: 'red' })], lenient);
    expect((await app.sync([sloppy('shop:2')], lenient)).results).toEqual({ 'Deployment/web': 'updated' });
    expect(actionsOf(await app.plan([sloppy('shop:2')], lenient))).toEqual({ 'Deployment/web': 'unchanged' });
    const audit = await app.audit();
    await app.plan([sloppy('shop:2')], lenient);
    expect(await audit.dryRuns()).toEqual([]);
  });

  it('keeps a field that the CRD of the same sync brings, and still refuses an invalid value', async () => {
    const app = await newApp();
    const kind = customKind();
    const widget = (spec: object) => withOptions('Validate=false', kind.object('one', spec));
    const size = { type: 'integer' };
    await app.sync([kind.crd(), widget({ size: 1, depth: 2 })]);
    expect((await app.read(widget({}))).spec).toEqual({ size: 1 });
    const crd = kind.crd({ v1: { size, depth: size } });
    await app.sync([crd, widget({ size: 1, depth: 2 })]);
    expect((await app.read(widget({}))).spec).toEqual({ size: 1, depth: 2 });
    expect(actionsOf(await app.plan([crd, widget({ size: 'big', other: 1 })]))['Widget/one']).toBe('InvalidObject');
  });
});

describe.concurrent('the other options', () => {
  it('take what Davit always does without a warning, and warn of the rest', async () => {
    const app = await newApp();
    const always = 'ServerSideApply=false,ServerSideApply=true,ApplyOutOfSyncOnly=true,FailOnSharedResource=true';
    const { plan } = await app.sync([
      withOptions(always, settings('one')),
      withOptions('CreateNamespace=true,Replace=yes', configMap('odd')),
    ]);
    expect(plan.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining('odd: The sync option Replace=yes is not supported'),
      expect.stringContaining('odd: The sync option CreateNamespace=true is for a whole app'),
    ]);
    const rival = await newApp({ name: 'rival', namespace: app.namespace });
    const refused = await rival.attempt([settings('two')], { options: ['FailOnSharedResource=true'] });
    expect(refused.failure?.reason).toBe('OwnedByAnother');
  });

  it("leave client-side apply's fields alone with ClientSideApplyMigration=false", async () => {
    const app = await newApp();
    await app.create(configMap('settings', { key: 'one', old: '1' }), 'kubectl-client-side-apply');
    await app.sync([settings('two')], { options: ['ClientSideApplyMigration=false'] });
    expect((await app.read(settings(''))).data).toEqual({ key: 'two', old: '1' });
    await app.sync([settings('two')]);
    expect((await app.read(settings(''))).data).toEqual({ key: 'two' });
  });

  it('wait for dependents with PrunePropagationPolicy=foreground', async () => {
    const app = await newApp();
    await app.sync([settings('one'), configMap('owner')]);
    const owner = { apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: await uidOf(app, configMap('owner')) };
    const ownerReferences = [{ ...owner, blockOwnerDeletion: true }];
    await app.create(withMetadata(configMap('dependent'), { ownerReferences, finalizers: ['example.com/hold'] }));
    await app.sync([settings('one')], { options: ['PrunePropagationPolicy=foreground'], wait: false });
    await until(async () => !(await app.has(configMap('dependent'))));
    expect((await app.read(configMap('owner'))).metadata.finalizers).toEqual(['foregroundDeletion']);
  });
});

describe.concurrent('a plan', () => {
  it('is blocked by a missing namespace behind a hook, unless the hook may be what makes it', async () => {
    const app = await newApp();
    const missing = unique('missing');
    const reasons = async (hook: KubeObject) =>
      blockersOf(await app.plan([asHook('PreSync', hook), within(missing, settings('one'))])).map(
        ({ reason }) => reason,
      );
    expect(await reasons(within(missing, job('first')))).toEqual(['NamespaceMissing']);
    expect(await reasons(job('first'))).toEqual([]);
  });

  it("hides a Secret's values under a misspelt key", async () => {
    const app = await newApp();
    const login = secret('login', {});
    await app.sync([login]);
    const misspelt = { ...login, stringdata: { password: 'correct-horse' } };
    const plan = await app.plan([misspelt, configMap('copy', { key: 'correct-horse' })]);
    const shown = plan.changes.map(({ body, differences, check }) => [plan.redactor.object(body), differences, check]);
    expect(JSON.stringify(shown)).toContain('stringdata');
    expect(JSON.stringify(shown)).not.toContain('correct-horse');
  });
});

describe.concurrent('davit.dev/pause-until on an object', () => {
  const pause = (app: TestApp, name: string) =>
    app.kubectl('annotate', `cm/${name}`, 'davit.dev/pause-until=2999-01-01T00:00:00Z');

  it('holds even when it is set after the plan was drawn up', async () => {
    const app = await newApp();
    await app.sync([settings('one'), configMap('old')]);
    const meanwhile = () => Promise.all([pause(app, 'settings'), pause(app, 'old')]);
    const { results } = await app.sync([settings('two'), configMap('new')], { meanwhile });
    expect(results).toEqual({ 'ConfigMap/settings': 'paused', 'ConfigMap/old': 'kept', 'ConfigMap/new': 'created' });
    expect((await app.read(settings(''))).data.key).toBe('one');
  });

  it("holds back the app's deletion", async () => {
    const app = await newApp();
    await app.sync([settings('one'), configMap('other')]);
    await pause(app, 'settings');
    await expect(app.destroy()).rejects.toThrow(/settings: It is paused until 2999/);
    expect(await app.has(configMap('other'))).toBe(true);
  });
});

describe.concurrent('a kind that is not served', () => {
  it('is never waited for if it is built in, or served at another version or in another case', async () => {
    const app = await newApp();
    const kind = customKind();
    await app.sync([kind.crd()]);
    await resourceOf(kind.object('one'));
    for (const wrong of [
      kind.object('one', {}, 'v2'),
      { ...kind.object('one'), kind: 'widget' },
      { ...deployment('web'), kind: 'Deploymnet' },
      { ...configMap('web'), apiVersion: 'networking.k8s.io/v1', kind: 'Ingres' },
    ])
      await expect(app.plan([wrong], { awaitKinds: true })).rejects.toMatchObject({ reason: 'UnknownKind' });
    const route = { ...configMap('web'), apiVersion: 'absent.networking.k8s.io/v1', kind: 'Route' };
    expect((await app.plan([route], { awaitKinds: true })).awaited).toHaveLength(1);
  });
});
