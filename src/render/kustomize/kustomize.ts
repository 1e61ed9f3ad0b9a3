import { isAbsolute, join } from 'node:path';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import type { ManifestText } from '../../model/manifests.ts';
import { Problem } from '../../model/problem.ts';
import type { Job } from '../job.ts';
import { runTool } from '../run-tool.ts';
import { Stage } from '../stage.ts';
import { asSentence, fixFor } from '../tool-errors.ts';
import { fieldTexts, KUSTOMIZATION_FILES } from '../tool-files.ts';
import { leavesRoot, missing } from '../tree.ts';
import { editKustomization } from './edits.ts';

/** The fields that can name another folder. Kustomize itself keeps every file inside the folder that names it. */
const FOLDER_FIELDS = ['resources', 'bases', 'components', 'generators', 'transformers', 'validators'];

const FIXES = [
  [/--enable-helm/, 'helmCharts is not supported yet. Render the chart as an app of its own.'],
  [/plugin/i, 'Plugins are off. Use the built-in generators and transformers.'],
  [/is not in or below/, "Move the file into the kustomization's folder, or give it a kustomization of its own."],
  [
    /\bgit\b.*(?:fetch|exit status)/s,
    'Check the address of the remote base, and that it can be read without a password.',
  ],
  [/no such file or directory/, 'Correct the path in the kustomization, or add the file.'],
] as const;

interface Kustomization {
  folder: string;
  file: string;
  content: JsonObject;
}

export async function renderKustomize(job: Job): Promise<ManifestText[][]> {
  const { request, tree, source } = job;
  const top = await readKustomization(job, source.path);
  if (!top) {
    const fix = "Name a kustomization's folder, or leave out the Kustomize options.";
    throw missing(tree.describe(join(source.path, 'kustomization.yaml')), fix);
  }
  const needsCopy = !tree.isTrusted || Object.keys(request.kustomize ?? {}).length > 0;
  const { folder, fetches } = needsCopy ? await stageWithEdits(job, top) : { folder: source.path, fetches: false };
  const text = await runTool(job, {
    program: 'kustomize',
    args: ['build', '--', folder],
    fetches,
    failure: (cause) =>
      new Problem({
        reason: 'KustomizeFailed',
        message: `Kustomize could not build ${tree.describe(source.path)}: ${asSentence(innermost(cause))}`,
        fix: fixFor(cause, FIXES) ?? 'Correct the kustomization. "kustomize build" shows the whole error.',
      }),
  });
  return [[{ text, file: tree.describe(join(top.folder, top.file)), generated: true }]];
}

async function readKustomization(job: Job, folder: string): Promise<Kustomization | undefined> {
  for (const file of KUSTOMIZATION_FILES) {
    const content = await job.readYaml(join(folder, file));
    if (content !== undefined) return { folder, file, content: isJsonObject(content) ? content : {} };
  }
  return undefined;
}

/** Copies the edited kustomization and every local folder that it leads to. */
async function stageWithEdits(job: Job, top: Kustomization): Promise<{ folder: string; fetches: boolean }> {
  const stage = await Stage.open(job);
  const { path } = await stage.add(top.folder);
  const options = job.request.kustomize ?? {};
  const content = editKustomization(top.content, { ...options, components: await wantedComponents(job) });
  const queue = new Map([[path, { ...top, folder: path, content }]]);
  let fetches = false;

  for (const each of queue.values()) {
    await stage.write(join(each.folder, each.file), each.content);
    for (const entry of FOLDER_FIELDS.flatMap((field) => fieldTexts(each.content, field))) {
      if (!job.tree.isTrusted && (isAbsolute(entry) || /^(?:git::)?file:/i.test(entry))) throw leavesRoot(entry);
      const found = await stage.add(job.tree.join(each.folder, entry));
      fetches ||= !found.stats && /^[\w.@-]+:\S|^github\.com\//i.test(entry);
      if (!found.stats?.isDirectory() || queue.has(found.path)) continue;
      const base = await readKustomization(job, found.path);
      if (base) queue.set(found.path, base);
    }
  }
  return { folder: stage.pathOf(path), fetches };
}

async function wantedComponents({ request, tree, source }: Job): Promise<readonly string[]> {
  const { components = [], ignoreMissingComponents } = request.kustomize ?? {};
  if (!ignoreMissingComponents) return components;
  const found = await Promise.all(components.map((path) => tree.find(tree.join(source.path, path))));
  return components.filter((_, index) => found[index]?.stats);
}

/** Kustomize tries each entry as a file and then as a folder, and reports both attempts at every level of bases. */
function innermost(cause: string): string {
  const deepest = cause.split(/recursed accumulation of path /).at(-1) ?? cause;
  return deepest
    .replace(/accumulating resources: (?:accumulation err=')?(?=accumulating)/, '')
    .replace(/evalsymlink failure on '[^']*' : lstat /g, '')
    .replace(/': must build at directory: .*(?:file is not directory|no such file or directory)"*$/s, '');
}
