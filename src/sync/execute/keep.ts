import { hasCode } from '../../kube/api-error.ts';
import { describeObject, refOf } from '../../model/identity.ts';
import { type Explanation, Problem } from '../../model/problem.ts';
import { isOwnedBy, OWNER, TRACKING_ID } from '../ownership.ts';
import { inParallel } from '../parallel.ts';
import type { Found, Removal } from '../plan/plan.ts';
import { CONFLICT_ATTEMPTS } from './delete.ts';
import { noteGone, report, type Run } from './run.ts';

/** Owners go first. Were a run cut after releasing only a dependent, the next would see no reason to keep its owner. */
export async function keepAll(removals: readonly Removal[], run: Run): Promise<void> {
  const waiting = new Map(removals.filter((removal) => removal.keep).map((kept) => [kept.live.metadata.uid, kept]));
  while (waiting.size > 0) {
    const all = [...waiting.values()];
    const owners = all.filter(({ live }) => !live.metadata.ownerReferences?.some(({ uid }) => waiting.has(uid)));
    await inParallel(owners.length > 0 ? owners : all, async (removal) => {
      if (removal.keep) await keep(removal, removal.keep, run);
      waiting.delete(removal.live.metadata.uid);
    });
  }
}

/** An object that outlives its app loses the app's marks, so that another app may adopt it. */
export async function keep(found: Found, why: Explanation, run: Run): Promise<void> {
  run.removed.set(found.id, 'kept');
  if (run.policy.occasion === 'Delete') {
    if (why.reason === 'Paused')
      throw new Problem({ ...why, message: `${describeObject(found.live)}: ${why.message}` });
    if (!run.policy.refusalOf?.(refOf(found.live))) await release(found, run);
    noteGone(run, found);
  }
  report(run, { object: found.live, resource: found.resource }, { result: 'kept', why });
}

async function release({ resource, live: { metadata } }: Found, { context }: Run): Promise<void> {
  const { client, owner, signal } = context;
  const marks = { labels: { [owner.label.key]: null }, annotations: { [TRACKING_ID]: null, [OWNER]: null } };
  for (let attempt = 1; ; attempt++) {
    const live = await client.get(resource, metadata, { signal });
    if (!live || !isOwnedBy(live, owner)) return;
    const body = { metadata: { ...marks, resourceVersion: live.metadata.resourceVersion } };
    try {
      await client.patch(resource, metadata, { type: 'merge', body, signal });
      return;
    } catch (error) {
      if (!hasCode(error, 404, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
    }
  }
}
