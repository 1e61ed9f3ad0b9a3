import { readFile, rm, writeFile } from 'node:fs/promises';
import { toDotPath } from 'zod/v4/core';
import { dig, isJsonObject } from '../../model/json.ts';
import { codeOf, explain, Problem } from '../../model/problem.ts';
import { parseYamlDocuments, stringifyYaml } from '../../model/yaml.ts';
import { type Cluster, type Context, kubeconfigSchema, type User } from './schema.ts';

interface SettingsOf {
  cluster: Cluster;
  user: User;
  context: Context;
}

/** A cluster, a user or a context. The paths in it are relative to its file. */
export interface Entry<Settings> {
  role: keyof SettingsOf;
  name: string;
  file: string;
  settings: Partial<Settings>;
}

export interface Kubeconfig {
  currentContext: string | undefined;
  clusters: Entry<Cluster>[];
  users: Entry<User>[];
  contexts: Entry<Context>[];
}

/** Undefined when there is no such file. */
export async function readKubeconfig(file: string): Promise<Kubeconfig | undefined> {
  const document = await readDocument(file);
  if (document === undefined) return undefined;
  const { data, error } = kubeconfigSchema.safeParse(document);
  if (!data) {
    const faults = error.issues.map(({ path, message }) => `${toDotPath(path) || 'the top level'}: ${message}`);
    throw invalidKubeconfig(`${file} is not a kubeconfig. At ${faults[0]}.`, 'Correct it, or name another file.');
  }
  return {
    currentContext: data['current-context'],
    clusters: entriesOf(file, 'cluster', data.clusters),
    users: entriesOf(file, 'user', data.users),
    contexts: entriesOf(file, 'context', data.contexts),
  };
}

function entriesOf<Role extends keyof SettingsOf>(
  file: string,
  role: Role,
  listed: ({ name?: string } & Partial<Record<Role, SettingsOf[Role]>>)[] = [],
): Entry<SettingsOf[Role]>[] {
  const seen = new Set<string>();
  return listed.map((item) => {
    const entry = { role, name: item.name ?? '', file, settings: item[role] ?? {} };
    if (seen.has(entry.name)) throw invalidEntry(entry, 'is defined twice', 'Remove or rename one of them.');
    seen.add(entry.name);
    return entry;
  });
}

async function readDocument(file: string): Promise<unknown> {
  const text = await readTextIfThere(file);
  if (text === undefined) return undefined;
  // As in kubectl, only the first document counts.
  const [first] = parseYamlDocuments({ text, file });
  return first?.value ?? {};
}

async function readTextIfThere(file: string): Promise<string | undefined> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw invalidKubeconfig(`${file} is not UTF-8 text.`, 'Save it as UTF-8.');
    }
    throw invalidKubeconfig(`Cannot read ${file}: ${explain(error).message}.`, 'Name a file that you may read.');
  }
}

/** Writes into a user's auth-provider, under the lock file that kubectl uses. */
export async function saveAuthProvider({ file, name }: Entry<User>, changes: Record<string, string>): Promise<void> {
  const lock = `${file}.lock`;
  try {
    await writeFile(lock, '', { flag: 'wx' });
    try {
      const document = await readDocument(file);
      const user = [dig(document, 'users')].flat().find((item) => dig(item, 'name') === name);
      const config = dig(user, 'user', 'auth-provider', 'config');
      if (!isJsonObject(config)) return;
      Object.assign(config, changes);
      await writeFile(file, stringifyYaml(document));
    } finally {
      await rm(lock);
    }
  } catch (error) {
    throw invalidKubeconfig(
      `Cannot save the new tokens in ${file}: ${explain(error).message}.`,
      `Make the file and its folder writable, and remove ${lock} if it was left behind.`,
    );
  }
}

export function invalidKubeconfig(message: string, fix: string): Problem {
  return new Problem({ reason: 'InvalidKubeconfig', message, fix });
}

export function invalidEntry({ role, name, file }: Entry<unknown>, fault: string, fix: string): Problem {
  return invalidKubeconfig(`The ${role} ${JSON.stringify(name)} in ${file} ${fault}.`, fix);
}
