import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseManifests } from '../../src/model/manifests.ts';
import { sentence } from '../../src/model/problem.ts';
import type { KustomizeOptions, Rendered } from '../../src/render/renderer.ts';
import { serveRepository } from '../support/git-server.ts';
import { makeRepository } from '../support/git.ts';
import { configMap, type Files, namesIn, problemOf, workspace } from './workspace.ts';

const OVERLAY = {
  'base/kustomization.yaml': 'resources: [web.yaml]',
  'base/web.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "nginx:1"}, {name: proxy, image: "localhost:5000/envoy:1"}]
`,
  'app/kustomization.yaml': `resources: [../base]
namePrefix: old-
images: [{name: nginx, newName: mirror/nginx, newTag: "2"}]
replicas: [{name: web, count: 2}]
labels: [{pairs: {tier: front}}]
commonAnnotations: {owner: shop}
configMapGenerator: [{name: settings, literals: [a=b]}]
`,
  'extra/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [extra.yaml]',
  'extra/extra.yaml': configMap('extra'),
};
const objectsIn = ({ manifests }: Pick<Rendered, 'manifests'>): any[] => manifests.map(({ object }) => object);

describe('options', () => {
  const digest = `sha256:${'a'.repeat(64)}`;
  const patch = '- {op: add, path: /spec/paused, value: true}';

  it.each<[KustomizeOptions, ...string[][]]>([
    [{}],
    [
      { namePrefix: '-a', nameSuffix: '-z', namespace: 'shop' },
      ['set', 'nameprefix', '--', '-a'],
      ['set', 'namesuffix', '--', '-z'],
      ['set', 'namespace', 'shop'],
    ],
    ...[
      ['nginx:3', 'localhost:5000/envoy:2'],
      ['nginx=*:3', `localhost:5000/envoy@${digest}`],
      ['nginx=other:*', `localhost:5000/envoy=localhost:6000/proxy:2@${digest}`],
      ['nginx=zulu', 'zulu:9', 'localhost:5000/envoy=*:*'],
    ].map((images): [KustomizeOptions, string[]] => [{ images }, ['set', 'image', ...images]]),
    [{ replicas: [{ name: 'web', count: '0' }] }, ['set', 'replicas', 'web=0']],
    [{ commonLabels: { team: 'on' } }, ['add', 'label', 'team:on']],
    [
      { commonLabels: { tier: 'back' }, labelWithoutSelector: true, forceCommonLabels: true },
      ['add', 'label', '--without-selector', '--force', 'tier:back'],
    ],
    [
      { commonLabels: { tier: 'back' }, labelWithoutSelector: true, labelIncludeTemplates: true },
      ['add', 'label', '--without-selector', '--include-templates', 'tier:back'],
    ],
    [
      { commonAnnotations: { owner: 'ops', n: '1' }, forceCommonAnnotations: true },
      ['add', 'annotation', '--force', 'owner:ops', 'n:1'],
    ],
    [
      { patches: [{ patch, target: { kind: 'Deployment' } }] },
      ['add', 'patch', '--patch', patch, '--kind', 'Deployment'],
    ],
    [{ components: ['../extra', '../absent'], ignoreMissingComponents: true }, ['add', 'component', '../extra']],
  ])('%j does what kustomize edit does, in a copy', async (kustomize, ...edits) => {
    const app = await workspace(OVERLAY);
    const before = await app.snapshot();
    const rendered = [await app.untrusted({ kustomize }), await app.trusted({ kustomize })];
    expect(await app.snapshot()).toEqual(before);

    const run = (...args: string[]) =>
      String(execFileSync('kustomize', args, { cwd: app.request.path, stdio: 'pipe' }));
    for (const edit of edits) run('edit', ...edit);
    const expected = objectsIn({ manifests: parseManifests(run('build'), 'kustomize') });
    expect(rendered.map(objectsIn)).toEqual([expected, expected]);
  });

  it.each<[KustomizeOptions, RegExp]>([
    [{ commonAnnotations: { owner: 'ops' } }, /already sets "owner"\. Set forceCommonAnnotations/],
    [{ commonLabels: { tier: 'x' }, labelWithoutSelector: true }, /already sets "tier"\. Set forceCommonLabels/],
    [{ commonLabels: { a: 'b' }, labelIncludeTemplates: true }, /needs labelWithoutSelector/],
    [{ images: ['nginx'] }, /"nginx" changes nothing/],
    [{ replicas: [{ name: 'web', count: 'two' }] }, /not a whole number/],
    [{ components: ['../absent'] }, /absent.*Correct the path/],
  ])('refuses %j', async (kustomize, expected) => {
    expect(sentence(await problemOf((await workspace(OVERLAY)).untrusted({ kustomize })))).toMatch(expected);
  });
});

describe('bases', () => {
  it('are inputs, as are components, and nothing else is', async () => {
    const app = await workspace(OVERLAY);
    expect((await app.untrusted()).inputs).toEqual(['app', 'base']);
    expect((await app.untrusted({ kustomize: { components: ['../extra'] } })).inputs).toEqual(['app', 'base', 'extra']);
  });

  it('are found from where a linked folder really is', async () => {
    const app = await workspace({
      'app/kustomization.yaml': 'resources: [current]',
      'app/current': { link: '../releases/v2' },
      'releases/v2/kustomization.yaml': 'resources: [../common]',
      'releases/common/Kustomization': 'resources: [a.yaml]',
      'releases/common/a.yaml': configMap('a'),
    });
    const rendered = await app.untrusted();
    expect([namesIn(rendered), rendered.inputs]).toEqual([['a'], ['app', 'releases/common', 'releases/v2']]);
  });

  it.each<[string, Files]>([
    ['resources: [../../outside]', {}],
    ['bases: [../../outside]', {}],
    ['components: [../../outside]', {}],
    ['transformers: [../../outside]', {}],
    ['Resources: [../../outside]', {}],
    ['resources: [../../repo/base]', { 'base/kustomization.yaml': 'resources: []' }],
    ['resources: [../base]', { 'base/kustomization.yaml': 'resources: [../../outside]' }],
    ['resources: [../base]', { base: { link: '../outside' } }],
    ['resources: ["file://localhost/outside"]', {}],
  ])('may not be outside the root: %s %j', async (kustomization, files) => {
    const outside = { '../outside/kustomization.yaml': 'resources: [a.yaml]', '../outside/a.yaml': configMap('a') };
    const app = await workspace({ 'app/kustomization.yaml': kustomization, ...files, ...outside });
    expect((await problemOf(app.untrusted())).reason).toBe('OutsideRoot');
  });

  it('may be in a remote repository, which may not lead back to this machine', async () => {
    const remote = await makeRepository({
      'good/kustomization.yaml': 'resources: [a.yaml]',
      'good/a.yaml': configMap('a'),
    });
    await remote.commit({ 'bad/kustomization.yaml': `resources: ["${remote.url}//good"]` });
    const server = await serveRepository(remote);
    onTestFinished(() => server.close().then(() => remote.remove()));
    const using = (folder: string) =>
      workspace({ 'app/kustomization.yaml': `resources: ["${server.url}//${folder}?ref=main"]` });
    expect(namesIn(await (await using('good')).untrusted())).toEqual(['a']);
    expect(namesIn(await (await using('bad')).trusted())).toEqual(['a']);
    expect(sentence(await problemOf((await using('bad')).untrusted()))).toMatch(
      /'file' not allowed.*Check the address/s,
    );
  });

  it('may be fetched over HTTP', async () => {
    const server = createServer((_, response) => response.end(configMap('remote')));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/a.yaml`;
    const app = await workspace({ 'app/kustomization.yaml': `resources: ["${url}"]` });
    expect(namesIn(await app.untrusted())).toEqual(['remote']);
  });
});

