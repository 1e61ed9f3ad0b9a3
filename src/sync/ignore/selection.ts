import type { JqPath } from '../../customizations/jq/task.ts';
import { dig, isJsonObject } from '../../model/json.ts';
import type { KubeObject, LiveObject } from '../../model/object.ts';
import { type FieldPath, isListItem, matcherFor, nodeAt, pathsOf, setOf, valueAt } from '../fields/field-set.ts';

/** Fields of an object that never count as drift. */
export interface IgnoredFields {
  jsonPointers: readonly string[];
  jqPathExpressions: readonly PathExpression[];
  managedFieldsManagers: readonly string[];
}

export interface PathExpression {
  source: string;
  assertWorks(sample: KubeObject): Promise<void>;
  pathsIn(object: KubeObject): Promise<JqPath[]>;
}

type Key = string | number;
/** All of a value, or some of its keys or items. */
export type Selection = 'all' | Map<Key, Selection>;

/** A value, and what the rules select in it. */
export interface Selected<Value = unknown> {
  value: Value;
  selection: Selection | undefined;
}

export function partOf({ value, selection }: Selected, key: Key): Selected {
  const part = Array.isArray(value) && typeof key === 'number' ? value[key] : dig(value, String(key));
  return { value: part, selection: selection === 'all' ? 'all' : selection?.get(key) };
}

/** Applies the rules to two versions of an object. The live one tells which fields are a manager's. */
export function selectIn(
  wanted: KubeObject,
  live: LiveObject,
  { jsonPointers, jqPathExpressions, managedFieldsManagers }: IgnoredFields,
): Promise<[Selected<KubeObject>, Selected<KubeObject>]> {
  const managed = fieldsOfManagers(managedFieldsManagers, wanted, live);
  const select = async (value: KubeObject): Promise<Selected<KubeObject>> => {
    const byJq = await Promise.all(jqPathExpressions.map((expression) => expression.pathsIn(value)));
    const paths = [
      ...jsonPointers.map(parsePointer),
      ...byJq.flat(),
      ...managed.flatMap((path) => located(value, path)),
    ];
    return {
      value,
      selection: paths.reduce<Selection | undefined>((sum, path) => adding(sum, value, path), undefined),
    };
  };
  return Promise.all([select(wanted), select(live)]);
}

export function isSelected(object: Selected, path: FieldPath): boolean {
  const [keys] = located(object.value, path);
  return keys?.reduce(partOf, object).selection === 'all';
}

function parsePointer(pointer: string): string[] {
  const tokens = pointer.split('/').slice(1);
  return tokens.map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** A manager that made a list item or a map has only its own fields in it, unless the item is not in Git at all. */
function fieldsOfManagers(managers: readonly string[], wanted: KubeObject, live: LiveObject): FieldPath[] {
  const entries = live.metadata.managedFields ?? [];
  const theirs = entries
    .filter(({ manager }) => managers.includes(manager))
    .flatMap(({ fieldsV1 }) => pathsOf(fieldsV1));
  if (theirs.length === 0) return [];
  const everyones = setOf(entries.flatMap(({ fieldsV1 }) => pathsOf(fieldsV1)));
  return theirs.filter((path) => {
    if (isListItem(path.at(-1) ?? '')) return valueAt(wanted, path) === undefined;
    const value = valueAt(live, path);
    const isEmptyMap = isJsonObject(value) && Object.keys(value).length === 0;
    return !isEmptyMap && Object.keys(nodeAt(everyones, path) ?? {}).length === 0;
  });
}

/** The keys and indexes that lead to a field, if the value has it. */
function located(root: unknown, path: FieldPath): [Key[]] | [] {
  let value = root;
  const keys = path.map((step) => {
    const key = Array.isArray(value) && isListItem(step) ? value.findIndex(matcherFor(step)) : step.slice(2);
    ({ value } = partOf({ value, selection: undefined }, key));
    return key;
  });
  return value === undefined ? [] : [keys];
}

/** A path that leads nowhere selects nothing. */
function adding(selection: Selection | undefined, value: unknown, [step, ...rest]: JqPath): Selection | undefined {
  if (value === undefined) return selection;
  if (step === undefined || selection === 'all') return 'all';
  const parts = selection ?? new Map<Key, Selection>();
  // What follows a slice indexes into the slice.
  const [next, ...after] = rest;
  const isIntoSlice = typeof step === 'object' && next !== undefined;
  const keys = keysFor(step, value);
  const chosen = isIntoSlice ? keysFor(next, keys).flatMap((index) => keys[Number(index)] ?? []) : keys;
  for (const key of chosen) {
    const part = adding(parts.get(key), partOf({ value, selection }, key).value, isIntoSlice ? after : rest);
    if (part) parts.set(key, part);
  }
  return parts.size > 0 ? parts : undefined;
}

function keysFor(step: JqPath[number], value: unknown): Key[] {
  if (!Array.isArray(value)) return typeof step === 'string' ? [step] : [];
  if (typeof step === 'object') return [...value.keys()].slice(step.start ?? 0, step.end ?? undefined);
  const index = /^-?\d+$/.test(String(step)) ? Number(step) : NaN;
  return [index < 0 ? index + value.length : index];
}
