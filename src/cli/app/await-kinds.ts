import { randomUUID } from 'node:crypto';
import { progressing } from '../../health/verdict.ts';
import { pause } from '../../kube/abort.ts';
import { idOfRef, refOf } from '../../model/identity.ts';
import { explain, Problem } from '../../model/problem.ts';
import { execute, type ExecuteOptions, type SyncResult } from '../../sync/execute/execute.ts';
import type { Outcome } from '../../sync/execute/run.ts';
import type { KindWait } from '../../sync/plan/awaited.ts';
import type { Plan } from '../../sync/plan/plan.ts';
import { unapproved } from './consent.ts';
import type { Session } from './session.ts';

/** Discovery cannot be watched, and few users of the command line may watch CRDs. */
const POLL_MS = 500;

/** Carries out a plan. Where it has to stop for a kind, this waits for the kind and resumes with a new plan. */
export async function executeAwaitingKinds(
  agreed: Plan,
  session: Session,
  options: ExecuteOptions,
  planAgain: () => Promise<Plan>,
): Promise<SyncResult> {
  const operationId = randomUUID();
  const outcomes = new Map<string, Outcome>();
  for (let plan = agreed; ;) {
    const approved = options.approved && plan.hold?.fingerprint === agreed.hold?.fingerprint;
    const { kindWait, ...result } = await execute(plan, session, { ...options, approved, operationId });
    for (const outcome of result.outcomes) {
      const key = `${idOfRef(outcome)}/${outcome.hook}/${outcome.result === 'failed'}`;
      if (outcome.result !== 'unchanged' || !outcomes.has(key)) outcomes.set(key, outcome);
    }
    const ended = (failure: Problem | undefined): SyncResult => ({ outcomes: [...outcomes.values()], failure });
    if (!kindWait)
      return ended(result.failure ?? (options.approved && !approved && plan.hold ? unapproved(plan.hold) : undefined));
    try {
      const health = progressing('Waiting for its kind to be served');
      options.onProgress?.({
        type: 'waiting',
        pending: kindWait.objects.map(({ object }) => ({ ref: refOf(object), health })),
      });
      await awaitKinds(kindWait, session);
      options.onProgress?.({ type: 'waiting', pending: [] });
      plan = await planAgain();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return ended(error);
    }
  }
}

/** Returns once the cluster serves one of the kinds, at whatever version: the next plan judges that. */
async function awaitKinds({ objects, why }: KindWait, { client, signal }: Session): Promise<void> {
  try {
    for (;;) {
      const apis = await client.discovery.refresh(signal);
      if (objects.some(({ object }) => apis.find(refOf(object)))) return;
      await pause(POLL_MS, signal);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    const stop = explain(signal.reason);
    throw new Problem({ ...stop, message: `${stop.message} ${why.message}`, fix: why.fix });
  }
}
