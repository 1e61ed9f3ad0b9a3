import { expect, it, vi } from 'vitest';
import { CRDS } from '../../src/kube/resource.ts';
import { admin } from '../support/cluster.ts';
import { startDavit } from '../support/davit.ts';
import { asHook, configMap, customKind, inWave, job, withOptions } from '../sync/objects.ts';
import { expectProblem } from './files.ts';
import { appliedWorkspace, workspace } from './workspace.ts';

it('refuses an unknown kind before any write, and waits for it with SkipDryRunOnMissingResource=true', async () => {
  const kind = customKind();
  const others = [asHook('PreSync', configMap('hook')), configMap('beside'), inWave(1, configMap('later'))];
  const app = await workspace([kind.object('one'), ...others]);
  expectProblem(await app.run('apply', 'shop', '--yes'), 'does not serve the kind Widget', 'CustomResourceDefinition');
  expect(await app.configMaps()).toEqual([]);

  await app.want([withOptions('SkipDryRunOnMissingResource=true', kind.object('one')), ...others]);
  const { printed, ended } = startDavit(['apply', 'shop', '--yes', '-n', app.namespace], app.options);
  await vi.waitFor(() => expect(printed.stderr).toMatch(/waiting +Widget .*one +Waiting for its kind/), 60_000);
  expect(await app.configMaps()).toEqual(['beside', 'davit-shop', 'hook']);
  await admin.create(CRDS, kind.crd());
  const { exitCode, stdout, stderr } = await ended;
  expect(stdout).toMatch(/one\n +The apply will wait until[^]*applied and healthy: 3 created, 1 hook run/);
  expect(stderr.match(/PreSync hook/g)).toHaveLength(1);
  expect(exitCode).toBe(0);
});

it('names the kind when the time runs out', async () => {
  const app = await workspace([customKind().object('one')]);
  const flags = ['--yes', '--sync-option', 'SkipDryRunOnMissingResource=true', '--timeout', '4s'];
  expectProblem(
    await app.run('apply', 'shop', ...flags),
    'Waiting for the cluster to serve Widget',
    'CustomResourceDefinition',
  );
});

it('shows a paused object in the plan, and leaves it', async () => {
  const app = await appliedWorkspace([configMap('a'), configMap('old')]);
  await app.kubectl('annotate', 'cm/a', 'cm/old', 'davit.dev/pause-until=2999-01-01T00:00:00Z');
  await app.want([configMap('a', { key: 'changed' }), configMap('b')]);
  const { exitCode, stdout } = await app.run('apply', 'shop', '--yes');
  expect(stdout).toMatch(/= paused +ConfigMap \S+\/a\n.*changed.*\n +It is paused until 2999[^]*old\n +It is paused/);
  expect(stdout).toContain('1 created, 1 kept, 1 paused');
  expect(exitCode).toBe(0);
  expectProblem(await app.run('destroy', '--name', 'shop', '--yes'), 'It is paused until 2999', 'To resume sooner');
  expect(await app.configMaps()).toEqual(['a', 'b', 'davit-shop', 'old']);
});

it('runs a failed hook again with --run-hooks', async () => {
  const check = (annotations?: Record<string, string>) => asHook('PostSync', job('check', { annotations }));
  const app = await workspace([configMap('a'), check({ 'sandbox.davit.dev/outcome': 'crash' })]);
  expectProblem(await app.run('apply', 'shop', '--yes'), 'check is Degraded', 'Mend it');
  await app.want([configMap('a'), check()]);
  expect((await app.run('apply', 'shop', '--yes')).stderr).toMatch(/failed in an earlier apply[^]*--run-hooks/);
  const { stdout, stderr } = await app.run('apply', 'shop', '--yes', '--run-hooks');
  expect(stdout).toContain('1 unchanged, 1 hook run');
  expect(stderr).not.toContain('Warning');
});

it('runs delete hooks when destroy is given the source', async () => {
  const app = await appliedWorkspace([
    configMap('a'),
    asHook('PreDelete', job('drain')),
    asHook('PostDelete', configMap('bye')),
  ]);
  const { exitCode, stderr } = await app.run('destroy', '--name', 'shop', 'shop', '--yes');
  expect(stderr).toMatch(/drain +PreDelete hook[^]*deleted +ConfigMap \S+\/a\n.*bye +PostDelete hook/);
  expect(stderr).not.toContain('Warning');
  expect(exitCode).toBe(0);
  expect([await app.configMaps(), await app.kubectl('get', 'jobs', '-o', 'name')]).toEqual([[], '']);
});
