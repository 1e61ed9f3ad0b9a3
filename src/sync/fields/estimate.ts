import { isDeepStrictEqual } from 'node:util';
import { dig, isJsonObject } from '../../model/json.ts';
import type { FieldSet, KubeObject, LiveObject } from '../../model/object.ts';
import { droppedBy, isListItem, matcherFor, pathsOf, setOf, without } from './field-set.ts';
import { DAVIT } from './managers.ts';
import type { Handover } from './handover.ts';

/** What an apply would leave, bar defaults and admission. It is for where the server cannot be asked. */
export function estimate(desired: KubeObject, live: LiveObject, handover: Handover | undefined): KubeObject {
  const entries = handover?.managedFields ?? live.metadata.managedFields ?? [];
  const ours = entries.find(({ manager, operation }) => manager === DAVIT && operation === 'Apply');
  const others = entries.filter((entry) => entry !== ours);
  const remaining = without(live, droppedBy(desired, pathsOf(ours?.fieldsV1), others));
  return overlay(remaining, desired, setOf(entries.flatMap(({ fieldsV1 }) => pathsOf(fieldsV1)))) as KubeObject;
}

/** `owned` tells the keys of list items, for which the server has a schema. */
function overlay(below: unknown, above: unknown, owned: FieldSet = {}): unknown {
  if (Array.isArray(below) && Array.isArray(above)) return overlayList(below, above, owned);
  if (!isJsonObject(below) || !isJsonObject(above)) return above;
  const fields = Object.entries(above).map(([key, value]) => [key, overlay(dig(below, key), value, owned[`f:${key}`])]);
  return { ...below, ...Object.fromEntries(fields) };
}

function overlayList(below: unknown[], above: unknown[], owned: FieldSet): unknown[] {
  const keys = Object.entries(owned)
    .filter(([step]) => isListItem(step))
    .map(([step, fields]) => ({ isItem: matcherFor(step), fields }));
  if (keys.length === 0) {
    // The list is replaced whole. If it only lacks some of the live fields, those are most likely defaults.
    const merged = above.map((item, index) => overlay(below[index], item));
    return isDeepStrictEqual(merged, below) ? below : above;
  }
  const undeclared = new Set(below);
  const declared = above.map((item) => {
    const key = keys.find(({ isItem }) => isItem(item));
    const old = key && below.find(key.isItem);
    undeclared.delete(old);
    return overlay(old, item, key?.fields);
  });
  return [...declared, ...undeclared];
}
