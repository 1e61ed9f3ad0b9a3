import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from 'vitest';
import { createApp, eventually, FINALIZER, serve, type Serving, yaml } from '../support/controller.ts';
import { asHook, configMap, configMaps, job, service, withOptions } from '../sync/objects.ts';
import { jsonPath, names, now } from './fixtures.ts';

let controller: Serving;
beforeAll(async () => void (controller = await serve()));

type App = Awaited<ReturnType<typeof createApp>>;
const approve = (app: App, at: string) =>
  app.patch({ metadata: { annotations: { 'argocd.argoproj.io/deletion-approved': at } } });
const expectGone = (app: App) => eventually(async () => expect(await app.read()).toBeUndefined());
const MANY = { 'keep.yaml': yaml(configMap('keep')), 'many.yaml': yaml(...configMaps('many', 12)) };

describe.concurrent('mass deletion', () => {
  it('waits for an approval, which covers one held set, once', async () => {
    const app = await createApp(controller, { files: MANY });
    await app.expectLive();
    await app.repository.commit({ 'many.yaml': null, 'keep.yaml': yaml(configMap('keep', { key: 'next' })) });
    await app.expectCondition('DeletionHeldWarning', /delete 12 of the app's 13 objects.*deletion-approved/);
    await eventually(async () => expect(await jsonPath(app, 'cm/keep', '.data.key')).toBe('next'));
    expect(await names(app, 'configmaps')).toHaveLength(13);

    await approve(app, now());
    await app.expectLive();
    expect(await names(app, 'configmaps')).toEqual(['keep']);

    await app.repository.commit(MANY);
    await app.expectLive();
    const revision = await app.repository.commit({ 'many.yaml': null });
    await app.expectStatus({ sync: { revision }, conditions: [{ type: 'DeletionHeldWarning' }] });
    expect(await names(app, 'configmaps')).toHaveLength(13);
  });

  it('takes no approval from a future date, even once that date has come', async () => {
    const app = await createApp(controller, { files: MANY });
    await app.expectLive();
    await app.repository.commit({ 'many.yaml': null });
    await app.expectCondition('DeletionHeldWarning', /12 of/);
    const soon = now(15_000);
    await approve(app, soon);
    await eventually(async () =>
      expect((await app.read()).metadata.annotations['davit.dev/inventory']).toContain(soon),
    );
    await sleep(Date.parse(soon) - Date.now());
    const revision = await app.repository.commit({ 'README.md': 'Wakes the app.' });
    await app.expectStatus({ sync: { revision }, conditions: [{ type: 'DeletionHeldWarning' }] });
    expect(await names(app, 'configmaps')).toHaveLength(13);
  });

  it('empties an app only with allowEmpty', async () => {
    const app = await createApp(controller, { files: { 'a.yaml': yaml(configMap('a')) } });
    await app.expectLive();
    await app.repository.commit({ 'a.yaml': '# Nothing is left.\n' });
    await app.expectCondition('ComparisonError', /allowEmpty/);
    expect(await names(app, 'configmaps')).toEqual(['a']);
    await app.patch({ spec: { syncPolicy: { automated: { allowEmpty: true } } } });
    await app.expectLive();
    expect(await names(app, 'configmaps')).toEqual([]);
  });
});

describe.concurrent('deleting an Application', () => {
  it('with the finalizer deletes its objects, however many, but for those marked to stay', async () => {
    const files = { ...MANY, 'keep.yaml': yaml(withOptions('Delete=false', configMap('keep'))) };
    const app = await createApp(controller, { files, metadata: { finalizers: [FINALIZER] } });
    await app.expectLive();
    await app.repository.remove();
    await app.remove();
    await expectGone(app);
    expect(await names(app, 'configmaps')).toEqual(['keep']);
    expect(await jsonPath(app, 'cm/keep', '.metadata.annotations')).not.toContain('tracking-id');
  });

  it('without the finalizer leaves its objects, and none of its metrics', async () => {
    const app = await createApp(controller, { files: { 'a.yaml': yaml(service('a')) } });
    await app.expectLive();
    const metrics = async () => (await fetch(`${controller.url}/metrics`)).text();
    await eventually(async () => expect(await metrics()).toMatch(new RegExp(`sync_total.*name="${app.name}"`)));
    await app.remove();
    await expectGone(app);
    expect(await names(app, 'services')).toEqual(['a']);
    await eventually(async () => expect(await metrics()).not.toContain(`name="${app.name}"`));
  });

  it('waits for an approval where an object asks for one', async () => {
    const files = { 'a.yaml': yaml(withOptions('Delete=confirm', configMap('a'))) };
    const app = await createApp(controller, { files, metadata: { finalizers: [FINALIZER] } });
    await app.expectLive();
    await app.remove();
    await app.expectCondition('DeletionHeldWarning', /Delete=confirm/);
    expect(await names(app, 'configmaps')).toEqual(['a']);
    await approve(app, now());
    await expectGone(app);
    expect(await names(app, 'configmaps')).toEqual([]);
  });

  it('stops deleting once someone removes the finalizers', async () => {
    const slow = job('drain', { annotations: { 'sandbox.davit.dev/outcome': 'never-ready' } });
    const files = { 'a.yaml': yaml(configMap('a'), asHook('PreDelete', slow)) };
    const app = await createApp(controller, { files, metadata: { finalizers: [FINALIZER] } });
    await app.expectLive();
    await app.remove();
    await app.expectStatus({ health: { message: expect.stringContaining('Waiting for Job') } });
    await app.patch({ metadata: { finalizers: null } });
    await expectGone(app);
    // An app of the same name gets its turn only when the deletion has ended, and the hook never would.
    await (
      await createApp(controller, { namespace: app.namespace, repository: app.repository, spec: { syncPolicy: {} } })
    ).expectLive();
    expect(await names(app, 'configmaps')).toEqual(['a']);
  });

  it('deletes nothing while a PreDelete hook fails, and goes on when the hook is mended', async () => {
    const hook = (annotations?: Record<string, string>) => yaml(asHook('PreDelete', job('drain', { annotations })));
    const files = { 'a.yaml': yaml(configMap('a')), 'hook.yaml': hook({ 'sandbox.davit.dev/outcome': 'fail' }) };
    const app = await createApp(controller, { files, metadata: { finalizers: [FINALIZER] } });
    await app.expectLive();
    await app.remove();
    await app.expectCondition('DeletionError', /Job .*drain/);
    expect(await names(app, 'configmaps')).toEqual(['a']);
    await app.repository.commit({ 'hook.yaml': hook() });
    await expectGone(app);
    expect([await names(app, 'configmaps'), await names(app, 'jobs')]).toEqual([[], []]);
  });
});
