import { isPausedInSpec } from '../../health/custom/clauses.ts';
import { podSelectorOf } from '../../health/pods.ts';
import { PODS } from '../../kube/resource.ts';
import { describeObject } from '../../model/identity.ts';
import type { LiveObject } from '../../model/object.ts';
import { pauseOf } from '../../model/pause.ts';
import { Problem } from '../../model/problem.ts';
import type { Found } from '../plan/plan.ts';
import type { Run } from './run.ts';
import { healthIn, type Judge, watchUntil } from './watch-until.ts';

/** Ends a wait early, and carries the object that will not get better. */
export class Unhealthy extends Problem {
  readonly found: Found;

  constructor(found: Found, cause: string) {
    super({
      reason: 'Degraded',
      message: `${describeObject(found.live)} is Degraded: ${cause.replace(/\.$/, '')}.`,
      fix: 'Its events and logs say more. Mend it and sync again.',
    });
    this.found = found;
  }
}

export async function waitUntilHealthy(objects: readonly Found[], run: Run): Promise<void> {
  try {
    const judge: Judge = async (found, exists) => {
      const isOver = pauseOf(found.live) !== undefined || (await hasSettled(found, exists, run));
      if (isOver) run.runningHooks.delete(found.id);
      return isOver;
    };
    await watchUntil(objects, judge, run);
  } catch (error) {
    if (!(error instanceof Unhealthy)) throw error;
    const { live } = error.found;
    const health = await healthIn(run, live, await podsOf(live, run));
    throw health?.status === 'Degraded' ? new Unhealthy(error.found, run.redactor.text(health.message)) : error;
  }
}

async function hasSettled(found: Found, exists: boolean, run: Run): Promise<boolean> {
  // A Job with a short time to live may be seen finished only in the event of its deletion.
  const live = exists
    ? found.live
    : { ...found.live, metadata: { ...found.live.metadata, deletionTimestamp: undefined } };
  const health = await healthIn(run, live);
  if (!health || health.status === 'Healthy') return true;
  if (health.status === 'Degraded') throw new Unhealthy(found, run.redactor.text(health.message));
  if (!exists) throw new Unhealthy(found, 'it was deleted before it became healthy');
  // Nothing will resume these. A rollout that pauses by itself is different: the next wave waits for it.
  return health.status === 'Suspended' && isPausedInSpec(live);
}

async function podsOf(workload: LiveObject, { context: { client, signal } }: Run): Promise<LiveObject[]> {
  const labelSelector = podSelectorOf(workload);
  if (!labelSelector) return [];
  // The pods only add detail, so failing to read them must not hide the verdict.
  return client.list(PODS, { namespace: workload.metadata.namespace, labelSelector, signal }).catch(() => []);
}

export function waitUntilGone(objects: readonly Found[], run: Run): Promise<void> {
  return watchUntil(objects, (_, exists) => !exists, run);
}