it('reads no file outside the root for a generator', async () => {
  const app = await workspace({ '../key': 'hunter2' });
  const outside = app.root.replace(/repo$/, 'key');
  const other = await workspace({ 'app/kustomization.yaml': `secretGenerator: [{name: a, files: ["${outside}"]}]` });
  expect((await problemOf(other.untrusted())).reason).toBe('OutsideRoot');
});

it('keeps the content of a generated file exactly', async () => {
  const script = 'a\u2028  b\n\tc: [\n';
  const app = await workspace({
    'app/kustomization.yaml': 'configMapGenerator: [{name: a, files: [script, line]}]',
    'app/script': script,
    'app/line': 'a\u2029b',
  });
  expect(objectsIn(await app.untrusted())[0].data).toEqual({ script, line: 'a\u2029b' });
});

it.each([
  [
    'a missing file',
    'resources: [../base, absent.yaml]',
    /app\/absent\.yaml: no such file or directory\. Correct the path/,
  ],
  ['a file in another folder', 'resources: [../base/web.yaml]', /'base\/web\.yaml' is not in or below 'app'\. Move/],
  ['a misspelt field', 'resource: [../base]', /unknown field "resource"/],
  ['a broken kustomization', 'namespace: a\nresources: [hunter2', /^app\/kustomization\.yaml:2: /],
  ['a chart', 'helmCharts: [{name: a, valuesInline: {key: hunter2}}]', /helmCharts works only in the controller/],
  ['a bad patch', 'patches: [{patch: "stringData: {key: hunter2}"}]', /unable to parse/],
  ['a bad literal', 'secretGenerator: [{name: a, literals: [a=hunter2, hunter2]}]', /not of the form key=value/],
])('explains %s, and quotes no value', async (_, kustomization, expected) => {
  const app = await workspace({ ...OVERLAY, 'app/kustomization.yaml': kustomization });
  const text = sentence(await problemOf(app.untrusted()));
  expect(text).toMatch(expected);
  expect(text).not.toContain('hunter2');
});
