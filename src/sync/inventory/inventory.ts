import { sortedUnique } from '../../model/collections.ts';
import { kindOf, type ObjectRef } from '../../model/identity.ts';
import type { KubeObject } from '../../model/object.ts';

/** Where an app's objects may be. The marks on the objects say which of them are its own. */
export interface Scope {
  /** Sorted, as `Kind.group`. */
  kinds: readonly string[];
  namespaces: readonly string[];
}

export interface InventoryRecord extends Scope {
  /** The renderer as of the last sync that left nothing to prune. */
  tool?: string;
  /** Keeps a mass deletion held after new objects have made it a smaller share of the app. */
  massDeletionPending?: boolean;
}

export interface Inventory {
  readonly record: InventoryRecord | undefined;
  /** Objects known by name, which are found even when someone has removed their member label. */
  readonly remembered: readonly ObjectRef[];
  /** The object that holds the record, if it is on the app's own cluster. */
  readonly home?: ObjectRef;
  /**
   * Resolves only once the record is stored. A run that writes objects saves with `fence`, before and after them.
   * Where runs can overlap, such a save must fail if another run has saved since, even with the record unchanged.
   */
  save(record: InventoryRecord, options?: { fence: boolean }): Promise<void>;
}

export function scopeOf(objects: readonly KubeObject[]): Scope {
  return {
    kinds: sortedUnique(objects.map(kindOf)),
    namespaces: sortedUnique(objects.flatMap(({ metadata }) => metadata.namespace ?? [])),
  };
}

export function unionOf(one: Scope, other: Scope | undefined): Scope {
  return {
    kinds: sortedUnique([...one.kinds, ...(other?.kinds ?? [])]),
    namespaces: sortedUnique([...one.namespaces, ...(other?.namespaces ?? [])]),
  };
}

export function isSameRecord(one: InventoryRecord, other: InventoryRecord | undefined): boolean {
  const text = ({ kinds, namespaces, tool, massDeletionPending = false }: InventoryRecord): string =>
    JSON.stringify([kinds, namespaces, tool, massDeletionPending]);
  return other !== undefined && text(one) === text(other);
}
