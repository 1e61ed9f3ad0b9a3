import { isDeepStrictEqual } from 'node:util';
import { hasCode } from '../../kube/api-error.ts';
import { dig, isJsonObject } from '../../model/json.ts';
import type { KubeObject, LiveObject } from '../../model/object.ts';
import type { SyncContext } from '../context.ts';
import { writable } from '../diff.ts';
import { estimate } from '../fields/estimate.ts';
import { without } from '../fields/field-set.ts';
import type { Change } from './plan.ts';

/**
 * The object as the server would store it after the change. A dry run cannot see a handover, so the strays are removed
 * here, and a second dry run validates the result and puts back those that are defaults.
 */
export async function predict(change: Change, { client, signal }: SyncContext): Promise<LiveObject> {
  const { target, live, body, handover } = change;
  const applying = client.apply(target.resource, body, { dryRun: true, signal });
  if (!live || !handover?.strays.length) return applying;

  let wanted: KubeObject;
  try {
    const applied = await applying;
    if (applied.metadata.uid !== live.metadata.uid) return applied;
    wanted = without(applied, handover.strays);
  } catch (error) {
    // Git's field and a stray may exclude each other, as two probe handlers or two volume sources do.
    if (!hasCode(error, 422)) throw error;
    wanted = estimate(body, live, handover);
  }
  const patch = mergePatch(writable(live), writable(wanted));
  return client.patch(target.resource, live.metadata, { type: 'merge', body: patch, dryRun: true, signal });
}

function mergePatch(from: unknown, to: unknown): unknown {
  if (!isJsonObject(from) || !isJsonObject(to)) return to ?? null;
  const changed = Object.keys({ ...from, ...to }).filter((key) => !isDeepStrictEqual(dig(from, key), dig(to, key)));
  return Object.fromEntries(changed.map((key) => [key, mergePatch(dig(from, key), dig(to, key))]));
}
