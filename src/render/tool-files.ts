import { isJsonObject } from '../model/json.ts';

export const CHART_FILE = 'Chart.yaml';
export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** The tools decode their files with Go, which takes a field's name in any case. So must a check of those files. */
export function fieldValues(map: unknown, field: string): unknown[] {
  const name = new RegExp(`^${field}$`, 'iu');
  return isJsonObject(map) ? Object.entries(map).flatMap(([key, value]) => (name.test(key) ? value : [])) : [];
}

export function fieldTexts(map: unknown, field: string): string[] {
  return fieldValues(map, field).filter((value) => typeof value === 'string');
}
