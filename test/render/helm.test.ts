import { execFileSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, inject, it, vi } from 'vitest';
import { parseManifests } from '../../src/model/manifests.ts';
import { sentence } from '../../src/model/problem.ts';
import type { HelmOptions, Rendered } from '../../src/render/renderer.ts';
import { chart, configMap, type Files, namesIn, problemOf, workspace } from './workspace.ts';

/** Prints what the chart was given. `types` shows what JSON would hide, such as an integer turned into a float. */
const PROBE = `apiVersion: test/v1
kind: Probe
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
helm: {{ .Capabilities.HelmVersion.Version }}
kube: {{ .Capabilities.KubeVersion.Version }}
monitoring: {{ .Capabilities.APIVersions.Has "monitoring.coreos.com/v1/ServiceMonitor" }}
found: {{ lookup "v1" "Namespace" "" "default" | toJson }}
values: {{ toJson .Values }}
types: {{ printf "%#v" .Values | toJson }}
`;
const probeChart = (files: Files = {}) =>
  workspace({ 'app/Chart.yaml': chart('web'), 'app/templates/probe.yaml': PROBE, ...files });
const probeIn = ({ manifests }: Pick<Rendered, 'manifests'>): any =>
  manifests.find(({ object }) => object.kind === 'Probe')?.object;

afterEach(() => vi.unstubAllEnvs());

