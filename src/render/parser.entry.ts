import { serialize } from 'node:v8';
import { parentPort } from 'node:worker_threads';
import { type ManifestText, parseManifestTexts } from '../model/manifests.ts';
import { explain, type Explanation, Problem, Problems } from '../model/problem.ts';
import { parseYaml } from '../model/yaml.ts';

export type ParseTask = { manifests: readonly ManifestText[] } | { text: string; file: string };
/** Values come back in batches, so that the main thread can take them in a little at a time. */
export type ParseReply = { batches: Uint8Array[] } | { faults: Explanation[] };

const BATCH_SIZE = 250;

function reply(task: ParseTask): ParseReply {
  try {
    const values = 'manifests' in task ? parseManifestTexts(task.manifests) : [parseYaml(task.text, task.file)];
    const batches: Uint8Array[] = [];
    for (let at = 0; at < values.length; at += BATCH_SIZE) batches.push(serialize(values.slice(at, at + BATCH_SIZE)));
    return { batches };
  } catch (error) {
    if (error instanceof Problems) return { faults: [...error.all] };
    if (error instanceof Problem) return { faults: [explain(error)] };
    throw error;
  }
}

parentPort?.on('message', (task: ParseTask) => parentPort?.postMessage(reply(task)));
