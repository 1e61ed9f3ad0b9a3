import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { expect, inject, it } from 'vitest';
import { signIn } from '../../src/sandbox/credentials.ts';
import { chart, configMap, expectProblem, type Files } from './files.ts';
import { appliedWorkspace } from './workspace.ts';

const good = configMap('good');
const laughs = [
  'a0: &a0 [x, x]',
  ...Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`),
];

it.each<[string, Files, string | RegExp, string]>([
  ['broken YAML', { 'bad/a.yaml': [good], 'bad/b.yaml': 'kind: [\n' }, /bad\/b\.yaml:\d: Invalid YAML/, 'Close it'],
  ['an unknown field', { 'bad/a.yaml': [good, { ...configMap('b'), dta: {} }] }, /a\.yaml:4: .*field dta/, 'spelling'],
  ['an unknown kind', { 'bad/a.yaml': [good, { ...good, kind: 'Confmap' }] }, 'the kind Confmap', 'spelling'],
  ['a duplicate object', { 'bad/a.yaml': [good, good] }, 'also defined at bad/a.yaml:2', 'rename'],
  ['a failing chart', chart('bad', '{{ required "tag is needed" .Values.tag }}'), 'tag is needed', 'Set the value'],
  ['a missing path', {}, 'bad does not exist', 'Correct the path'],
  ['aliases past the limit', { 'bad/a.yaml': laughs.join('\n') }, /aliases/i, 'alias'],
])('refuses %s, and writes and prunes nothing', async (_, files, cause, fix) => {
  const app = await appliedWorkspace([configMap('a')]);
  await app.write(files);
  const audit = await app.audit();
  const [applied, compared] = await Promise.all([
    app.run('apply', 'bad', '--name', 'shop', '--yes', '-o', 'json'),
    app.run('diff', 'bad', '--name', 'shop'),
  ]);
  expectProblem(applied, cause, fix);
  expectProblem(compared, cause, fix);
  expect(applied.stdout).toBe('');
  expect(await audit.writes()).toEqual([]);
});

it('explains a cluster that it cannot find or reach', async () => {
  const app = await appliedWorkspace([configMap('a')]);
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const closed = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  server.close();
  const kubeconfig = await readFile(app.options.env.KUBECONFIG, 'utf8');
  await app.write({ closed: kubeconfig.replace(/127\.0\.0\.1:\d+/, closed) });

  expectProblem(await app.run('apply', 'shop', '--yes', '--kubeconfig', 'closed'), closed, 'running');
  expectProblem(await app.run('diff', 'shop', '--context', 'prod'), 'no context "prod"', 'davit-sandbox');
});

it('explains a missing right before it changes anything', async () => {
  const app = await appliedWorkspace([configMap('a')]);
  await app.want([configMap('b')]);
  const user = `limited-${app.namespace}`;
  const kubeconfig = await signIn(inject('sandbox'), { name: user });
  const apply = () => app.run('apply', 'shop', '--yes', '--kubeconfig', kubeconfig);
  expectProblem(await apply(), 'cannot get resource "configmaps"', 'administrator');

  await app.kubectl(
    'create',
    'role',
    'no-delete',
    '--resource=configmaps',
    '--verb=get,list,watch,create,update,patch',
  );
  await app.kubectl('create', 'rolebinding', 'no-delete', '--role=no-delete', `--user=${user}`);
  await expect.poll(() => app.kubectl('auth', 'can-i', 'patch', 'configmaps', `--as=${user}`)).toBe('yes');
  expectProblem(await apply(), 'cannot delete resource "configmaps"', 'administrator');
  expect(await app.configMaps()).toEqual(['a', 'davit-shop']);
});
