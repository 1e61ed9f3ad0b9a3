import { isDeepStrictEqual } from 'node:util';
import { type AppRender, digest } from '../../apps/app-renderer.ts';
import { sourcesOf } from '../../apps/sources-of.ts';
import type { Application } from '../../model/argo/application.ts';
import { deletionsOf, isWrite } from '../../sync/plan/plan.ts';
import type { Policy } from '../../sync/policy.ts';
import type { AppRecord } from './record.ts';
import { revisionsOf } from './status/revisions.ts';
import type { Comparison } from './workspace.ts';

/** A full sync runs hooks and waits through every wave. A repair writes only what differs. */
export type AutoSync = 'none' | 'full' | 'repair';

export function isAutomated({ spec }: Application): boolean {
  const automated = spec.syncPolicy?.automated;
  return automated !== undefined && automated.enabled !== false;
}

/** Stays the same through commits that do not touch the app, so that those never pass for a reason to sync. */
export function attemptKey({ inputsKey }: AppRender, { prune, options }: Policy): string {
  return digest([inputsKey, prune, options]);
}

/** Pure: whether the controller should sync by itself. */
export function decideAutoSync(
  app: Application,
  comparison: Comparison,
  record: AppRecord | undefined,
  approved: boolean,
): AutoSync {
  const { plan } = comparison;
  const writes = plan.changes.some((change) => isWrite(change) && !change.target.hook);
  const deletes = (!plan.hold || approved) && deletionsOf(plan).some(({ live }) => !live.metadata.deletionTimestamp);
  if (!isAutomated(app) || (!writes && !deletes)) return 'none';

  const attempt = record?.attempt ?? attemptByArgoCd(app, comparison);
  if (attempt?.inputs !== attemptKey(comparison.render, comparison.plan.policy)) return 'full';
  if (attempt.failed) return 'none';
  return approved || app.spec.syncPolicy?.automated?.selfHeal ? 'repair' : 'none';
}

/** An app that has no record yet may have been synced to this very revision before Davit came. */
function attemptByArgoCd({ spec, status }: Application, comparison: Comparison): AppRecord['attempt'] {
  const { phase, syncResult } = status?.operationState ?? {};
  const isSame =
    syncResult !== undefined &&
    isDeepStrictEqual(revisionsOf(syncResult), comparison.render.revisions) &&
    isDeepStrictEqual(sourcesOf(syncResult), sourcesOf(spec));
  return phase === 'Succeeded' && isSame
    ? { inputs: attemptKey(comparison.render, comparison.plan.policy) }
    : undefined;
}
