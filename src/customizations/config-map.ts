import { dig, isJsonObject } from '../model/json.ts';
import { explain, type Explanation } from '../model/problem.ts';
import { parseYaml } from '../model/yaml.ts';
import type { HealthScript } from './script.ts';

/** The older form: one key, with a YAML map from `group/Kind` to its customizations. */
const SINGLE_KEY = 'resource.customizations';
const SPLIT_KEY = /^resource\.customizations\.(health|useOpenLibs)\.(.*)$/;

export interface ConfiguredScripts {
  scripts: HealthScript[];
  /** Entries that could not be read. The others still count. */
  faults: Explanation[];
}

/** The health scripts in the data of argocd-cm. A key for one kind overrides what the single key says of it. */
export function scriptsInConfigMap(data: Readonly<Record<string, string>>): ConfiguredScripts {
  const { scripts, faults } = inSingleKey(data[SINGLE_KEY] ?? '');
  const byPattern = new Map(scripts.map((script) => [script.pattern, script]));
  for (const [key, value] of Object.entries(data)) {
    const [, setting, name] = SPLIT_KEY.exec(key) ?? [];
    if (name === undefined) continue;
    if (!/^([^_]+_)?[^_]+$/.test(name)) {
      faults.push(invalid(`The key ${key} names no kind.`, `End it in <group>_<Kind>. Wildcards go in ${SINGLE_KEY}.`));
      continue;
    }
    const pattern = name === 'all' ? '*/*' : name.replace('_', '/');
    const script = byPattern.get(pattern) ?? { pattern, source: '', openLibs: false, origin: '' };
    if (setting === 'health') byPattern.set(pattern, { ...script, source: value, origin: `${key} in argocd-cm` });
    else if (/^(1|t|true)$/i.test(value.trim())) byPattern.set(pattern, { ...script, openLibs: true });
    else if (/^(0|f|false)$/i.test(value.trim())) byPattern.set(pattern, { ...script, openLibs: false });
    else faults.push(invalid(`The key ${key} is neither true nor false.`, 'Set it to one of the two.'));
  }
  return { scripts: [...byPattern.values()].filter(({ source }) => source !== ''), faults };
}

function inSingleKey(text: string): ConfiguredScripts {
  const unread = (cause: string): ConfiguredScripts => ({
    scripts: [],
    faults: [invalid(`The health scripts in ${SINGLE_KEY} are not in use. ${cause}`, 'Correct that key.')],
  });
  let parsed: unknown;
  try {
    parsed = parseYaml(text, SINGLE_KEY) ?? {};
  } catch (error) {
    return unread(explain(error).message);
  }
  if (!isJsonObject(parsed)) return unread('It is not a map from kinds to their customizations.');
  const scripts = Object.entries(parsed).map(([pattern, entry]) => {
    const source = dig(entry, 'health.lua');
    return {
      pattern,
      source: typeof source === 'string' ? source : '',
      openLibs: dig(entry, 'health.lua.useOpenLibs') === true,
      origin: `${pattern} in ${SINGLE_KEY} in argocd-cm`,
    };
  });
  return { scripts: scripts.filter(({ pattern }) => pattern !== ''), faults: [] };
}

function invalid(message: string, fix: string): Explanation {
  return { reason: 'InvalidCustomization', message: `argocd-cm: ${message}`, fix };
}