describe.each([
  [3, inject('helm3')],
  [4, inject('tools')],
])('Helm %i', (major, bin) => {
  beforeEach(() => void vi.stubEnv('PATH', [bin, process.env.PATH].join(delimiter)));

  it('renders for the app and the cluster, unless the options say otherwise', async () => {
    const app = await probeChart({ 'app/Chart.yaml': chart('web', 'kubeVersion: ">=1.25.0"') });
    const cluster = { kubeVersion: 'v1.31.4-eks-2d5f260', apiVersions: ['monitoring.coreos.com/v1/ServiceMonitor'] };
    expect(probeIn(await app.untrusted({ cluster }))).toMatchObject({
      metadata: { name: 'shop', namespace: 'prod' },
      helm: expect.stringMatching(`^v${major}`),
      kube: 'v1.31.4',
      monitoring: true,
      found: {},
    });
    const helm = { releaseName: 'other', namespace: 'test', kubeVersion: '1.29.1', apiVersions: ['a/v1'] };
    expect(probeIn(await app.trusted({ cluster, helm }))).toMatchObject({
      metadata: { name: 'other', namespace: 'test' },
      kube: 'v1.29.1',
      monitoring: false,
    });
  });

  it("includes CRDs, hooks and tests unless told not to, and gives each object's template", async () => {
    const hook = (name: string) => configMap(`${name}\n  annotations: {helm.sh/hook: ${name}}`);
    const app = await workspace({
      'app/Chart.yaml': chart('web'),
      'app/crds/all.yaml': `${configMap('crd1')}---\n${configMap('crd2')}`,
      'app/templates/hooks.yaml': `${hook('pre-install')}---\n${hook('test')}`,
      'app/templates/off.yaml': '{{ if .Values.off }}kind: Pod{{ end }}\n# only a comment',
      'app/templates/NOTES.txt': 'Thanks',
      'app/charts/db/Chart.yaml': chart('db'),
      'app/charts/db/templates/db.yaml': configMap('db'),
    });
    const { manifests } = await app.untrusted();
    expect(Object.fromEntries(manifests.map(({ object, origin }) => [object.metadata.name, origin]))).toEqual({
      crd1: { file: 'app/crds/all.yaml' },
      crd2: { file: 'app/crds/all.yaml' },
      db: { file: 'app/charts/db/templates/db.yaml' },
      'pre-install': { file: 'app/templates/hooks.yaml' },
      test: { file: 'app/templates/hooks.yaml' },
    });
    expect(namesIn(await app.untrusted({ helm: { skipCrds: true, skipTests: true } }))).toEqual(['db', 'pre-install']);
  });

  it('ranks values files, inline values, parameters and file parameters in that order', async () => {
    const all = (source: string, keys: string) => Array.from(keys, (key) => `${key}: ${source}`).join('\n');
    const app = await probeChart({
      'app/values.yaml': all('chart', 'abcdef'),
      'app/one, "1".yaml': all('one', 'bcdef'),
      'shared/two.yaml': all('two', 'cdef'),
      'shared/cert,1.pem': 'file\n',
    });
    const helm: HelmOptions = {
      valueFiles: ['one, "1".yaml', 'absent.yaml', '/shared/two.yaml'],
      ignoreMissingValueFiles: true,
      values: all('inline', 'def'),
      parameters: Array.from('ef', (name) => ({ name, value: 'parameter' })),
      fileParameters: [{ name: 'f', path: '../shared/cert,1.pem' }],
    };
    const rendered = await app.untrusted({ helm });
    expect(probeIn(rendered).values).toEqual({
      a: 'chart',
      b: 'one',
      c: 'two',
      d: 'inline',
      e: 'parameter',
      f: 'file\n',
    });
    expect(rendered.inputs).toEqual(['app', 'shared/cert,1.pem', 'shared/two.yaml']);
    const replaced = await app.untrusted({ helm: { values: 'a: text', valuesObject: { b: 'on' } } });
    expect(probeIn(replaced).values).toMatchObject({ a: 'chart', b: 'on' });
  });

  it('gives parameters the values and types that --set gives them', async () => {
    const app = await probeChart({
      'app/values.yaml': 'env: [{name: A}, {name: B}]\nlist: [1, 2, 3, 4, 5, 6]\ngone: 1',
    });
    const values = [
      'text',
      '',
      '1000000',
      '-5',
      '007',
      '1.5',
      'TRUE',
      'null',
      'a=b',
      'a\\,b\\c',
      ' é ',
      '{a,1,,b\\,c}',
      '{}',
    ];
    const plain = [
      ...values.map((value, index) => ({ name: `v${index}`, value })),
      { name: 'env[1].value', value: 'x' },
      { name: 'list', value: '{x,true}' },
      { name: 'gone', value: 'null' },
      { name: 'labels.app\\.kubernetes\\.io/name', value: 'web' },
    ];
    const forced = values.map((value, index) => ({ name: `s${index}`, value, forceString: true }));
    const flags = [
      ...plain.map((p) => `--set=${p.name}=${p.value}`),
      ...forced.map((p) => `--set-string=${p.name}=${p.value}`),
    ];
    const expected = String(execFileSync('helm', ['template', 'shop', app.request.path, '-n', 'prod', ...flags]));
    const rendered = await app.untrusted({ helm: { parameters: [...plain, ...forced] } });
    expect(probeIn(rendered)).toEqual(probeIn({ manifests: parseManifests(expected, 'helm') }));
  });

  it("keeps a parameter's commas, but splits the CLI's --set as Helm does", async () => {
    const app = await probeChart({ '../mine.yaml': 'mine: 1' });
    const helm = {
      valueFiles: [join(app.root, '../mine.yaml')],
      parameters: [{ name: 'hosts', value: 'a,admin=true' }],
      set: ['x=1,y=two'],
      setString: ['z=1'],
    };
    expect(probeIn(await app.trusted({ helm })).values).toEqual({
      mine: 1,
      hosts: 'a,admin=true',
      x: 1,
      y: 'two',
      z: '1',
    });
  });

  it("takes none of the user's text for a flag or a template", async () => {
    const app = await probeChart({ 'app/--debug': 'a: 1' });
    const helm = { valueFiles: ['--debug'], parameters: [{ name: '--help', value: '--version' }] };
    expect(probeIn(await app.untrusted({ helm })).values).toEqual({ a: 1, '--help': '--version' });
    for (const releaseName of ['--help', '{{ "a" }}']) {
      expect(sentence(await problemOf(app.untrusted({ helm: { releaseName } })))).toContain('Choose a release name');
    }
  });

  it('checks values against the schema unless told not to, without quoting them', async () => {
    const app = await probeChart({ 'app/values.schema.json': '{"properties": {"key": {"pattern": "^sk-"}}}' });
    const problem = sentence(await problemOf(app.untrusted({ helm: { values: 'key: hunter2' } })));
    expect(problem).toMatch(/\/key.*does not match pattern[^]*values\.schema\.json/);
    expect(problem).not.toContain('hunter2');
    const skipped = await app.untrusted({ helm: { values: 'key: hunter2', skipSchemaValidation: true } });
    expect(probeIn(skipped).values.key).toBe('hunter2');
  });

  it.each([
    ['a required value', '\na: {{ required "set a" .Values.a }}', {}, /bad\.yaml:2.*set a\. Set the value/],
    ['a nil value', '{{ .Values.a.b }}', {}, /bad\.yaml:1[^]*nil pointer[^]*Set the value/],
    ['output that is not YAML', 'a: *hunter2', {}, /bad\.yaml.*unknown anchor.*helm template --debug/],
    ['broken inline values', '', { values: 'a: {{b: hunter2}}' }, /the inline values.*Correct those values/],
    ['a broken --set', '', { set: ['a=b,hunter2'] }, /--set data: a key has no value/],
  ])('explains %s', async (_, template, helm, expected) => {
    const app = await probeChart({ 'app/templates/bad.yaml': template });
    const problem = await problemOf(app.untrusted({ helm }));
    expect(problem.reason).toBe('HelmFailed');
    expect(sentence(problem)).toMatch(expected);
    expect(sentence(problem)).not.toContain('hunter2');
  });
});

