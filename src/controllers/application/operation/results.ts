import type { ResourceResult } from '../../../model/argo/application-status.ts';
import { idOfRef } from '../../../model/identity.ts';
import { sentence } from '../../../model/problem.ts';
import type { Outcome, Result } from '../../../sync/execute/run.ts';
import { MOST_LISTED } from '../status/resources.ts';

const MOST_EXPLAINED = 200;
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
  return latest.slice(0, MOST_LISTED).map((outcome, index) => {
    const { group, version, kind, namespace, name, result, hook, why } = outcome;
    return {
      group,
      version,
      kind,
      namespace,
      name,
      status: STATUSES[result] ?? (result === 'paused' ? undefined : 'Synced'),
      message: why && index < MOST_EXPLAINED ? sentence(why).slice(0, 1000) : result,
      hookType: hook,
      hookPhase: hook && hookPhaseOf(outcome),
      syncPhase: hook ?? 'Sync',
    };
  });
}

function hookPhaseOf({ result, isUnfinished }: Outcome): ResourceResult['hookPhase'] {
  if (result === 'failed') return 'Failed';
  if (result === 'paused') return undefined;
  return isUnfinished ? 'Running' : 'Succeeded';
}
