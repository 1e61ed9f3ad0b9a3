import { expect, it } from 'vitest';
import { parseYaml } from '../../src/model/yaml.ts';
import { kubectl, kubectlWithInput } from '../support/cluster.ts';
import { davit, startDavit } from '../support/davit.ts';
import { chart, configMap, configMaps, deployment, documents, expectProblem, secret } from './files.ts';
import { appliedWorkspace, workspace } from './workspace.ts';

const hook = (name: string, phase = 'PreSync') => configMap(name, {}, { 'argocd.argoproj.io/hook': phase });

it('shows, applies, changes and prunes an app', async () => {
  const app = await workspace([configMap('old'), deployment('web')]);
  const { namespace } = app;
  const audit = await app.audit();
  expect(await app.run('diff', 'shop')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('image: shop:1'),
  });
  expectProblem(await app.run('apply', 'shop'), 'no terminal', '--yes');
  expect(await audit.writes()).toEqual([]);

  const applied = await app.run('apply', 'shop', '--yes');
  expect(applied.stdout).toBe(`App shop in namespace ${namespace} on davit-sandbox

+ create   ConfigMap ${namespace}/old
+ create   Deployment ${namespace}/web

Plan: 2 to create.
shop is applied and healthy: 2 created.
`);
  expect(applied.stderr).toContain(`created    Deployment ${namespace}/web\n`);
  expect(await app.kubectl('get', 'deployment/web', '-o', 'jsonpath={.status.readyReplicas}')).toBe('1');

  await app.want([deployment('web', { image: 'shop:2' })]);
  const heading = { app: 'shop', namespace, context: 'davit-sandbox', warnings: [], errors: [] };
  const web = { group: 'apps', kind: 'Deployment', namespace, name: 'web' };
  const old = { group: '', kind: 'ConfigMap', namespace, name: 'old' };
  const fields = [{ path: 'spec.template.spec.containers[name=main].image', before: 'shop:1', after: 'shop:2' }];
  expect(JSON.parse((await app.run('diff', 'shop', '-o', 'json')).stdout)).toEqual({
    ...heading,
    changes: [
      { action: 'update', ...web, fields },
      { action: 'delete', ...old },
    ],
    unchanged: 0,
  });
  expect(parseYaml((await app.run('apply', 'shop', '--yes', '-o', 'yaml')).stdout, 'stdout')).toEqual({
    ...heading,
    results: [
      { result: 'updated', ...web },
      { result: 'deleted', ...old },
    ],
  });
  expect(await app.run('diff', 'shop')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('No differences'),
  });
});

it('asks nothing, writes nothing and runs no hook when nothing changes', async () => {
  const app = await appliedWorkspace([configMap('a'), hook('migrate')]);
  const audit = await app.audit();
  expect(await app.run('apply', 'shop')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('up to date') });
  expect(await audit.writes()).toEqual([]);
});

it('runs an app of only hooks once, and warns of a hook that it will never run', async () => {
  const app = await workspace([hook('seed'), hook('drain', 'PreDelete')]);
  const first = await app.run('apply', 'shop', '--yes');
  expect(first.stdout).toMatch(/seed {2}PreSync hook[^]*1 hook run/);
  expect(first.stderr).toMatch(/Warning: .*drain: Its PreDelete hook runs only if "davit destroy" is given this path/);
  expect((await app.run('apply', 'shop')).stdout).toContain('up to date');
});

it('fails when a hook does, and warns of that while nothing else changes', async () => {
  const { template } = deployment('check', {}, { 'sandbox.davit.dev/outcome': 'fail' }).spec;
  const spec = { backoffLimit: 0, template: { ...template, spec: { ...template.spec, restartPolicy: 'Never' } } };
  const job = { apiVersion: 'batch/v1', kind: 'Job', metadata: hook('check', 'PostSync').metadata, spec };
  const app = await workspace([configMap('a'), job]);
  expectProblem(await app.run('apply', 'shop', '--yes'), /Job \S+check is Degraded/, 'logs');
  expect((await app.run('apply', 'shop')).stderr).toMatch(/Warning: The hook Job \S+check failed in an earlier apply/);
});

