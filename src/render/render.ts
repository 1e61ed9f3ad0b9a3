import { join } from 'node:path';
import { Problem } from '../model/problem.ts';
import { Job, type Renderer } from './job.ts';
import type { Rendered, RenderRequest, Tool } from './renderer.ts';
import { withSamples } from './samples.ts';
import { CHART_FILE, KUSTOMIZATION_FILES } from './tool-files.ts';

const RENDERERS: Record<Tool, () => Promise<Renderer>> = {
  Directory: async () => (await import('./directory/directory.ts')).renderDirectory,
  Helm: async () => (await import('./helm/helm.ts')).renderHelm,
  Kustomize: async () => (await import('./kustomize/kustomize.ts')).renderKustomize,
};

/** All of an app's objects, or a Problem. Never some of them: what is missing would be pruned. */
export async function render(request: RenderRequest): Promise<Rendered> {
  request.signal?.throwIfAborted();
  const job = await Job.open(request);
  try {
    const tool = await toolOf(job);
    const [renderer, parser] = await Promise.all([RENDERERS[tool](), job.parser()]);
    const runs = await Promise.all((await renderer(job)).map((texts) => parser.manifests(texts)));
    return { tool, manifests: withSamples(runs), inputs: job.inputs() };
  } finally {
    await job.close();
  }
}

export async function detectTool(request: RenderRequest): Promise<Tool> {
  return toolOf(await Job.open(request));
}

async function toolOf({ request, tree, source }: Job): Promise<Tool> {
  const blocks = { Directory: request.directory, Helm: request.helm, Kustomize: request.kustomize };
  const [chosen, ...others] = (Object.keys(blocks) as Tool[]).filter((tool) => blocks[tool]);
  if (others.length > 0) {
    throw new Problem({
      reason: 'ToolConflict',
      message: `There are options for ${[chosen, ...others].join(' and ')}, but only one tool can render a source.`,
      fix: 'Remove the options of the tools that do not apply.',
    });
  }
  if (chosen) return chosen;
  if (!source.stats?.isDirectory()) return source.path.endsWith('.tgz') ? 'Helm' : 'Directory';
  const has = async (name: string): Promise<boolean> => (await tree.find(join(source.path, name))).stats !== undefined;
  // With both, Kustomize wins, as in Argo CD.
  for (const name of KUSTOMIZATION_FILES) if (await has(name)) return 'Kustomize';
  return (await has(CHART_FILE)) ? 'Helm' : 'Directory';
}
