import { isDeepStrictEqual } from 'node:util';
import type { ObjectId } from '../../model/identity.ts';
import type { LiveObject } from '../../model/object.ts';
import type { Target } from '../desired/targets.ts';
import { hasSameContent } from '../diff.ts';

/** A field that the server does not know today may come with a newer CRD. */
const UNKNOWN_FIELDS_MS = 180_000;

interface Pair extends Pick<Target, 'object' | 'rules'> {
  live: LiveObject;
  until: number;
}

/** Pairs of desired and live state that a dry run found equal. While neither changes, asking again is pointless. */
export class Verified {
  readonly #pairs = new Map<ObjectId, Pair>();

  has({ id, object, rules }: Target, live: LiveObject): boolean {
    const pair = this.#pairs.get(id);
    if (!pair || Date.now() > pair.until) return false;
    return hasSameContent(pair.live, live) && isDeepStrictEqual([pair.object, pair.rules], [object, rules]);
  }

  add({ id, object, rules, unknownFields }: Target, live: LiveObject): void {
    this.#pairs.set(id, { object, rules, live, until: unknownFields ? Date.now() + UNKNOWN_FIELDS_MS : Infinity });
  }

  retain(targets: readonly Target[]): void {
    const wanted = new Set(targets.map(({ id }) => id));
    for (const id of this.#pairs.keys()) if (!wanted.has(id)) this.#pairs.delete(id);
  }
}