it("adopts an object, without the noise of Davit's marks, and names the fields that stay", async () => {
  const app = await workspace([configMap('legacy', { a: '1' })]);
  await kubectlWithInput(configMap('legacy', { a: '1', b: '2' }), 'apply', '-n', app.namespace, '-f', '-');
  await app.kubectl('label', 'configmap/legacy', 'team=pay');
  expect((await app.run('apply', 'shop', '--yes')).stdout).toContain(`legacy  exists, and will belong to this app
    - data.b: "2"
    = metadata.labels.team  was added by hand, and stays

Plan: 1 to adopt.`);

  await app.kubectl('label', 'configmap/legacy', 'applyset.kubernetes.io/part-of-');
  expect((await app.run('diff', 'shop')).stdout).toContain('+ metadata.labels["applyset.kubernetes.io/part-of"]');
});

it('says why an object is kept', async () => {
  const app = await appliedWorkspace([
    configMap('a'),
    configMap('b'),
    configMap('c', {}, { 'helm.sh/resource-policy': 'keep' }),
  ]);
  await app.want([configMap('a')]);
  const { exitCode, stdout } = await app.run('apply', 'shop', '--no-prune');
  expect(stdout).toMatch(/= keep .*\/b\n.*--no-prune.*\n= keep .*\/c\n.*helm.sh\/resource-policy/);
  expect(exitCode).toBe(0);
  expect(await app.configMaps()).toEqual(['a', 'b', 'c', 'davit-shop']);
});

it('holds a mass deletion under --yes, applies the rest, and prunes once that is approved', async () => {
  const app = await appliedWorkspace(configMaps(4));
  await app.want([configMap('new')]);
  const limits = ['--mass-delete-objects', '4', '--mass-delete-share', '90%'];
  const held = await app.run('apply', 'shop', '--yes', '-o', 'json', ...limits);
  expectProblem(held, "4 of the app's 4 objects", '--allow-mass-delete');
  expect(JSON.parse(held.stdout)).toMatchObject({
    results: ['created', 'held', 'held', 'held', 'held'].map((result) => ({ result })),
    errors: [{ reason: 'MassDeletion' }],
  });
  expect(await app.configMaps()).toHaveLength(6);

  expect(await app.run('apply', 'shop', '--yes', '--allow-mass-delete', ...limits)).toMatchObject({ exitCode: 0 });
  expect(await app.configMaps()).toEqual(['davit-shop', 'new']);
});

it('empties an app only with --allow-empty', async () => {
  const app = await appliedWorkspace([configMap('a')]);
  expectProblem(await app.run('apply', '-', '--name', 'shop', '--yes'), 'no objects', '--allow-empty');
  expect(await app.configMaps()).toEqual(['a', 'davit-shop']);
  await app.run('apply', '-', '--name', 'shop', '--yes', '--allow-empty');
  expect(await app.configMaps()).toEqual(['davit-shop']);
});

it('recreates an object only with --recreate', async () => {
  const app = await appliedWorkspace([{ ...configMap('a', { v: '1' }), immutable: true }]);
  await app.want([{ ...configMap('a', { v: '2' }), immutable: true }]);
  expectProblem(await app.run('diff', 'shop'), 'immutable', '--recreate');
  const { stdout } = await app.run('apply', 'shop', '--yes', '--recreate');
  expect(stdout).toMatch(/! recreate .*\n {4}~ data.v: "1" → "2"[^]*1 recreated/);
});

it("lets only an explicit name take over another source's app", async () => {
  const app = await appliedWorkspace([configMap('a')]);
  await app.write({ 'other/shop/all.yaml': [configMap('b')] });
  expectProblem(await app.run('apply', 'other/shop', '--yes'), /applied from \S+\/shop, and this is/, '--name shop');
  expect(await app.configMaps()).toEqual(['a', 'davit-shop']);
  await app.run('apply', 'other/shop', '--yes', '--name', 'shop');
  expect(await app.configMaps()).toEqual(['b', 'davit-shop']);
  expect(await app.run('diff', 'other/shop')).toMatchObject({ exitCode: 0 });
});

it("gives a chart the cluster's version and APIs, and creates its namespace", async () => {
  const app = await workspace();
  const data = `{minor: "{{ .Capabilities.KubeVersion.Minor }}", kind: "{{ .Capabilities.APIVersions.Has "batch/v1/Job" }}"}`;
  await app.write(
    chart('web', `{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }} }, data: ${data}}`),
  );
  const namespace = `${app.namespace}-new`;
  const { stdout } = await davit(['apply', 'web', '-y', '-n', namespace, '--create-namespace'], app.options);
  expect(stdout).toContain(`+ create   Namespace ${namespace}\n`);
  const { minor } = JSON.parse(await kubectl('get', '--raw', '/version'));
  const live = await kubectl('get', '-n', namespace, 'configmap/web', '-o', 'jsonpath={.data}');
  expect(JSON.parse(live)).toEqual({ minor, kind: 'true' });
});

