import { hasCode } from '../../kube/api-error.ts';
import type { LiveObject } from '../../model/object.ts';
import { type Explanation, Problem } from '../../model/problem.ts';
import { about } from '../desired/targets.ts';
import { isProvablyUnchanged } from '../fields/unchanged.ts';
import { keepMarkOf } from '../keep-marks.ts';
import { claimOn } from '../ownership.ts';
import { draftChange } from '../plan/draft.ts';
import type { Change } from '../plan/plan.ts';
import { CONFLICT_ATTEMPTS, deleteGuarded } from './delete.ts';
import type { Run } from './run.ts';
import { waitUntilGone } from './wait.ts';

/** No object has this version, so an apply that names it can create an object but never take over one. */
const CREATE_ONLY = '1';

/**
 * Writes one object, on condition that it is still the version whose ownership was checked. If someone wrote in
 * between, ownership is checked again.
 */
export async function write(planned: Change, run: Run): Promise<LiveObject> {
  const { client, owner, signal, verified } = run.context;
  const { target } = planned;
  let change = planned;
  run.hasWritten = true;
  for (let attempt = 1; ; attempt++) {
    if (change.check.state === 'rejected' && !change.check.error) throw new Problem(change.check.why);
    if (change.action === 'unchanged' && change.live) return change.live;
    try {
      const written = await send(change, run);
      if (verified && !isProvablyUnchanged(change.body, written)) verified.add(target, written);
      run.context.onWrite?.(target.resource, written);
      return written;
    } catch (error) {
      const hasMoved = hasCode(error, 409) || (change.handover !== undefined && hasCode(error, 404));
      if (!hasMoved || attempt === CONFLICT_ATTEMPTS) throw error;
    }
    change = draftChange(target, await client.get(target.resource, target.object.metadata, { signal }), owner);
  }
}

async function send(change: Change, run: Run): Promise<LiveObject> {
  const { client, signal } = run.context;
  const { target, body, handover } = change;
  let { live } = change;
  if (live && change.action === 'recreate') {
    await clearAway(change, live, run);
    live = undefined;
  } else if (live && handover) {
    const metadata = { resourceVersion: live.metadata.resourceVersion, managedFields: handover.managedFields };
    live = await client.patch(target.resource, live.metadata, { type: 'merge', body: { metadata }, signal });
  }
  const condition = { uid: live?.metadata.uid, resourceVersion: live?.metadata.resourceVersion ?? CREATE_ONLY };
  return client.apply(target.resource, { ...body, metadata: { ...body.metadata, ...condition } }, { signal });
}

async function clearAway({ target }: Change, live: LiveObject, run: Run): Promise<void> {
  const found = { id: target.id, resource: target.resource, live };
  const veto = (current: LiveObject): Explanation | undefined => {
    const claim = claimOn(current, run.context.owner);
    if (claim.by === 'another') return { reason: 'OwnedByAnother', message: `It belongs to ${claim.owner}.` };
    const mark = keepMarkOf(current, 'Delete', []);
    return mark === undefined ? undefined : { reason: 'MarkedKeep', message: `It is marked "${mark}".` };
  };
  const deletion = live.metadata.deletionTimestamp
    ? { state: 'terminating' as const }
    : await deleteGuarded(found, veto, run);
  if (deletion.state === 'kept') {
    const message = `It cannot be recreated. ${deletion.why.message}`;
    throw new Problem(about(target, { ...deletion.why, message, fix: 'Plan again to see how it stands now.' }));
  }
  if (deletion.state === 'terminating') await waitUntilGone([found], run);
}
