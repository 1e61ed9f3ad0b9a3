import { hasCode } from '../../kube/api-error.ts';
import type { LiveObject } from '../../model/object.ts';
import { pauseOf } from '../../model/pause.ts';
import { type Explanation, Problem } from '../../model/problem.ts';
import { about } from '../desired/targets.ts';
import { isProvablyUnchanged } from '../fields/unchanged.ts';
import { claimOn } from '../ownership.ts';
import { keepMarkVeto, notOurs } from '../plan/guards.ts';
import { type Action, type Change, isRejected } from '../plan/plan.ts';
import { redraft } from '../plan/tailor.ts';
import { CONFLICT_ATTEMPTS, deleteGuarded } from './delete.ts';
import type { Run } from './run.ts';
import { waitUntilGone } from './wait.ts';

/** No object has this version, so an apply that names it can create an object but never take over one. */
const CREATE_ONLY = '1';

/** Davit's own refusal, of an object that changed hands after it was checked. */
export class Refused extends Problem {}

/**
 * Writes one object, on condition that it is still the version whose ownership was checked. If someone wrote in
 * between, ownership is checked again, so the action that was taken may not be the planned one.
 */
export async function write(planned: Change, run: Run): Promise<{ live: LiveObject; action: Action }> {
  const { context } = run;
  const { target } = planned;
  let change = planned;
  for (let attempt = 1; ; attempt++) {
    if (change.action === 'unchanged' && change.live) return { live: change.live, action: planned.action };
    if (change.live && (change.action === 'paused' || pauseOf(change.live)))
      return { live: change.live, action: 'paused' };
    try {
      const live = await send(change, run);
      if (context.verified && !isProvablyUnchanged(change.body, live)) context.verified.add(target, live);
      context.onWrite?.(target.resource, live);
      return { live, action: change.action };
    } catch (error) {
      const hasMoved = hasCode(error, 409) || (change.handover !== undefined && hasCode(error, 404));
      if (!hasMoved || attempt === CONFLICT_ATTEMPTS) throw error;
    }
    change = await redraft(target, context);
    if (isRejected(change)) throw new Refused(change.check.why);
  }
}

async function send(change: Change, run: Run): Promise<LiveObject> {
  const { client, signal } = run.context;
  const { target, body, handover } = change;
  let { live } = change;
  run.hasWritten = true;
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
  if (live.metadata.deletionTimestamp) return waitUntilGone([found], run);

  const { owner } = run.context;
  const isUnowned = (object: LiveObject): boolean => claimOn(object, owner).by === 'nobody';
  const veto = (current: LiveObject): Explanation | undefined =>
    (isUnowned(live) && isUnowned(current) ? undefined : notOurs(current, { owner })) ??
    pauseOf(current)?.why ??
    keepMarkVeto(current, 'Delete', []);
  const deletion = await deleteGuarded(found, veto, run);
  if (deletion.state === 'kept') {
    const message = `It cannot be recreated. ${deletion.why.message}`;
    throw new Refused(about(target, { ...deletion.why, message, fix: 'Plan again to see how it stands now.' }));
  }
  if (deletion.state === 'terminating') await waitUntilGone([found], run);
}
