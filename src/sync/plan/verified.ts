import { isDeepStrictEqual } from 'node:util';
import type { ObjectId } from '../../model/identity.ts';
import type { KubeObject, LiveObject } from '../../model/object.ts';
import type { Target } from '../desired/targets.ts';
import { hasSameContent } from '../diff.ts';

/** Pairs of desired and live state that a dry run found equal. While neither changes, asking again is pointless. */
export class Verified {
  readonly #pairs = new Map<ObjectId, { desired: KubeObject; live: LiveObject }>();

  has({ id, object }: Target, live: LiveObject): boolean {
    const pair = this.#pairs.get(id);
    return pair !== undefined && hasSameContent(pair.live, live) && isDeepStrictEqual(pair.desired, object);
  }

  add({ id, object }: Target, live: LiveObject): void {
    this.#pairs.set(id, { desired: object, live });
  }

  retain(targets: readonly Target[]): void {
    const wanted = new Set(targets.map(({ id }) => id));
    for (const id of this.#pairs.keys()) if (!wanted.has(id)) this.#pairs.delete(id);
  }
}