it('waits for health even with nothing to change, down to the pod, until a signal or the timeout', async () => {
  const app = await workspace([deployment('web', {}, { 'sandbox.davit.dev/outcome': 'image-pull-error' })]);
  expect(await app.run('apply', 'shop', '--yes', '--no-wait')).toMatchObject({ exitCode: 0 });

  const { child, printed, ended } = startDavit(['apply', 'shop', '-n', app.namespace, '-o', 'json'], app.options);
  await expect.poll(() => printed.stderr).toMatch(/^waiting .*web-\S+ cannot pull its image shop:1$/m);
  child.kill('SIGTERM');
  expectProblem(await ended, 'Interrupted. Still waiting for Deployment', 'safe to run');
  expect(JSON.parse(printed.stdout).errors).toMatchObject([{ reason: 'Interrupted' }]);

  expectProblem(await app.run('apply', 'shop', '--timeout', '1s'), 'Timed out after 1s', '--timeout');
});

it('finishes an apply whose reader has left', async () => {
  const app = await workspace(configMaps(2));
  const { child, ended } = startDavit(['apply', 'shop', '--yes', '-n', app.namespace], app.options);
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await ended).toMatchObject({ exitCode: 0 });
  expect(await app.configMaps()).toEqual(['c0', 'c1', 'davit-shop']);
});

it("relays the server's warnings once, and no escape sequence from the cluster", async () => {
  const app = await appliedWorkspace([configMap('a', { b: 'c' })]);
  await app.kubectl('patch', 'configmap/a', '-p', JSON.stringify({ data: { note: '\x1b]0;title\x07\n\x1b[2J' } }));
  const endpoints = ['x', 'y'].map((name) => ({ apiVersion: 'v1', kind: 'Endpoints', metadata: { name } }));
  await app.want([configMap('a', { b: 'c' }), ...endpoints]);
  const { stdout, stderr } = await app.run('apply', 'shop', '--yes');
  expect(stderr.match(/Warning: v1 Endpoints is deprecated/g)).toHaveLength(1);
  expect(stdout).toContain('- \\u001b[2J');
  expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
});

it('shows a secret value in no output', async () => {
  const values = ['first-s3cret-value', 'second-s3cret-value', 'third-s3cret-value'] as const;
  const using = (password: string) => [
    secret('db', { password }),
    configMap('url', { text: `db://me:${password}@db\n` }),
  ];
  const app = await workspace(using(values[0]));
  const outputs = [await app.run('apply', 'shop', '--yes', '--verbose')];
  await app.want(using(values[1]));
  outputs.push(await app.run('diff', 'shop'), await app.run('diff', 'shop', '-o', 'json'));
  const badLabel = { ...configMap('label'), metadata: { name: 'label', labels: { a: `${values[1]}!` } } };
  const misspelt = { ...secret('typo', {}), stringdata: { password: values[2] } };
  const input = documents([...using(values[1]), badLabel, misspelt]);
  outputs.push(await davit(['diff', '-', '--name', 'shop', '-n', app.namespace], { ...app.options, input }));

  expect(outputs.map(({ exitCode }) => exitCode)).toEqual([0, 1, 1, 2]);
  expect(outputs[1]?.stdout).toContain('data.password: (hidden) → (hidden)');
  const printed = JSON.stringify(outputs);
  for (const value of values) {
    expect(printed).not.toContain(value);
    expect(printed).not.toContain(btoa(value));
  }
});

it('prints CRDs that both kubectl and Davit take', async () => {
  const app = await workspace();
  // Under another group, since other tests install these.
  const input = (await davit(['crds'])).stdout.replaceAll('argoproj.io', `${app.namespace}.example.com`);
  expect((await kubectlWithInput(input, 'apply', '--dry-run=server', '-f', '-')).split('\n')).toHaveLength(3);
  const applied = await davit(['apply', '-', '--name', 'crds', '-y', '-n', app.namespace], { ...app.options, input });
  expect(applied.stdout).toContain('healthy: 3 created');
  expect((await app.run('destroy', '--name', 'crds', '-y', '--prune-crds')).stdout).toContain('destroyed: 3 deleted');
});
