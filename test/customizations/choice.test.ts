import { describe, expect, it } from 'vitest';
import { scriptsInFolder } from '../../src/customizations/folder.ts';
import { HealthChecks } from '../../src/customizations/health-checks.ts';
import { stringifyYaml } from '../../src/model/yaml.ts';
import { object } from '../health/objects.ts';
import { folderWith, says } from './folders.ts';

const messageFor = async ({ judge }: HealthChecks, apiVersion: string, kind: string) =>
  (await judge(object(apiVersion, kind)))?.message;
const configured = (data: Record<string, string>) => new HealthChecks([], () => data);

describe('argocd-cm', () => {
  it('gives a kind its own key, then the single key, then the longest wildcard', async () => {
    const checks = configured({
      'resource.customizations.health.a.example.com_Widget': says('own key'),
      'resource.customizations.health.ConfigMap': says('core'),
      'resource.customizations.ignoreDifferences.all': 'jsonPointers: []',
      'resource.customizations': stringifyYaml({
        '*.com/*': { 'health.lua': says('short') },
        '*.example.com/*': { 'health.lua': says('long') },
        'a.example.com/Widget': { 'health.lua': says('overridden') },
        'a.example.com/Gadget': { 'health.lua': says('single key') },
        'a.example.com/Gizmo': { ignoreDifferences: 'jsonPointers: []' },
      }),
    });
    expect(await messageFor(checks, 'a.example.com/v1', 'Widget')).toBe('own key');
    expect(await messageFor(checks, 'a.example.com/v1', 'Gadget')).toBe('single key');
    expect(await messageFor(checks, 'a.example.com/v1', 'Gizmo')).toBe('long');
    expect(await messageFor(checks, 'other.com/v1', 'Widget')).toBe('short');
    expect(await messageFor(checks, 'v1', 'ConfigMap')).toBe('core');
    expect(await messageFor(checks, 'v1', 'Service')).toBe('Exists');
    expect(checks.faults).toEqual([]);
  });

  it('opens the libraries in either form', async () => {
    const source = 'return { status = "Healthy", message = ("a"):upper() }';
    const checks = configured({
      'resource.customizations.useOpenLibs.example.com_Widget': 'true',
      'resource.customizations.health.example.com_Widget': source,
      'resource.customizations.health.all': source,
      'resource.customizations': stringifyYaml({
        'example.com/Gadget': { 'health.lua': source, 'health.lua.useOpenLibs': true },
      }),
    });
    expect(await messageFor(checks, 'example.com/v1', 'Widget')).toBe('A');
    expect(await messageFor(checks, 'example.com/v1', 'Gadget')).toBe('A');
    expect(await messageFor(checks, 'example.com/v1', 'Gizmo')).toContain('Set useOpenLibs');
  });

  it('names each entry that it cannot read, and uses the others', async () => {
    const checks = configured({
      'resource.customizations': 'a: [',
      'resource.customizations.health.a_b_C': says('no'),
      'resource.customizations.useOpenLibs.Secret': 'yes',
      'resource.customizations.health.Secret': says('used'),
    });
    expect(checks.faults.map(({ message }) => message)).toEqual([
      expect.stringContaining('in resource.customizations are not in use'),
      expect.stringContaining('a_b_C names no kind'),
      expect.stringContaining('neither true nor false'),
    ]);
    expect(await messageFor(checks, 'v1', 'Secret')).toBe('used');
  });

  it('keeps the verdicts of a script that an edit leaves alone', async () => {
    const key = 'resource.customizations.health.Secret';
    let data: Record<string, string> = { [key]: says('one') };
    const { judge } = new HealthChecks([], () => data);
    const secret = object('v1', 'Secret');
    const first = await judge(secret);
    data = { ...data, url: 'https://example.com' };
    expect(await judge(secret)).toBe(first);
    data = { [key]: says('two') };
    expect(await judge(secret)).toMatchObject({ message: 'two' });
    data = {};
    expect(await judge(secret)).toBeUndefined();
  });
});

describe('a folder', () => {
  it('has scripts by group and kind, with _ for any text, and yields to argocd-cm', async () => {
    const folder = await folderWith({
      'a.example.com/Widget/health.lua': `\uFEFF-- Saved on Windows\r\n${says('exact')}\r\n`,
      'a.example.com/Gizmo/health.lua': says('overridden'),
      '_.example.com/_/health.lua': says('wildcard'),
      'Secret/health.lua': says('core'),
      'README.md': '',
    });
    const data = { 'resource.customizations': stringifyYaml({ '*/Gizmo': { 'health.lua': says('argocd-cm') } }) };
    const checks = new HealthChecks(await scriptsInFolder(folder), () => data);
    expect(await messageFor(checks, 'a.example.com/v1', 'Widget')).toBe('exact');
    expect(await messageFor(checks, 'b.c.example.com/v1', 'Widget')).toBe('wildcard');
    expect(await messageFor(checks, 'a.example.com/v1', 'Gizmo')).toBe('argocd-cm');
    expect(await messageFor(checks, 'v1', 'Secret')).toBe('core');
    expect(await messageFor(checks, 'example.com/v1', 'Widget')).toBeUndefined();
  });

  it.each([
    [{ 'deeper/a.com/Widget/health.lua': '' }, /not a folder with health scripts/],
    [{ 'a.com/Widget/health.lua': Buffer.from([0xff, 0xfe]) }, /health\.lua cannot be read/],
    [{ 'a.com/Widget/health.lua': ' '.repeat(2 ** 20 + 1) }, /limit of 1 MiB/],
  ])('is refused when it is wrong (%#)', async (files, message) => {
    await expect(scriptsInFolder(await folderWith(files))).rejects.toThrow(message);
  });
});
