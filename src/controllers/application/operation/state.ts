import { isDeepStrictEqual } from 'node:util';
import type { HistoryEntry, OperationState, ResourceResult } from '../../../model/argo/application-status.ts';
import { idOfRef } from '../../../model/identity.ts';
import { sentence } from '../../../model/problem.ts';
import { parseDuration, timestamp } from '../../../model/time.ts';
import type { Outcome, Result } from '../../../sync/execute/run.ts';
import { clipped } from '../status/conditions.ts';
import { MOST_LISTED } from '../status/resources.ts';
import type { LiveApplication } from '../stored-app.ts';

export function isUnderWay(state: OperationState | undefined): boolean {
  return state?.phase === 'Running' || state?.phase === 'Terminating';
}

/** Never the same as the last operation's, since hooks are told apart by it. */
export function nextStartTime({ status }: LiveApplication): string {
  return timestamp(Math.max(Date.now(), (Date.parse(status?.operationState?.startedAt ?? '') || 0) + 1000));
}

/** When an operation that failed is to run again. Undefined if it is not waiting for that. */
export function retryTime({ phase, finishedAt, retryCount = 0, operation }: OperationState): number | undefined {
  if (phase !== 'Running' || !finishedAt) return undefined;
  const { duration = '', factor = 2, maxDuration = '' } = operation.retry?.backoff ?? {};
  const delay = (parseDuration(duration) ?? 5000) * factor ** Math.max(retryCount - 1, 0);
  return Date.parse(finishedAt) + Math.min(delay, parseDuration(maxDuration) ?? 180_000);
}

export function hasRetriesLeft({ operation, retryCount = 0 }: OperationState): boolean {
  const limit = operation.retry?.limit ?? 0;
  return limit < 0 || retryCount < limit;
}

/** Sets the operation's state. Once that is final it also clears the request and, for a whole sync, adds to the history. */
export function withOperation(app: LiveApplication, state: OperationState): LiveApplication {
  const stored = app.status?.operationState;
  const isTerminating =
    stored?.phase === 'Terminating' && stored.startedAt === state.startedAt && state.phase === 'Running';
  const operationState = {
    ...state,
    phase: isTerminating ? 'Terminating' : state.phase,
    message: state.message && clipped(state.message),
  };
  const status = { ...app.status, operationState };
  if (isUnderWay(state)) return { ...app, status };
  const { resources, dryRun } = state.operation.sync ?? {};
  const isDeployment = state.phase === 'Succeeded' && !resources?.length && !dryRun;
  return {
    ...app,
    // A request that differs was made while this one ran, and is still to be served.
    operation: isDeepStrictEqual(app.operation, state.operation) ? undefined : app.operation,
    status: isDeployment ? { ...status, history: historyWith(app, state) } : status,
  };
}

function historyWith({ spec, status }: LiveApplication, state: OperationState): HistoryEntry[] {
  const history = status?.history ?? [];
  const { revision, revisions, source, sources } = state.syncResult ?? {};
  const entry = {
    id: (history.at(-1)?.id ?? -1) + 1,
    revision: revision || undefined,
    revisions,
    source,
    sources,
    deployStartedAt: state.startedAt,
    deployedAt: state.finishedAt ?? timestamp(),
    initiatedBy: state.operation.initiatedBy,
  };
  const limit = spec.revisionHistoryLimit ?? 10;
  return limit > 0 ? [...history, entry].slice(-limit) : [];
}

const STATUSES: Partial<Record<Result, string>> = {
  deleted: 'Pruned',
  kept: 'PruneSkipped',
  held: 'PruneSkipped',
  failed: 'SyncFailed',
};

/** One entry for each object: what last happened to it. Past the limit, unchanged objects are left out first. */
export function resourceResults(outcomes: readonly Outcome[]): ResourceResult[] {
  const latest = [...new Map(outcomes.map((outcome) => [`${idOfRef(outcome)}/${outcome.hook}`, outcome])).values()];
  const weight = ({ result }: Outcome): number => (result === 'failed' ? 0 : result === 'unchanged' ? 2 : 1);
  if (latest.length > MOST_LISTED) latest.sort((one, other) => weight(one) - weight(other));
  return latest.slice(0, MOST_LISTED).map(({ group, version, kind, namespace, name, result, hook, why }, index) => ({
    group,
    version,
    kind,
    namespace,
    name,
    status: STATUSES[result] ?? 'Synced',
    message: why && index < MOST_EXPLAINED ? sentence(why).slice(0, 1000) : result,
    hookType: hook,
    hookPhase: hook && (result === 'failed' ? 'Failed' : 'Succeeded'),
    syncPhase: hook ?? 'Sync',
  }));
}

const MOST_EXPLAINED = 200;
