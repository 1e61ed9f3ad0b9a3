// Someone else acts between the plan and its execution.
import { describe, expect, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { TRACKING_ID } from '../../src/sync/ownership.ts';
import { newApp, type TestApp } from './app.ts';
import { configMap, customKind, deployment, namespace, secret, service, unique, within } from './objects.ts';

const anchor = configMap('anchor');
const settings = configMap('settings');
const changed = configMap('settings', { key: 'changed' });
const frozen = (key: string): KubeObject => ({ ...configMap('settings', { key }), immutable: true });

const annotate = (app: TestApp, annotations: object) => app.patch(settings, { metadata: { annotations } });
const reown = (app: TestApp) => annotate(app, { [TRACKING_ID]: `blog:/ConfigMap:${app.namespace}/settings` });
const disown = (app: TestApp) => annotate(app, { [TRACKING_ID]: null });
const keepMark = (app: TestApp) => annotate(app, { 'helm.sh/resource-policy': 'keep' });
const askToConfirm = (app: TestApp) => annotate(app, { 'argocd.argoproj.io/sync-options': 'Prune=confirm' });

async function restoreFromBackup(app: TestApp): Promise<void> {
  const { metadata, ...content } = await app.read(settings);
  await app.delete(settings);
  await app.create({ ...content, metadata: { ...metadata, uid: undefined, resourceVersion: undefined } });
}

describe.concurrent('a write', () => {
  it('does not take over what another app has created meanwhile, of a built-in or a custom kind', async () => {
    const app = await newApp();
    const rival = await newApp({ name: 'blog', namespace: app.namespace });
    const widget = customKind();
    await rival.sync([widget.crd()]);
    for (const contested of [settings, service('web'), deployment('web'), widget.object('one')]) {
      const meanwhile = () => rival.sync([contested], { prune: false });
      const { failure, outcomes } = await app.attempt([contested], { meanwhile });
      expect(failure?.reason).toBe('OwnedByAnother');
      expect(outcomes).toMatchObject([{ result: 'failed' }]);
      expect((await app.read(contested)).metadata.annotations[TRACKING_ID]).toMatch(/^blog:/);
    }
  });

  it('says so when it adopts what was created meanwhile', async () => {
    const app = await newApp();
    const { results } = await app.sync([changed], { meanwhile: () => app.create(settings) });
    expect(results).toEqual({ 'ConfigMap/settings': 'adopted' });
  });

  it('leaves alone an object that has changed hands', async () => {
    const app = await newApp();
    await app.sync([settings]);
    const { failure } = await app.attempt([changed], { meanwhile: () => reown(app) });
    expect(failure?.reason).toBe('OwnedByAnother');
    expect((await app.read(settings)).data).toEqual({ key: 'value' });
  });

  it.each([
    ['edited', (app: TestApp) => app.patch(settings, { data: { extra: 'x' } }, 'kubectl-edit'), 'updated'],
    ['deleted', (app: TestApp) => app.delete(settings), 'created'],
    ['restored', restoreFromBackup, 'updated'],
  ])('goes through when the object was %s', async (_, act, result) => {
    const app = await newApp();
    await app.sync([settings]);
    expect((await app.sync([changed], { meanwhile: () => act(app) })).results['ConfigMap/settings']).toBe(result);
    expect((await app.read(settings)).data).toEqual({ key: 'changed' });
  });
});

describe.concurrent('a delete', () => {
  const interventions = [
    ['re-owned', reown, 'NotOwned'],
    ['disowned', disown, 'NotOwned'],
    ['marked to be kept', keepMark, 'MarkedKeep'],
    ['replaced', restoreFromBackup, 'Replaced'],
  ] as const;

  it.each([...interventions, ['marked for confirmation', askToConfirm, 'ConfirmationAsked'] as const])(
    'to prune spares an object that was %s',
    async (_, act, reason) => {
      const app = await newApp();
      await app.sync([anchor, settings]);
      const { outcomes } = await app.sync([anchor], { meanwhile: () => act(app) });
      expect(outcomes.at(-1)).toMatchObject({ name: 'settings', result: 'kept', why: { reason } });
      expect(await app.has(settings)).toBe(true);
    },
  );

  it.each(interventions)('to recreate spares an object that was %s', async (_, act, reason) => {
    const app = await newApp();
    await app.sync([frozen('one')]);
    const { failure } = await app.attempt([frozen('two')], { recreate: true, meanwhile: () => act(app) });
    expect(failure?.reason).toBe(reason);
    expect((await app.read(settings)).data).toEqual({ key: 'one' });
  });

  it('goes through after a harmless edit', async () => {
    const app = await newApp();
    await app.sync([anchor, settings]);
    await app.sync([anchor], { meanwhile: () => annotate(app, { note: 'hello' }) });
    expect(await app.read(settings)).toBeUndefined();
  });

  it('spares a Namespace that someone has put an object in', async () => {
    const app = await newApp();
    const name = unique('team');
    await app.sync([anchor, namespace(name)]);
    const { plan, results } = await app.sync([anchor], { meanwhile: () => app.create(within(name, settings)) });
    expect(plan.removals).toMatchObject([{ keep: undefined }]);
    expect(results[`Namespace/${name}`]).toBe('kept');
  });
});

describe.concurrent('two runs of one app', () => {
  const login = secret('login', { password: 'correct horse' });

  it('stop the one whose plan is older before it writes', async () => {
    const app = await newApp();
    await app.sync([anchor, settings]);
    const { failure } = await app.attempt([anchor], {
      meanwhile: () => app.sync([anchor, settings, configMap('new')]),
    });
    expect(failure?.reason).toBe('ConcurrentApply');
    expect(await app.has(settings)).toBe(true);
  });

  it('forget no object when one narrows the record that the other is writing under', async () => {
    const app = await newApp();
    await app.sync([anchor]);
    const inventory = await app.inventory();
    const save = inventory.save.bind(inventory);
    inventory.save = async (...claim) => {
      inventory.save = save;
      await save(...claim);
      await app.sync([anchor]);
    };
    expect((await app.attempt([anchor, login], { context: { inventory } })).failure?.reason).toBe('ConcurrentApply');
    expect((await app.sync([anchor])).results['Secret/login']).toBe('deleted');
  });
});
