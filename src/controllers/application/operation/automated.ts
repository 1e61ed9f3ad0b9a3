import type { Operation } from '../../../model/argo/application.ts';
import type { OperationState } from '../../../model/argo/application-status.ts';
import { refOf } from '../../../model/identity.ts';
import { explain, Problems } from '../../../model/problem.ts';
import { deletionsOf, isWrite } from '../../../sync/plan/plan.ts';
import { blockersOf } from '../../../sync/plan/waves.ts';
import { reviewHold } from '../approval.ts';
import { attemptKey, type AutoSync, decideAutoSync, isAutomated } from '../auto-sync.ts';
import { clipped } from '../status/conditions.ts';
import { revisionFields, sourceFields } from '../status/revisions.ts';
import type { Comparison, Workspace } from '../workspace.ts';
import { failed, perform, SUPERSEDED, TERMINATED } from './perform.ts';
import { isUnderWay, retryTime } from './state.ts';

/** What came of a reconcile's turn at syncing. */
export interface Turn {
  /** The operation's new state, if it changed. */
  state?: OperationState;
  /** The cluster was written to, so it must be compared again. */
  ran?: boolean;
  /** When there is more to do. */
  dueInMs?: number;
}

const DEFAULT_RETRY = { limit: 5 };
const MOST_NAMED = 100;

/** Starts, resumes or retries the controller's own sync of an app. `startedAt` is the time that the plan was made for. */
export async function syncAutomatically(
  comparison: Comparison,
  startedAt: string,
  workspace: Workspace,
): Promise<Turn> {
  const { app, inventory, tracked } = workspace;
  const { plan, render } = comparison;
  const { approved, held } = reviewHold(plan.hold, app, inventory.record?.hold, Date.now());
  if (held || inventory.record?.hold) inventory.note({ hold: held });
  const inputs = attemptKey(render, plan.policy);

  let state = app.status?.operationState;
  if (state && isUnderWay(state)) {
    if (!isAutomated(app))
      return { state: failed(state, { ...TERMINATED, message: 'Automated sync was turned off.' }) };
    if (inventory.record?.attempt?.inputs !== inputs) return { state: failed(state, SUPERSEDED), dueInMs: 0 };
    const dueInMs = (retryTime(state) ?? 0) - Date.now();
    if (dueInMs > 0) return { dueInMs };
  } else {
    const decision = decideAutoSync(app, comparison, inventory.record, approved);
    if (decision === 'none') return {};
    const fresh = newOperation(decision, comparison, startedAt, workspace);
    const blockers = blockersOf(plan);
    if (blockers.length > 0) return { state: refusal(fresh, state, explain(new Problems(blockers)).message) };
    if (decision === 'repair' && tracked.heals.waitMs() > 0) return { dueInMs: tracked.heals.waitMs() };
    if (decision === 'repair') tracked.heals.noteRepair();
    inventory.note({ attempt: { inputs } });
    state = fresh;
  }

  const after = await perform({ state, comparison, current: comparison, approved }, workspace);
  // A repair that failed leaves the commit no less deployed, so later drift is still repaired.
  const isFull = !state.operation.sync?.resources;
  if (after.phase === 'Failed' && isFull) inventory.note({ attempt: { inputs, failed: true } });
  return { state: after, ran: true };
}

/**
 * A sync that the dry runs refuse fails at once, and is no attempt: nothing was written, and the sync starts by itself
 * when they pass. The same refusal is not recorded twice.
 */
function refusal(fresh: OperationState, last: OperationState | undefined, message: string): OperationState | undefined {
  const state = failed(
    { ...fresh, operation: { ...fresh.operation, retry: undefined } },
    { reason: 'Refused', message },
  );
  return last?.phase === 'Failed' && last.message === clipped(message) ? undefined : state;
}

function newOperation(
  decision: AutoSync,
  { render, plan }: Comparison,
  startedAt: string,
  { app, tracked }: Workspace,
): OperationState {
  const { spec } = app;
  const differing = [
    ...plan.changes.filter((change) => isWrite(change) && !change.target.hook).map(({ target }) => target.object),
    ...deletionsOf(plan).map(({ live }) => live),
  ];
  const operation: Operation = {
    initiatedBy: { automated: true },
    retry: spec.syncPolicy?.retry ?? DEFAULT_RETRY,
    sync: {
      ...revisionFields(spec, render.revisions),
      prune: plan.policy.prune || undefined,
      syncOptions: spec.syncPolicy?.syncOptions,
      ...(decision === 'repair' && {
        resources: differing.slice(0, MOST_NAMED).map(refOf),
        autoHealAttemptsCount: tracked.heals.inARow + 1,
      }),
    },
  };
  const syncResult = { revision: '', ...revisionFields(spec, render.revisions), ...sourceFields(spec) };
  return { operation, phase: 'Running', startedAt, syncResult };
}
