import { describe, expect, it } from 'vitest';
import { Problem } from '../../src/model/problem.ts';
import type { Pending, Progress } from '../../src/sync/execute/run.ts';
import { newApp, pathsOf, until } from './app.ts';
import {
  configMap,
  customKind,
  deployment,
  inWave,
  job,
  namespace,
  service,
  unique,
  withOptions,
  within,
} from './objects.ts';

const settings = configMap('settings');
const running = (annotations: Record<string, string>) => deployment('web', { spec: { replicas: 1 }, annotations });
const failing = job('migrate', { annotations: { 'sandbox.davit.dev/outcome': 'fail' } });

describe.concurrent('waves', () => {
  it('wait for the health of the one before, by a watch', async () => {
    const app = await newApp();
    const audit = await app.audit();
    const waves: number[] = [];
    let readyAtSecondWave: unknown;
    const web = running({ 'sandbox.davit.dev/delay': '1s' });
    const onProgress = (progress: Progress) => {
      if (progress.type !== 'wave') return;
      if (waves.push(progress.wave) === 2) readyAtSecondWave = app.read(web).then(({ status }) => status.readyReplicas);
    };
    await app.sync([inWave(10, configMap('last')), inWave(2, settings), inWave(-1, web)], { onProgress });
    expect(waves).toEqual([-1, 2, 10]);
    expect(await readyAtSecondWave).toBe(1);

    const asked = (await audit.requests()).filter(({ resource }) => resource === 'deployments');
    const afterWrite = asked.slice(asked.findLastIndex(({ verb }) => verb === 'patch') + 1);
    expect(afterWrite.map(({ verb }) => verb)).toEqual(['list', 'watch']);
  });

  it('stop at a Degraded object, and prune nothing', async () => {
    const app = await newApp();
    await app.sync([configMap('old')]);
    const { failure, results } = await app.attempt([failing, inWave(1, settings)]);
    expect(failure).toMatchObject({ reason: 'Degraded', message: expect.stringMatching(/Job .*migrate-\w+ .*1/) });
    expect(results).toEqual({ 'Job/migrate': 'created' });
    expect(await app.has(configMap('old'))).toBe(true);

    // Having been applied does not get it past the gate the next time.
    expect((await app.attempt([failing, inWave(1, settings)])).failure?.reason).toBe('Degraded');
    expect(await app.has(settings)).toBe(false);
  });

  it('say, when stopped, which pod they were waiting for', async () => {
    const app = await newApp();
    const stop = new AbortController();
    const web = running({ 'sandbox.davit.dev/outcome': 'image-pull-error' });
    let pending: Pending[] = [];
    const onProgress = (progress: Progress) => progress.type === 'waiting' && (pending = progress.pending);
    const syncing = app.attempt([web], { onProgress, context: { signal: stop.signal } });
    await until(() => pending[0]?.health.message.includes('cannot pull'));
    stop.abort(new Problem({ reason: 'Timeout', message: 'Time is up.' }));
    expect((await syncing).failure).toMatchObject({
      reason: 'Timeout',
      message: expect.stringMatching(
        /^Time is up\. Still waiting for Deployment .*\/web \(0 of 1 ready: web-.* cannot pull/,
      ),
    });
    expect(pending).toEqual([]);
  });

  it('do not wait for the last one unless asked, or unless the prune is to come last', async () => {
    const app = await newApp();
    const [early, late] = [configMap('early'), withOptions('PruneLast=true', configMap('late'))];
    await app.sync([early, late]);
    expect((await app.sync([failing, late], { wait: false })).results['ConfigMap/early']).toBe('deleted');
    expect((await app.attempt([failing], { wait: false })).failure?.reason).toBe('Degraded');
    expect(await app.has(late)).toBe(true);
  });

  it('do not wait for what is paused on purpose', async () => {
    const app = await newApp();
    const { results } = await app.sync([job('later', { spec: { suspend: true } }), inWave(1, settings)]);
    expect(results['ConfigMap/settings']).toBe('created');
  });
});

describe.concurrent('a Namespace or a CRD', () => {
  it('goes before its first user, whatever its own wave, in one run', async () => {
    const app = await newApp();
    const [name, widget] = [unique('team'), customKind()];
    const objects = [
      within(name, widget.object('one')),
      inWave(5, widget.crd()),
      inWave(5, namespace(name)),
      service('web'),
    ];
    const { outcomes } = await app.sync(objects);
    expect(outcomes.map(({ kind }) => kind)).toEqual(['Namespace', 'CustomResourceDefinition', 'Service', 'Widget']);
  });

  it('may bring a new field or a new version together with an object that uses it', async () => {
    const app = await newApp();
    const widget = customKind();
    const fields = { size: { type: 'integer' }, colour: { type: 'string' } };
    await app.sync([widget.crd(), widget.object('one')]);

    const red = await app.sync([widget.crd({ v1: fields }), widget.object('one', { colour: 'red' })]);
    expect(pathsOf(red.plan)).toEqual(expect.arrayContaining(['spec.colour', 'spec.size']));
    expect((await app.read(widget.object('one'))).spec).toEqual({ colour: 'red' });

    const objects = [
      widget.crd({ v1: fields, v2: fields }),
      widget.object('one', { size: 2 }, 'v2'),
      widget.object('two'),
    ];
    expect((await app.sync(objects)).results).toMatchObject({ 'Widget/one': 'updated', 'Widget/two': 'created' });
    expect((await app.read(widget.object('one'))).spec).toEqual({ size: 2 });
    expect(pathsOf(await app.plan(objects))).toEqual([]);
  });

  it('does not get an object past a schema that still refuses it', async () => {
    const app = await newApp();
    const widget = customKind();
    const { failure, results } = await app.attempt([widget.crd(), widget.object('one', { sise: 1 }), settings]);
    expect(failure).toMatchObject({ reason: 'UnknownField', message: expect.stringContaining('spec.sise') });
    expect(results).not.toHaveProperty(['ConfigMap/settings']);
  });
});
