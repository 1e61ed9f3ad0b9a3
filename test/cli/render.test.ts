import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { expect, it } from 'vitest';
import { parseManifests } from '../../src/model/manifests.ts';
import { scratchFolder, writeScript } from '../programs/scratch.ts';
import { davit, startDavit } from '../support/davit.ts';
import { hasProc, processesIn } from '../support/processes.ts';
import { chart, configMap, configMaps, documents, expectProblem, type Files, secret, writeFiles } from './files.ts';

async function folderWith(files: Files) {
  const cwd = await scratchFolder();
  await writeFiles(cwd, files);
  const render = (...args: string[]) => davit(['render', ...args], { cwd });
  const items = async (...args: string[]) => JSON.parse((await render(...args, '-o', 'json')).stdout).items;
  return { cwd, render, items };
}

const objectsIn = (yaml: string) => parseManifests(yaml, 'output').map(({ object }) => object);

it('prints the objects as they are, Secrets included, as YAML or as one List', async () => {
  const objects = [configMap('a', { on: 'yes', mode: '0644' }), secret('db', { password: 'hunter2-hunter2' })];
  const { render } = await folderWith({ 'shop/all.yaml': objects });
  const [yaml, json] = await Promise.all([render('shop'), render('shop/all.yaml', '-o=json')]);
  expect(yaml).toMatchObject({ exitCode: 0, stderr: '' });
  expect(objectsIn(yaml.stdout)).toEqual(objects);
  expect(JSON.parse(json.stdout)).toEqual({ apiVersion: 'v1', kind: 'List', items: objects });
});

it('reads stdin, with a BOM and CRLF, and keeps generateName and long integers', async () => {
  const input = '\ufeffapiVersion: x/v1\r\nkind: Run\r\nmetadata:\r\n  generateName: a-\r\nid: 9007199254740993\r\n';
  const { stdout } = await davit(['render', '-'], { input });
  expect(stdout).toBe(`---\n${input.slice(1).replaceAll('\r', '')}`);
});

it('chooses files with --recursive, --include and --exclude', async () => {
  const { items } = await folderWith({
    'a.yaml': [configMap('a')],
    'deep/b.yaml': [configMap('b')],
    'deep/c.yaml': [configMap('c')],
    'deep/d.yml': [configMap('d')],
  });
  expect(await items('.')).toEqual([configMap('a')]);
  expect(await items('.', '-R', '--include', '*.yaml', '--exclude', '*c.yaml')).toEqual([
    configMap('a'),
    configMap('b'),
  ]);
});

it('passes the Helm flags on, and names the release after the app', async () => {
  const template = `apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}", namespace: "{{ .Release.Namespace }}"}
values: {{ toJson .Values }}
version: {{ .Capabilities.KubeVersion.Minor }}
widgets: {{ .Capabilities.APIVersions.Has "example.com/v1" }}`;
  const { items } = await folderWith({ ...chart('My_Shop', template), 'one.yaml': 'a: 1\nb: 1', 'two.yaml': 'b: 2' });
  const values = ['-f', 'one.yaml', '-f', 'two.yaml', '--set', 'c=3', '--set-string', 'd=4'];
  const cluster = ['-n', 'prod', '--kube-version', '1.29.0', '--api-versions', 'example.com/v1'];
  expect(await items('My_Shop', ...values, ...cluster)).toMatchObject([
    {
      metadata: { name: 'my-shop', namespace: 'prod' },
      values: { a: 1, b: 2, c: 3, d: '4' },
      version: 29,
      widgets: true,
    },
  ]);
  expect(await items('My_Shop', '--name', 'app')).toMatchObject([{ metadata: { name: 'app', namespace: 'default' } }]);
  expect(await items('My_Shop', '--name', 'app', '--release-name', 'own')).toMatchObject([
    { metadata: { name: 'own' } },
  ]);
});

it('refuses a flag that the source would ignore', async () => {
  const { render } = await folderWith({ 'plain/a.yaml': [configMap('a')], ...chart('chart', '') });
  expectProblem(await render('plain', '--set', 'a=1'), 'plain holds plain manifests, so --set', 'leave that out');
  expectProblem(await render('chart', '-R'), 'chart is a Helm chart, so --recursive', 'leave that out');
});

it('refuses duplicates, but not hooks of one name in different phases', async () => {
  const hook = (phase: string) => configMap('hook', {}, { 'argocd.argoproj.io/hook': phase });
  const { render } = await folderWith({
    'a.yaml': [configMap('x'), hook('PreSync'), hook('PostSync')],
    'b.yaml': [configMap('x')],
  });
  expect(await render('a.yaml')).toMatchObject({ exitCode: 0 });
  const ended = await render('.', '-o', 'json');
  expectProblem(ended, 'b.yaml:2: ConfigMap x: It is also defined at a.yaml:2', 'rename');
  expect(ended.stdout).toBe('');
});

it('refuses stdin that is too large or is not text', async () => {
  expectProblem(await davit(['render', '-'], { input: Buffer.alloc(65 * 2 ** 20, '#') }), '64 MiB', 'Split');
  expectProblem(await davit(['render', '-'], { input: Buffer.from([0xff, 0xfe, 0]) }), 'not UTF-8', 'UTF-8');
});

it('prints control characters as escapes that read back the same', async () => {
  const objects = [configMap('a', { text: '\x1b[2J\x9b31m\x07\nmore\r\n' })];
  for (const format of ['yaml', 'json']) {
    const { stdout } = await davit(['render', '-', '-o', format], {
      input: documents(objects).replace('\x9b', '\\u009b'),
    });
    expect(stdout).not.toMatch(/(?!\n)\p{Cc}/u);
    expect(objectsIn(stdout)).toEqual(objects);
  }
});

it('gives a pipe all of a large output, and ends quietly when the reader leaves', async () => {
  const { cwd, items } = await folderWith({ 'all.yaml': configMaps(5000) });
  expect(await items('.')).toHaveLength(5000);
  const { child, ended } = startDavit(['render', '.'], { cwd });
  child.stdout.destroy();
  expect(await ended).toMatchObject({ exitCode: 0, stderr: '' });
});

it.runIf(hasProc).each(['SIGINT', 'SIGTERM'] as const)(
  'stops its tool and removes its files on %s (needs /proc; a script stands in for a slow Helm)',
  async (signal) => {
    const { cwd } = await folderWith(chart('chart', ''));
    const [bin, temporary, started] = [join(cwd, 'bin'), join(cwd, 'tmp'), join(cwd, 'started')];
    await writeScript(bin, 'helm', 'ls "$TMPDIR" >listed; mv listed started; sleep 600');
    await mkdir(temporary);
    const env = { PATH: bin + delimiter + process.env.PATH, TMPDIR: temporary };
    const { child, ended } = startDavit(['render', 'chart'], { cwd, env });
    await expect.poll(() => existsSync(started)).toBe(true);
    expect(await readFile(started, 'utf8')).toContain('davit-');

    child.kill(signal);
    expectProblem(await ended, 'Interrupted', 'safe to run');
    expect(await readdir(temporary)).toEqual([]);
    await expect.poll(() => processesIn(cwd)).toEqual([]);
  },
);
