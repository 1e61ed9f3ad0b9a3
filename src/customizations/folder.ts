import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { MEBIBYTE } from '../model/limits.ts';
import { codeOf, explain, Problem } from '../model/problem.ts';
import type { HealthScript } from './script.ts';

const SCRIPT = 'health.lua';
const LAYOUT = `<group>/<Kind>/${SCRIPT}`;

/** Reads a folder in the layout of Argo CD's `resource_customizations`, where `_` in a name stands for any text. */
export async function scriptsInFolder(folder: string): Promise<HealthScript[]> {
  const scripts: HealthScript[] = [];
  // The kinds of the core group are at the top.
  for (const group of ['', ...(await namesIn(folder))]) {
    for (const kind of await namesIn(join(folder, group))) {
      const origin = join(folder, group, kind, SCRIPT);
      const source = await readScript(origin);
      const pattern = (group ? `${group}/${kind}` : kind).replaceAll('_', '*');
      if (source !== undefined) scripts.push({ pattern, source, openLibs: true, origin });
    }
  }
  if (scripts.length > 0) return scripts;
  throw new Problem({
    reason: 'InvalidCustomization',
    message: `${folder} is not a folder with health scripts.`,
    fix: `Name the folder that holds ${LAYOUT}, such as resource_customizations in a checkout of Argo CD.`,
  });
}

/** A mounted ConfigMap keeps a second copy of its files in hidden folders. */
async function namesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch((error: unknown) => absent(error, folder));
  return (names ?? []).filter((name) => !name.startsWith('.')).sort();
}

async function readScript(file: string): Promise<string | undefined> {
  try {
    if ((await stat(file)).size > MEBIBYTE) throw new Error('It is larger than the limit of 1 MiB');
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    return absent(error, file);
  }
}

function absent(error: unknown, path: string): undefined {
  if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
  throw new Problem({
    reason: 'InvalidCustomization',
    message: `${path} cannot be read: ${explain(error).message}.`,
    fix: 'A health script is a readable file of UTF-8 text.',
  });
}
