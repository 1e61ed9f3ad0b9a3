import { expect, it } from 'vitest';
import { stringifyYaml } from '../../src/model/yaml.ts';
import { object } from '../health/objects.ts';
import { davit } from '../support/davit.ts';
import { folderWith, says } from './folders.ts';

const widget = object('example.com/v1', 'Widget', { status: { phase: 'Failed', message: 'no \u001b[2J disk' } });
const cwd = await folderWith({
  'widget.yaml': stringifyYaml(widget),
  'list.json': JSON.stringify({
    apiVersion: 'v1',
    kind: 'List',
    items: [object('v1', 'ConfigMap'), object('v1', 'Service')],
  }),
  'notes.yaml': 'just: data',
  'empty.yaml': '',
  'checks/example.com/Widget/health.lua': says('scripted', 'Suspended'),
});

it('judges files, lists and stdin in their order, with or without names', async () => {
  const input = 'apiVersion: cert-manager.io/v1\nkind: Issuer\n';
  const { exitCode, stdout } = await davit(['health', 'widget.yaml', '-', 'list.json', '-o', 'json'], { cwd, input });
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toEqual([
    { kind: 'Widget', name: 'web', status: 'Degraded', message: 'Failed: no \u001b[2J disk' },
    { kind: 'Issuer', name: '', status: 'Progressing', message: 'Waiting for its controller' },
    { kind: 'ConfigMap', name: 'web', status: 'Unchecked', message: expect.stringContaining('Nothing was checked') },
    { kind: 'Service', name: 'web', status: 'Healthy', message: 'Exists' },
  ]);
});

it('prints a line for each object, which cannot steer the terminal', async () => {
  const { stdout } = await davit(['health', 'widget.yaml'], { cwd });
  expect(stdout).toBe('Degraded     Widget web  Failed: no \\u001b[2J disk\n');
});

it('runs the scripts of --customizations', async () => {
  const ended = await davit(['health', 'widget.yaml', '--customizations', 'checks'], { cwd });
  expect(ended).toEqual({ exitCode: 0, stdout: 'Suspended    Widget web  scripted\n', stderr: '' });
});

it.each([
  [['gone.yaml'], 'gone.yaml does not exist'],
  [['checks'], 'it is a folder'],
  [['empty.yaml'], 'empty.yaml is empty'],
  [['widget.yaml', 'notes.yaml'], 'notes.yaml:1: This is not a Kubernetes object'],
  [['widget.yaml', '--customizations', 'gone'], 'gone is not a folder with health scripts'],
])('refuses %j', async (args, message) => {
  const ended = await davit(['health', ...args], { cwd });
  expect(ended).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining(message) });
});
