import { createReadStream } from 'node:fs';
import { textAt } from '../../health/fields.ts';
import { isJsonObject } from '../../model/json.ts';
import { MAX_RENDER_BYTES, tooLarge } from '../../model/limits.ts';
import { invalidManifest } from '../../model/manifests-shape.ts';
import type { KubeObject } from '../../model/object.ts';
import { codeOf, Problem } from '../../model/problem.ts';
import type { YamlDocument } from '../../model/yaml-compose.ts';
import { parseYamlDocuments } from '../../model/yaml.ts';
import { decodeText, missing, unreadable } from '../../render/tree.ts';
import { STDIN } from '../source-flags.ts';

/** Less is asked of these than of manifests: a sample that is cut down to its status needs no name. */
export async function readSavedObjects(paths: readonly string[]): Promise<KubeObject[]> {
  const objects: KubeObject[][] = [];
  for (const path of paths) {
    const file = path === STDIN ? 'stdin' : path;
    const documents = [...parseYamlDocuments({ text: await readText(path, file), file })];
    if (documents.length === 0) {
      const fix = 'Save an object with "kubectl get KIND NAME -o yaml".';
      throw new Problem({ reason: 'InvalidManifest', message: `${file} is empty.`, fix });
    }
    objects.push(documents.flatMap((document) => objectsIn(document.value, document)));
  }
  return objects.flat();
}

function objectsIn(value: unknown, document: YamlDocument): KubeObject[] {
  const [apiVersion, kind] = [textAt(value, 'apiVersion'), textAt(value, 'kind')];
  if (!isJsonObject(value) || !apiVersion || !kind) {
    const cause = 'This is not a Kubernetes object.';
    throw invalidManifest(document.originOf(value), cause, 'Give it an apiVersion and a kind.');
  }
  if (kind.endsWith('List') && Array.isArray(value.items)) {
    // The API server leaves the type out of a typed list's items.
    const type = { apiVersion, kind: kind.slice(0, -'List'.length) };
    return value.items.flatMap((item) => objectsIn(isJsonObject(item) ? { ...type, ...item } : item, document));
  }
  const metadata = isJsonObject(value.metadata) ? value.metadata : {};
  const finalizers = Array.isArray(metadata.finalizers) ? metadata.finalizers : undefined;
  return [{ ...value, apiVersion, kind, metadata: { ...metadata, name: textAt(metadata, 'name'), finalizers } }];
}

async function readText(path: string, file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === STDIN ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_RENDER_BYTES) throw tooLarge(file, MAX_RENDER_BYTES);
      chunks.push(chunk);
    }
  } catch (error) {
    const code = codeOf(error);
    throw code === undefined ? error : code === 'ENOENT' ? missing(file) : unreadable(file, code);
  }
  return decodeText(Buffer.concat(chunks), file);
}
