import { isDeepStrictEqual } from 'node:util';
import { dig, isJsonObject, type JsonObject } from '../../model/json.ts';
import type { FieldSet, KubeObject } from '../../model/object.ts';
import { byName, writable } from '../diff.ts';
import { isListItem, matcherFor, pathsOf, setOf } from '../fields/field-set.ts';
import { remarked } from '../ownership.ts';
import { partOf, type Selected } from './selection.ts';

/** Whose value an ignored field gets where Git has one too. One that only the live object has always stays. */
export type Winner = 'live' | 'git';

/** Maps whose keys stand alone. Of any other block that Git lacks, a part would be no valid value. */
const LOOSE_MAPS = new Set(['metadata', 'labels', 'annotations', 'data', 'binaryData']);

/**
 * The wanted object with the live one's ignored fields. As in Argo CD, a field that both have is ignored only if the
 * rules select it in both. An object's identity and its owner's marks never are.
 */
export function carried(wanted: Selected<KubeObject>, live: Selected<KubeObject>, winner: Winner): KubeObject {
  const { apiVersion, kind, metadata } = wanted.value;
  const owned = setOf((live.value.metadata.managedFields ?? []).flatMap(({ fieldsV1 }) => pathsOf(fieldsV1)));
  const content = (side: Selected<KubeObject>): Selected => ({ ...side, value: writable(side.value) });
  const merged = mergeMaps(content(wanted), content(live), { winner, owned });
  const {
    labels: _labels,
    annotations: _annotations,
    finalizers: _finalizers,
    ownerReferences: _owners,
    ...identity
  } = metadata;
  const rest = isJsonObject(merged.metadata) ? merged.metadata : {};
  return remarked({ ...merged, apiVersion, kind, metadata: { ...identity, ...rest } }, wanted.value);
}

interface Place {
  winner: Winner;
  /** What any manager owns here. It tells the keys of list items. */
  owned: FieldSet | undefined;
}

function merge(wanted: Selected, live: Selected, place: Place, key?: string): unknown {
  if (!wanted.selection && !live.selection) return wanted.value;
  if (wanted.value == null) return liveOnly(live, key) ?? wanted.value;
  if (live.value === undefined) return place.winner === 'live' && isCovered(wanted) ? undefined : wanted.value;
  if (isJsonObject(wanted.value) && isJsonObject(live.value)) return mergeMaps(wanted, live, place);
  if (wanted.selection === 'all' && live.selection === 'all') {
    if (place.winner === 'live') return live.value;
    if (!Object.keys(place.owned ?? {}).some(isListItem)) return wanted.value;
  }
  return Array.isArray(wanted.value) && Array.isArray(live.value) ? mergeLists(wanted, live, place) : wanted.value;
}

function mergeMaps(wanted: Selected, live: Selected, { winner, owned }: Place): JsonObject {
  const fields = [...new Set([...keysOf(wanted), ...keysOf(live)])].map((key) => [
    key,
    merge(partOf(wanted, key), partOf(live, key), { winner, owned: owned?.[`f:${key}`] }, key),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** An item that only the live list has goes in after the one that it follows there. */
function mergeLists(wanted: Selected, live: Selected, { winner, owned }: Place): unknown[] {
  const [wantedItems, liveItems] = [itemsOf(wanted), itemsOf(live)];
  const pairs = pairUp(wantedItems, liveItems, owned);
  const paired = new Set([...pairs.values()].map(({ item }) => item));
  const followers = new Map<Selected | undefined, unknown[]>([[undefined, []]]);
  let leader: Selected | undefined;
  for (const item of liveItems) {
    if (paired.has(item)) followers.set((leader = item), []);
    else if (isCovered(item)) followers.get(leader)?.push(item.value);
  }
  const merged = wantedItems.flatMap((item) => {
    const pair = pairs.get(item);
    const value = merge(item, pair?.item ?? { value: undefined, selection: undefined }, { winner, owned: pair?.owned });
    return [...(value === undefined ? [] : [value]), ...((pair && followers.get(pair.item)) ?? [])];
  });
  return [...(followers.get(undefined) ?? []), ...merged];
}

type Pairs = Map<Selected, { item: Selected; owned?: FieldSet }>;

/** Finds each wanted item in the live list: by the server's key for it, by its name, by its content, or by its place. */
function pairUp(wanted: Selected[], live: Selected[], owned: FieldSet = {}): Pairs {
  const pairs: Pairs = new Map();
  const free = new Set(live);
  const pairBy = (isSame: (one: Selected, other: Selected) => boolean, fields?: FieldSet, among = wanted): void => {
    for (const one of among) {
      const item = pairs.has(one) ? undefined : firstIn(free, (other) => isSame(one, other));
      if (item && free.delete(item)) pairs.set(one, { item, owned: fields });
    }
  };
  const steps = Object.keys(owned).filter(isListItem);
  for (const step of steps) {
    const isItem = matcherFor(step);
    pairBy(
      (_, other) => isItem(other.value),
      owned[step],
      wanted.filter(({ value }) => isItem(value)),
    );
  }
  if ([wanted, live].every((items) => byName(items.map(({ value }) => value)))) {
    pairBy((one, other) => dig(one.value, 'name') === dig(other.value, 'name'));
    return pairs;
  }
  pairBy((one, other) => isDeepStrictEqual(one.value, other.value));
  if (steps.length > 0) return pairs;
  const rest = new Map([...wanted, ...live].map((item) => [item, unselected(item)]));
  pairBy((one, other) => isDeepStrictEqual(rest.get(one), rest.get(other)));
  pairBy((one, other) => isCovered(one) === isCovered(other));
  return pairs;
}

function firstIn<Item>(items: Iterable<Item>, isIt: (item: Item) => boolean): Item | undefined {
  for (const item of items) if (isIt(item)) return item;
  return undefined;
}

/** What stays of a value that Git does not have. */
function liveOnly(live: Selected, key: string | undefined): unknown {
  if (isCovered(live)) return live.value;
  const kept = Array.isArray(live.value)
    ? itemsOf(live)
        .filter(isCovered)
        .map(({ value }) => value)
    : LOOSE_MAPS.has(key ?? '') &&
      mergeMaps({ value: {}, selection: undefined }, live, { winner: 'live', owned: undefined });
  return kept && Object.keys(kept).length > 0 ? kept : undefined;
}

/** Whether nothing is left once the selected parts are taken out. */
function isCovered(side: Selected): boolean {
  if (!(side.selection instanceof Map)) return side.selection === 'all';
  return (Array.isArray(side.value) ? itemsOf(side) : keysOf(side).map((key) => partOf(side, key))).every(isCovered);
}

function unselected(side: Selected): unknown {
  if (!side.selection) return side.value;
  if (isCovered(side)) return undefined;
  if (Array.isArray(side.value))
    return itemsOf(side)
      .filter((item) => !isCovered(item))
      .map(unselected);
  const keys = keysOf(side).filter((key) => !isCovered(partOf(side, key)));
  return Object.fromEntries(keys.map((key) => [key, unselected(partOf(side, key))]));
}

function keysOf({ value }: Selected): string[] {
  return isJsonObject(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];
}

function itemsOf(list: Selected): Selected[] {
  return Array.isArray(list.value) ? list.value.map((_, index) => partOf(list, index)) : [];
}
