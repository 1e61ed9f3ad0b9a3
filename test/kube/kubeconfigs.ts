import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stringifyYaml } from '../../src/model/yaml.ts';
import { scratchFolder } from '../programs/scratch.ts';

/** A folder that lasts as long as the test. `write` returns the file's path. */
export async function scratchFiles() {
  const dir = await scratchFolder();
  const write = async (name: string, content: string | Buffer | object): Promise<string> => {
    const path = join(dir, name);
    await mkdir(dirname(path), { recursive: true });
    const bytes = typeof content === 'string' || Buffer.isBuffer(content) ? content : stringifyYaml(content);
    await writeFile(path, bytes, { mode: 0o700 });
    return path;
  };
  return { dir, write };
}

/** A kubeconfig of one context, whose parts are all named `main`. */
export function kubeconfigOf(cluster: object, user: object = {}, context: object = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'main',
    clusters: [{ name: 'main', cluster }],
    users: [{ name: 'main', user }],
    contexts: [{ name: 'main', context: { cluster: 'main', user: 'main', ...context } }],
  };
}
