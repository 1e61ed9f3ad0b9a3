import { resolve } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { MAX_RENDER_BYTES, tooLarge } from '../../model/limits.ts';
import { parseManifests } from '../../model/manifests.ts';
import { Problem } from '../../model/problem.ts';
import { detectTool, render } from '../../render/render.ts';
import type { Rendered, RenderRequest, Tool } from '../../render/renderer.ts';
import { decodeText } from '../../render/tree.ts';
import { type SourceFlags, STDIN } from '../source-flags.ts';

/** A path that exists, and flags that suit it. */
export interface Source {
  path: string;
  tool: Tool;
  flags: SourceFlags;
}

interface Setting extends Pick<RenderRequest, 'name' | 'namespace' | 'cluster' | 'once'> {
  signal: AbortSignal;
}

const WHAT_IT_IS: Record<Tool, string> = {
  Directory: 'holds plain manifests',
  Helm: 'is a Helm chart',
  Kustomize: 'is a kustomization',
};

export async function openSource(path: string, flags: SourceFlags): Promise<Source> {
  const tool = path === STDIN ? 'Directory' : await detectTool({ path: resolve(path), name: '', namespace: '' });
  const { values, set, setString, releaseName, recursive, include, exclude } = flags;
  const flagsByTool = {
    Helm: { '--values': values, '--set': set, '--set-string': setString, '--release-name': releaseName },
    Directory: { '--recursive': recursive, '--include': include, '--exclude': exclude },
  };
  const misfits = Object.entries(flagsByTool)
    .filter(([owner]) => owner !== tool || path === STDIN)
    .flatMap(([, given]) => Object.entries(given).flatMap(([flag, value]) => (value ? flag : [])));
  if (misfits.length === 0) return { path, tool, flags };
  throw new Problem({
    reason: 'InvalidOption',
    message: `${path === STDIN ? 'Stdin' : path} ${WHAT_IT_IS[tool]}, so ${misfits.join(' and ')} would have no effect.`,
    fix: 'Check the path, or leave that out.',
  });
}

export async function renderSource(source: Source, setting: Setting): Promise<Pick<Rendered, 'tool' | 'manifests'>> {
  const { path, tool, flags } = source;
  if (path === STDIN) return { tool, manifests: parseManifests(await readStdin(setting.signal), 'stdin') };
  const { values = [], set, setString, releaseName, kubeVersion, apiVersions = [] } = flags;
  const { cluster } = setting;
  return render({
    ...setting,
    path: resolve(path),
    cluster: {
      kubeVersion: kubeVersion ?? cluster?.kubeVersion ?? '',
      apiVersions: [...(cluster?.apiVersions ?? []), ...apiVersions],
    },
    helm: tool === 'Helm' ? { valueFiles: values.map(fromWorkingFolder), set, setString, releaseName } : undefined,
    directory:
      tool === 'Directory' ? { recurse: flags.recursive, include: flags.include, exclude: flags.exclude } : undefined,
  });
}

/** As Helm reads `-f`. The renderer would start at the chart. */
function fromWorkingFolder(file: string): string {
  return file.includes('://') ? file : resolve(file);
}

async function readStdin(signal: AbortSignal): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of addAbortSignal(signal, process.stdin) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_RENDER_BYTES) throw tooLarge('The input on stdin', MAX_RENDER_BYTES);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), 'stdin');
}
