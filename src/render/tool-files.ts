import { isJsonObject } from '../model/json.ts';

export const CHART_FILE = 'Chart.yaml';
/** Charts of `apiVersion: v1` list their dependencies in requirements.yaml. */
export const LIST_FILES = [CHART_FILE, 'requirements.yaml'];
export const LOCK_FILES = ['Chart.lock', 'requirements.lock'];
/** Starts the repository of a dependency that is a folder. */
export const LOCAL = 'file://';
export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The tools decode their files with Go, which takes a field's name in any case. So must a check of those files. */
export function fieldValues(map: unknown, field: string): unknown[] {
  return isJsonObject(map) ? Object.entries(map).flatMap(([key, value]) => (isField(key, field) ? value : [])) : [];
}

export function isField(key: string, field: string): boolean {
  return new RegExp(`^${field}$`, 'iu').test(key);
}

/** A copy in which `change` has replaced each value at a path of fields, one at a time. Lists are passed through. */
export async function mapField(
  value: unknown,
  path: readonly string[],
  change: (value: unknown) => Promise<unknown>,
): Promise<unknown> {
  const [field, ...rest] = path;
  if (Array.isArray(value)) {
    const items: unknown[] = [];
    for (const item of value) items.push(await mapField(item, path, change));
    return items;
  }
  if (field === undefined) return change(value);
  if (!isJsonObject(value)) return value;
  const copy = { ...value };
  for (const key of Object.keys(value)) if (isField(key, field)) copy[key] = await mapField(value[key], rest, change);
  return copy;
}

export function fieldTexts(map: unknown, field: string): string[] {
  return fieldValues(map, field).filter((value) => typeof value === 'string');
}
