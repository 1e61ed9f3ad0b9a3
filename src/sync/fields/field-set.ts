import { isDeepStrictEqual } from 'node:util';
import { dig, isJsonObject, type JsonObject, parseJson } from '../../model/json.ts';
import type { FieldSet, ManagedFieldsEntry } from '../../model/object.ts';

/** Steps of a FieldSet, from the root of an object to one field or list item. */
export type FieldPath = readonly string[];

export function pathsOf(set: FieldSet = {}, above: FieldPath = []): FieldPath[] {
  return Object.entries(set).flatMap(([step, below]) => {
    if (step === '.') return [above];
    return Object.keys(below).length === 0 ? [[...above, step]] : pathsOf(below, [...above, step]);
  });
}

export function setOf(paths: readonly FieldPath[]): FieldSet {
  const root: FieldSet = {};
  const ends = paths.map((path) => path.reduce((node, step) => (node[step] ??= {}), root));
  for (const node of ends) if (Object.keys(node).length > 0) node['.'] = {};
  return root;
}

/** The part of a set at or beneath a path. */
export function nodeAt(set: FieldSet | undefined, path: FieldPath): FieldSet | undefined {
  return path.reduce((node, step) => node?.[step], set);
}

export function isWithin(path: FieldPath, block: FieldPath): boolean {
  return block.every((step, index) => step === path[index]);
}

export function isListItem(step: string): boolean {
  return step.startsWith('k:') || step.startsWith('v:');
}

/**
 * What the server removes when the owner of `paths` applies `desired`: the outermost places that it no longer
 * declares and that no other manager holds. Owning a field holds the maps above it, but not the list items.
 */
export function droppedBy(
  desired: unknown,
  paths: readonly FieldPath[],
  others: readonly ManagedFieldsEntry[],
): FieldPath[] {
  const isHeld = (path: FieldPath): boolean =>
    others.some(({ fieldsV1 }) => {
      const node = nodeAt(fieldsV1, path);
      return node && (!isListItem(path.at(-1) ?? '') || '.' in node || Object.keys(node).length === 0);
    });
  const search = (set: FieldSet, above: FieldPath): FieldPath[] =>
    Object.entries(set).flatMap(([step, below]) => {
      if (step === '.') return [];
      const path = [...above, step];
      return valueAt(desired, path) === undefined && !isHeld(path) ? [path] : search(below, path);
    });
  return search(setOf(paths), []);
}

/** Tells the list item that a `k:` or `v:` step stands for. A manifest may leave a part of the key to its default. */
export function matcherFor(step: string): (item: unknown) => boolean {
  const wanted = parseJson(step.slice(2));
  if (step.startsWith('v:') || !isJsonObject(wanted)) return (item) => isDeepStrictEqual(item, wanted);
  const key = Object.entries(wanted);
  return (item) => key.every(([name, value]) => (dig(item, name) ?? (name === 'protocol' ? 'TCP' : value)) === value);
}

function child(value: unknown, step: string): unknown {
  if (step.startsWith('f:')) return dig(value, step.slice(2));
  return Array.isArray(value) ? value.find(matcherFor(step)) : undefined;
}

export function valueAt(value: unknown, path: FieldPath): unknown {
  return path.reduce(child, value);
}

/** A copy with one place changed, or removed when `replacement` is undefined. Everything else is shared. */
export function withValueAt<Value>(value: Value, [step, ...rest]: FieldPath, replacement: unknown): Value {
  if (step === undefined) return replacement as Value;
  const current = child(value, step);
  if (current === undefined) return value;
  const next = withValueAt(current, rest, replacement);
  if (Array.isArray(value)) {
    const index = value.indexOf(current);
    return (next === undefined ? value.toSpliced(index, 1) : value.with(index, next)) as Value;
  }
  const { [step.slice(2)]: _old, ...others } = value as JsonObject;
  return (next === undefined ? others : { ...value, [step.slice(2)]: next }) as Value;
}

export function without<Value>(value: Value, paths: readonly FieldPath[]): Value {
  return paths.reduce((rest, path) => withValueAt(rest, path, undefined), value);
}

/** `.name`, or `["a.b/c"]` for a key that would read as several. */
export function formatKey(key: string): string {
  return /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

export function formatPath(path: FieldPath): string {
  const steps = path.map((step) => {
    if (step.startsWith('f:')) return formatKey(step.slice(2));
    const key = parseJson(step.slice(2));
    if (!isJsonObject(key)) return `[${step.slice(2)}]`;
    return `[${Object.entries(key)
      .map(([name, value]) => `${name}=${String(value)}`)
      .join(',')}]`;
  });
  return steps.join('').replace(/^\./, '');
}
