import { expect, it } from 'vitest';
import { kubectl } from '../support/cluster.ts';
import { davit } from '../support/davit.ts';
import { configMap, expectProblem } from './files.ts';
import { appliedWorkspace, workspace } from './workspace.ts';

const withOption = (name: string, option: string) => configMap(name, {}, { 'argocd.argoproj.io/sync-options': option });

it("deletes what the app owns and its inventory, and leaves what is kept or is not the app's", async () => {
  const app = await appliedWorkspace([configMap('a'), withOption('kept', 'Delete=false')]);
  await app.kubectl('create', 'configmap', 'foreign');
  expectProblem(await app.run('destroy', '--name', 'shop'), 'no terminal', '--yes');
  expect(await app.configMaps()).toEqual(['a', 'davit-shop', 'foreign', 'kept']);

  const { exitCode, stdout } = await app.run('destroy', '--name', 'shop', '--yes');
  expect(stdout).toMatch(/kept\n {4}It is marked "Delete=false"[^]*shop is destroyed: 1 deleted, 1 kept/);
  expect(exitCode).toBe(0);
  expect(await app.configMaps()).toEqual(['foreign', 'kept']);
});

it('says where it looked for an unknown app, and which apps are there', async () => {
  const app = await appliedWorkspace([configMap('a')]);
  const name = app.namespace;
  await app.write({ 'other.yaml': [configMap('b')] });
  await app.run('apply', 'other.yaml', '--name', name, '--yes');
  const where = `no app "shp" in namespace ${app.namespace} on davit-sandbox. The apps there: ${name}, shop.`;
  expectProblem(await app.run('destroy', '--name', 'shp', '--yes'), where, '--name');
  expectProblem(await davit(['destroy', '--name', name], app.options), 'in namespace default', `-n ${app.namespace}`);
});

it('deletes nothing until a hold is approved', async () => {
  const app = await appliedWorkspace([configMap('a'), withOption('b', 'Delete=confirm')]);
  expectProblem(await app.run('destroy', '--name', 'shop', '--yes'), 'Delete=confirm', '--allow-mass-delete');
  expect(await app.configMaps()).toEqual(['a', 'b', 'davit-shop']);
  await app.run('destroy', '--name', 'shop', '--yes', '--allow-mass-delete');
  expect(await app.configMaps()).toEqual([]);
});

it('keeps the inventory after a failure, but not for what is terminating under --no-wait', async () => {
  const app = await appliedWorkspace([
    { ...configMap('a'), metadata: { name: 'a', finalizers: ['example.com/hold'] } },
  ]);
  expectProblem(await app.run('destroy', '--name', 'shop', '--yes', '--timeout', '1s'), 'Timed out', '--timeout');
  expect(await app.configMaps()).toEqual(['a', 'davit-shop']);
  expect(await app.run('destroy', '--name', 'shop', '--yes', '--no-wait')).toMatchObject({ exitCode: 0 });
  expect(await app.configMaps()).toEqual(['a']);
});

it('deletes the namespace that holds its own inventory, with no warning about the kinds that it read', async () => {
  const app = await workspace();
  const name = `${app.namespace}-own`;
  await app.want([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, configMap('a')]);
  await davit(['apply', 'shop', '-y', '-n', name], app.options);
  const { stdout } = await davit(
    ['destroy', '--name', 'shop', '-y', '-n', name, '--no-wait', '-o', 'json'],
    app.options,
  );
  expect(JSON.parse(stdout)).toMatchObject({
    results: [
      { result: 'deleted', name: 'a' },
      { result: 'deleted', name },
    ],
    warnings: [],
    errors: [],
  });
  await expect
    .poll(() => kubectl('get', 'namespace', name, '-o', 'jsonpath={.status.phase}', '--ignore-not-found'))
    .not.toBe('Active');
});
