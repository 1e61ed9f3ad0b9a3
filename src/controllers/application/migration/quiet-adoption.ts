import { pauseOf } from '../../../model/pause.ts';
import { isBookKeeping } from '../../../sync/diff.ts';
import { startRun } from '../../../sync/execute/run.ts';
import { write } from '../../../sync/execute/write.ts';
import { isOwnedBy, type Owner } from '../../../sync/ownership.ts';
import { inParallel } from '../../../sync/parallel.ts';
import type { Change, Plan } from '../../../sync/plan/plan.ts';
import type { Workspace } from '../workspace.ts';

/** An object from Argo CD that already equals its source: only its marks and its fields' ownership would change. */
export function isQuietAdoption({ action, live, check, differences }: Change, owner: Owner): boolean {
  return (
    action === 'adopt' &&
    check.state === 'passed' &&
    !!live &&
    isOwnedBy(live, owner) &&
    differences.every(isBookKeeping)
  );
}

/**
 * Takes such objects over at once, whatever the sync policy. That is no sync: no hook runs and no history is added.
 * Returns whether anything was written.
 */
export async function adoptQuietly(plan: Plan, workspace: Workspace): Promise<boolean> {
  const context = workspace.context();
  const quiet = plan.changes.filter((change) => isQuietAdoption(change, context.owner));
  if (quiet.length === 0 || pauseOf(workspace.app)) return false;
  await context.inventory.save(plan.claim);
  const run = startRun(plan, context, { wait: false, hooks: false, approved: false });
  await inParallel(quiet, (change) => write(change, run));
  return true;
}