describe('values files', () => {
  it('expands globs by folder and name, and keeps a named file in its place', async () => {
    const app = await probeChart({
      'envs/a.yaml': '{last: a, a: 1}',
      'envs/z.yaml': '{last: z, deep: z}',
      'envs/nested/c.yaml': '{last: c, deep: c}',
    });
    const rendered = await app.untrusted({ helm: { valueFiles: ['../envs/**/*.yaml', '../envs/a.yaml'] } });
    expect(probeIn(rendered).values).toEqual({ last: 'a', a: 1, deep: 'c' });
    expect(rendered.inputs).toEqual(['app', 'envs']);
  });

  it('reads them from another checkout, and counts a missing one as an input', async () => {
    const app = await probeChart({ '../config/prod.yaml': 'from: ref' });
    const refs = { config: join(app.root, '../config') };
    const helm = { valueFiles: ['$config/prod.yaml', '../later.yaml'], ignoreMissingValueFiles: true };
    const rendered = await app.untrusted({ refs, helm });
    expect(probeIn(rendered).values).toEqual({ from: 'ref' });
    expect(rendered.inputs).toEqual(['$config/prod.yaml', 'app', 'later.yaml']);
    const escape = { valueFiles: ['$config/../repo/app/Chart.yaml'] };
    expect((await problemOf(app.untrusted({ refs, helm: escape }))).reason).toBe('OutsideRoot');
  });

  it('reads nothing outside the root', async () => {
    const app = await probeChart({ '../outside.yaml': 'a: 1', 'envs/link.yaml': { link: '../../outside.yaml' } });
    const outside = join(app.root, '../outside.yaml');
    const cases: [HelmOptions, string][] = [
      [{ valueFiles: ['../../outside.yaml'], ignoreMissingValueFiles: true }, 'OutsideRoot'],
      [{ valueFiles: ['../../*.yaml'] }, 'OutsideRoot'],
      [{ valueFiles: ['../envs/link.yaml'] }, 'OutsideRoot'],
      [{ valueFiles: ['../envs/*.yaml'] }, 'OutsideRoot'],
      [{ valueFiles: [outside] }, 'PathMissing'],
      [{ valueFiles: [`file://${outside}`] }, 'NotSupported'],
      [{ fileParameters: [{ name: 'a', path: '../../outside.yaml' }] }, 'OutsideRoot'],
      [{ fileParameters: [{ name: `a=${outside},b`, path: 'Chart.yaml' }] }, 'InvalidOption'],
      [{ parameters: [{ name: `a=${outside},b`, value: 'x' }] }, 'InvalidOption'],
    ];
    for (const [helm, reason] of cases)
      expect([helm, (await problemOf(app.untrusted({ helm }))).reason]).toEqual([helm, reason]);
  });

  it('refuses a schema that refers to a file, but not one that refers to itself', async () => {
    const schema = ($ref: string) => JSON.stringify({ $defs: { a: {} }, properties: { a: { $ref } } });
    const own = await probeChart({ 'app/values.schema.json': schema('#/$defs/a') });
    expect(namesIn(await own.untrusted())).toEqual(['shop']);
    const other = await probeChart({ 'app/values.schema.json': schema(join(own.root, 'app/values.schema.json')) });
    expect((await problemOf(other.untrusted())).reason).toBe('OutsideRoot');
  });
});

it('renders a packed chart', async () => {
  const app = await probeChart({ 'prod.yaml': 'a: 1' });
  execFileSync('helm', ['package', 'app'], { cwd: app.root });
  const rendered = await app.untrusted({ path: join(app.root, 'web-1.0.0.tgz'), helm: { valueFiles: ['prod.yaml'] } });
  expect(probeIn(rendered).values).toEqual({ a: 1 });
});
