import { hasCode } from '../../kube/api-error.ts';
import { groupBy } from '../../model/collections.ts';
import { describeObject, formatKind, refOf } from '../../model/identity.ts';
import { explain, type Explanation, Problem, throwIfAny } from '../../model/problem.ts';
import { isCustomKind, isFoundation, NAMESPACE, rankOf, waveOf } from '../order.ts';
import { isOwnedBy, OWNER, TRACKING_ID } from '../ownership.ts';
import { inParallel } from '../parallel.ts';
import { contentsOf } from '../plan/cascade.ts';
import { isRefusal } from '../plan/dry-run.ts';
import { contentsVeto, vetoOf } from '../plan/guards.ts';
import type { Found, Removal } from '../plan/plan.ts';
import { lacksRights } from '../plan/rejections.ts';
import { CONFLICT_ATTEMPTS, deleteGuarded, type Deletion } from './delete.ts';
import { report, type Run } from './run.ts';
import { waitUntilGone } from './wait.ts';

/** Finds a missing right before anything is deleted, rather than halfway. */
export async function checkRightToDelete({ deletions, context: { client, signal } }: Run): Promise<void> {
  const samples = new Map(
    deletions.map((found) => [`${formatKind(found.resource)}/${found.live.metadata.namespace}`, found]),
  );
  const refusals = await inParallel([...samples.values()], async ({ resource, live }) => {
    try {
      await client.delete(resource, live.metadata, { dryRun: true, signal });
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (lacksRights(error)) return explain(error);
    }
    return undefined;
  });
  throwIfAny(refusals.filter((refusal) => refusal !== undefined));
}

/**
 * Deletes in the reverse of the order of applying. Each stage is gone before the next begins, so that a custom resource
 * outlives neither its operator nor its CRD.
 */
export async function prune(removals: readonly Removal[], waitForLast: boolean, run: Run): Promise<void> {
  const stages = inStages(
    removals.filter(({ id }) => !run.gone.has(id)),
    run,
  );
  for (const [index, stage] of stages.entries()) {
    const terminating: Found[] = [];
    for (const ofKind of groupBy(stage, ({ live }) => rankOf(live)).values()) {
      const results = await inParallel(ofKind, (removal) => remove(removal, run));
      terminating.push(...ofKind.filter((_, position) => results[position] === 'terminating'));
    }
    if (!waitForLast && index === stages.length - 1) return;
    await waitUntilGone(terminating, run);
    for (const found of terminating) noteGone(found, run);
  }
}

function noteGone({ id, resource, live }: Found, { gone, context }: Run): void {
  gone.add(id);
  context.onDelete?.(resource, live);
}

function inStages(removals: readonly Removal[], { context: { inventory } }: Run): Removal[][] {
  const stageOf = ({ live }: Removal): [tier: number, wave: number, custom: number] => {
    if (live.kind === NAMESPACE && live.metadata.name === inventory.home?.namespace) return [2, 0, 0];
    return isFoundation(live) ? [1, 0, 0] : [0, waveOf(live), Number(isCustomKind(live))];
  };
  const sorted = removals.toSorted((one, other) => {
    const [a, b] = [stageOf(one), stageOf(other)];
    return a[0] - b[0] || b[1] - a[1] || rankOf(other.live) - rankOf(one.live);
  });
  return [...groupBy(sorted, (removal) => stageOf(removal).join()).values()];
}

async function remove(removal: Removal, run: Run): Promise<Deletion['state']> {
  const { context, policy } = run;
  const rules = { owner: context.owner, policy };
  const subject = { object: removal.live, resource: removal.resource };
  // Someone may have put an object there while the plan waited for its approval.
  const holds =
    isFoundation(removal.live) && !removal.live.metadata.deletionTimestamp
      ? contentsVeto(await contentsOf(removal.live, policy.occasion, context), new Set(), rules)
      : undefined;
  const deletion = await deleteGuarded(removal, (live) => holds ?? vetoOf(live, rules), run).catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    const message = `${describeObject(removal.live)} could not be deleted: ${run.redactor.text(error.serverMessage)}`;
    const why = {
      reason: 'DeleteFailed',
      message,
      fix: error.fix ?? 'Remove what protects it, or put it back in the source.',
    };
    report(run, subject, { result: 'failed', why });
    throw new Problem(why);
  });
  if (deletion.state === 'kept') await keep(removal, deletion.why, run);
  else report(run, subject, { result: 'deleted' });
  if (deletion.state === 'gone') noteGone(removal, run);
  return deletion.state;
}

/** An object that outlives its app loses the app's marks, so that another app may adopt it. */
export async function keep(found: Found, why: Explanation, run: Run): Promise<void> {
  if (run.policy.occasion === 'Delete') {
    if (!run.policy.refusalOf?.(refOf(found.live))) await release(found, run);
    noteGone(found, run);
  }
  report(run, { object: found.live, resource: found.resource }, { result: 'kept', why });
}

async function release(
  { resource, live: { metadata } }: Found,
  { context: { client, owner, signal } }: Run,
): Promise<void> {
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
