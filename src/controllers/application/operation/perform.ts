import { isDeepStrictEqual } from 'node:util';
import type { OperationState } from '../../../model/argo/application-status.ts';
import { idOfRef, type ObjectId } from '../../../model/identity.ts';
import type { Explanation } from '../../../model/problem.ts';
import { execute } from '../../../sync/execute/execute.ts';
import type { Pending } from '../../../sync/execute/run.ts';
import { isWrite } from '../../../sync/plan/plan.ts';
import { attemptKey } from '../auto-sync.ts';
import { pauseInterruption } from '../gates/pause.ts';
import { projectInterruption } from '../gates/sync-windows.ts';
import { observe } from '../observe.ts';
import { REFRESH } from '../publish.ts';
import { withStatus } from '../status/status.ts';
import { type Comparison, Workspace } from '../workspace.ts';
import { resourceResults } from './results.ts';
import { isSafeToBreakOff } from './safe-point.ts';
import { failed, GAVE_WAY, INTERRUPTED, succeeded, SUPERSEDED, TERMINATED, withOperation } from './state.ts';
import { Supervisor } from './supervisor.ts';

export interface Attempt {
  state: OperationState;
  /** What this operation syncs to. */
  comparison: Comparison;
  /** How the cluster differs from the spec's source, for the status. It is the same unless a person chose a revision. */
  head: Comparison | undefined;
  approved: boolean;
  /** Hooks have run already, or are not wanted. */
  skipHooks?: boolean;
}

/** Runs one attempt of a sync, and returns the operation's state after it. The caller stores that. */
export async function perform(attempt: Attempt, workspace: Workspace): Promise<OperationState> {
  const { comparison, head, approved } = attempt;
  const { tracked, inventory, services } = workspace;
  const { operation, startedAt, retryCount = 0 } = attempt.state;
  const state = { ...attempt.state, message: 'The sync is running.', finishedAt: undefined };
  const observation = head && (await observe(head, workspace));
  const report = (message: string, awaited?: readonly Pending[]): Promise<void> =>
    tracked.stored.update((app) => {
      const running = withOperation(app, { ...state, message });
      return observation ? withStatus(running, { ...observation, awaited }, services.settings.namespace) : running;
    });

  // One write both shows the operation and records the claim that the engine would otherwise store by itself.
  inventory.noteScope(comparison.plan.claim);
  await report(state.message);

  const supervisor = new Supervisor(workspace, {
    report,
    reasonToStop: (pending) => reasonToStop(attempt, pending, workspace),
    reasonNotToGoOn: () => projectInterruption(state, workspace) ?? pauseInterruption(state, workspace),
  });
  const chosen = chosenObjects(attempt);
  const { outcomes, failure } = await execute(comparison.plan, workspace.context(supervisor.signal), {
    wait: false,
    hooks: !attempt.skipHooks && !chosen && !operation.sync?.syncStrategy?.apply,
    approved,
    only: chosen && ((id) => chosen.has(id)),
    operationId: `${startedAt}/${retryCount}`,
    onProgress: (progress) => supervisor.onProgress(progress),
  }).finally(() => supervisor.end());
  // The operation stays Running, and the next leader resumes it.
  services.signal.throwIfAborted();

  if (failure?.reason === INTERRUPTED) {
    tracked.wakeSoon();
    return { ...state, message: failure.message };
  }

  const syncResult = state.syncResult && { ...state.syncResult, resources: resourceResults(outcomes) };
  return failure ? failed({ ...state, syncResult }, failure) : succeeded({ ...state, syncResult });
}

/** Undefined for a sync of the whole app. */
function chosenObjects({ state: { operation }, comparison: { plan } }: Attempt): Set<ObjectId> | undefined {
  const listed = operation.sync?.resources;
  if (!listed?.length) return undefined;
  const changed = plan.changes.filter(isWrite).map(({ target }) => target.id);
  const all = [...plan.changes.map(({ target }) => target.id), ...plan.removals.map(({ id }) => id)];
  // A repair takes all that differs by now. Its list only shows what set it off.
  if (operation.initiatedBy?.automated) return new Set([...changed, ...plan.removals.map(({ id }) => id)]);
  const named = new Set(
    listed.map(({ group = '', kind, namespace = '', name }) => idOfRef({ group, kind, namespace, name })),
  );
  return new Set(all.filter((id) => named.has(id) || named.has(id.replace(/:[^/]*\//, ':/'))));
}

async function reasonToStop(
  attempt: Attempt,
  pending: readonly Pending[],
  { tracked, services }: Workspace,
): Promise<Explanation | undefined> {
  const { metadata, status, operation: request } = tracked.stored.current;
  if (status?.operationState?.phase === 'Terminating') return TERMINATED;
  if (metadata.deletionTimestamp || tracked.stored.isGone)
    return { reason: 'AppDeleted', message: 'The app is being deleted.' };
  // Only while it waits: between two writes is a safe place to stop.
  if (!attempt.state.operation.initiatedBy?.automated || pending.length === 0) return undefined;
  const { render, plan } = attempt.head ?? attempt.comparison;
  try {
    const newest = await Workspace.open(tracked, services);
    const isRequested = request !== undefined && !isDeepStrictEqual(request, attempt.state.operation);
    if (!isRequested) {
      const refresh = metadata.annotations?.[REFRESH] === undefined ? undefined : 'normal';
      const key = attemptKey(await newest.render({ refresh }), newest.policy());
      if (key === attemptKey(render, plan.policy)) return undefined;
    }
    if (!(await isSafeToBreakOff(pending, attempt.comparison.plan, newest))) return undefined;
    return isRequested ? GAVE_WAY : SUPERSEDED;
  } catch {
    return undefined; // A commit that does not render takes nothing over. The next reconcile reports it.
  }
}
