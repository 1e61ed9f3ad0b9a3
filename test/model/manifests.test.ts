import { describe, expect, it } from 'vitest';
import { parseManifests, parseManifestTexts } from '../../src/model/manifests.ts';
import { describeOrigin, type Manifest } from '../../src/model/object.ts';
import { explain, sentence } from '../../src/model/problem.ts';

const yaml = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const object = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const json = (value: unknown) => JSON.stringify(value, null, '\t');
const parse = (text: string) => parseManifests(text, 'app.yaml');
const found = (text: string) => parseManifestTexts([{ text, file: 'app.yaml', optional: true }]);
const objectsOf = (text: string) => parse(text).map((manifest) => manifest.object);
const places = (manifests: Manifest[]) => manifests.map((m) => `${m.object.metadata.name} ${describeOrigin(m.origin)}`);

function failureOf(work: () => unknown): string {
  try {
    work();
  } catch (error) {
    return sentence(explain(error));
  }
  return 'no failure';
}

describe('streams', () => {
  const clean = `${yaml('a')}---\n${yaml('b')}`;

  it.each([
    ['a byte order mark', `\uFEFF${clean}`],
    ['joined files that each had one', `\uFEFF${yaml('a')}---\n\uFEFF${yaml('b')}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['no last newline', clean.trimEnd()],
    ['empty documents', `---\n# a comment\n---\n${yaml('a')}--- # next\n\n---\nnull\n---#\n${yaml('b')}---\n`],
    ['directives and end markers', `%YAML 1.1\n---\n${yaml('a')}...\n%YAML 1.2\n---\n${yaml('b')}...\n`],
    ['a JSON stream', `${json(object('a'))}\n${json(object('b'))}\n`],
    ['JSON with nothing between', ` ${JSON.stringify(object('a'))}${JSON.stringify(object('b'))}`],
    ['JSON among YAML', `${json(object('a'))}\n---\n${yaml('b')}`],
    ['a List', json({ apiVersion: 'v1', kind: 'List', items: [object('a'), object('b')] })],
    ['nested Lists', json({ kind: 'List', items: [object('a'), { kind: 'List', items: [object('b')] }] })],
    ['an empty List', `${clean}---\napiVersion: v1\nkind: List\nitems:\n`],
    [
      'a typed list from the API server',
      json({
        apiVersion: 'v1',
        kind: 'ConfigMapList',
        metadata: {},
        items: [{ metadata: { name: 'a' } }, object('b')],
      }),
    ],
    ['a typed list with a name', json({ ...object('all'), kind: 'ConfigMapList', items: [object('a'), object('b')] })],
    [
      'items merged from one another',
      'kind: List\nitems:\n- &a {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n' +
        '- {<<: *a, kind: ConfigMap, metadata: {name: b}}',
    ],
  ])('reads %s', (_, text) => {
    expect(objectsOf(text)).toEqual([object('a'), object('b')]);
  });

  it('keeps a custom kind that only ends in List', () => {
    for (const rest of [{ spec: {} }, { items: ['10.0.0.0/8'] }, { items: [] }, { items: [{ kind: 'Allow' }] }]) {
      const custom = { apiVersion: 'example.com/v1', kind: 'AllowList', metadata: { name: 'a' }, ...rest };
      expect(objectsOf(json(custom))).toEqual([custom]);
    }
  });

  it('does not split on separators or braces inside a value', () => {
    const data = { a: '---\n}{"\\', b: '😀/' };
    expect(objectsOf(`${yaml('a')}data:\n  a: |-\n    ---\n    }{"\\\n  b: 😀/`)).toEqual([{ ...object('a'), data }]);
    expect(objectsOf(json({ ...object('a'), data }).repeat(2))).toMatchObject([{ data }, { data }]);
  });

  it('tells the line of each object', () => {
    const list = 'kind: List\nitems:\n- apiVersion: v1\n  kind: Pod\n  metadata: {name: b}\n- ';
    const text = `# first\n${yaml('a')}---\n\n${list}${JSON.stringify(object('c'))}\n---\n${json(object('d'))}\n${json(object('e'))}`;
    const expected = ['a app.yaml:2', 'b app.yaml:10', 'c app.yaml:13', 'd app.yaml:15', 'e app.yaml:22'];
    expect(places(parse(text))).toEqual(expected);
    expect(places(parse(text.replaceAll('\n', '\r\n')))).toEqual(expected);
  });

  it('leaves duplicate objects and namespaces to the sync engine', () => {
    expect(objectsOf(`${yaml('a')}---\n${yaml('a')}`)).toEqual([object('a'), object('a')]);
  });

  it.each([
    ['YAML stream', (names: string[]) => names.map(yaml).join('---\n'), 99_996],
    ['JSON stream', (names: string[]) => names.map((name) => JSON.stringify(object(name))).join('\n'), 20_000],
    ['List', (names: string[]) => json({ kind: 'List', items: names.map(object) }), 139_997],
  ])('reads a %s of 20,000 objects in linear time', (_, write, lastLine) => {
    const cost = (count: number) => {
      const text = write(Array.from({ length: count }, (__, index) => `o${index}`));
      const before = process.cpuUsage();
      return { manifests: parse(text), microseconds: process.cpuUsage(before).user };
    };
    const [small, large] = [cost(2000), cost(20_000)];
    expect(large.manifests.at(-1)).toEqual({ object: object('o19999'), origin: { file: 'app.yaml', line: lastLine } });
    // Ten times the input: quadratic work would cost a hundred times as much.
    expect(large.microseconds).toBeLessThan(40 * small.microseconds);
  });
});

describe('objects', () => {
  it('drops null metadata fields', () => {
    expect(objectsOf(`${yaml('a')}  namespace:\n  labels:\n  annotations: ~\n`)).toStrictEqual([object('a')]);
  });

  it('gives an empty name to an object with only generateName', () => {
    const [job] = objectsOf('apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: migrate-}');
    expect(job?.metadata).toEqual({ name: '', generateName: 'migrate-' });
  });

  it('takes the last of a repeated key', () => {
    const [first] = objectsOf(`apiVersion: v2\n${yaml('a')}  labels:\n    app: old\n    app: new\n`);
    expect(first).toEqual({ ...object('a'), metadata: { name: 'a', labels: { app: 'new' } } });
  });

  it.each([
    ['a forgotten separator', yaml('a') + yaml('b'), /^app\.yaml:6: A second object starts.*Put a "---" line/],
    ['no kind', `${yaml('a')}---\napiVersion: v1\nmetadata: {name: b}`, /^app\.yaml:6: The object has no kind\. Add/],
    ['no apiVersion', 'apiversion: v1\nkind: Pod', /no apiVersion\. Add "apiVersion", spelled just so/],
    ['no name', 'apiVersion: v1\nkind: Pod\nmetadata:\nname: a', /no metadata\.name\. Add "name", indented/],
    ['a number for a name', yaml('123'), /^app\.yaml:4: metadata\.name is not a string\. Put the value in quotes/],
    ['a boolean for a namespace', `${yaml('a')}  namespace: no`, /metadata\.namespace is not a string/],
    ['a number for a label', `${yaml('a')}  labels:\n    v: 1.10`, /^app\.yaml:6: In metadata\.labels, "v" is not a/],
    ['an empty annotation', `${yaml('a')}  annotations: {note: }`, /"note" is not a string\. Give it a value/],
    ['labels as a list', `${yaml('a')}  labels: [a]`, /metadata\.labels is not a map/],
    ['a bare list', json([object('a')]), /^app\.yaml:1: Found a list where a Kubernetes object should be/],
    ['bare text', '404 Not Found', /Found a single value/],
    ['a List with no items', 'apiVersion: v1\nkind: List\nitem: []', /The List has no list of items/],
    ['a misspelt List', 'apiVersion: v1\nkind: list\nitems: []', /Write the kind as "List"/],
    ['a broken item', 'kind: List\nitems:\n- kind: Pod', /^app\.yaml:3: The object has no apiVersion/],
    ['a Chart.yaml', 'apiVersion: v2\nname: web\nversion: 1.0.0', /Helm's own file/],
    ['a kustomization', 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization', /Kustomize's own file/],
  ])('refuses %s, whether the file was named or found', (_, text, expected) => {
    expect(failureOf(() => parse(text))).toMatch(expected);
    expect(failureOf(() => found(text))).toMatch(expected);
  });
});

describe('files found in a folder', () => {
  it.each([
    ['package.json', json({ name: 'web', version: '1.0.0', scripts: {} })],
    ['Helm values', 'replicas: 2\nworkload:\n  kind: Deployment'],
    ['a CI file', 'on: push\njobs:\n  test:\n    script: !reference [.setup, script]'],
    ['a JSON patch', '- {op: remove, path: /metadata/labels}'],
  ])('passes over %s, but not when it is asked for by name', (_, text) => {
    expect(found(text)).toEqual([]);
    expect(failureOf(() => parse(text))).toMatch(/^app\.yaml:1: /);
  });

  it.each([
    ['text that cannot be parsed', 'a: [1', /Invalid YAML/],
    ['keys in the wrong case', 'APIVersion: v1\nKind: Pod', /no apiVersion/],
    ['items with no kind above them', json({ items: [object('a')] }), /no apiVersion/],
    ['half an object after a stray separator', `${yaml('a')}---\ndata: {a: b}`, /^app\.yaml:6: .*remove the "---"/],
  ])('refuses %s', (_, text, expected) => {
    expect(failureOf(() => found(text))).toMatch(expected);
  });

  it('reports every broken file together', () => {
    const texts = ['kind: Pod', yaml('a'), 'a: ['].map((text, index) => ({ text, file: `${index}.yaml` }));
    expect(failureOf(() => parseManifestTexts(texts))).toMatch(/^0\.yaml:1: .*\n2\.yaml:1: .*$/);
  });

  it('holds the alias limit over all the files', () => {
    const text = `${yaml('a')}x: [&a ${'x'.repeat(100_000)}${', *a'.repeat(100)}]`;
    expect(parse(text)).toHaveLength(1);
    const texts = ['a.yaml', 'b.yaml'].map((file) => ({ text, file }));
    expect(failureOf(() => parseManifestTexts(texts))).toMatch(/^b\.yaml:5: Aliases expand/);
  });
});
