import { PODS } from '../../../kube/resource.ts';
import { idOfRef, type ObjectRef } from '../../../model/identity.ts';
import { dig } from '../../../model/json.ts';
import type { LiveObject } from '../../../model/object.ts';
import type { Pending } from '../../../sync/execute/run.ts';
import type { Plan } from '../../../sync/plan/plan.ts';
import type { Workspace } from '../workspace.ts';

/**
 * Whether a sync that is waiting for these may be broken off. The next sync would delete a hook in the middle of its
 * work, such as a migration, so one that is at work is left to finish. One that cannot even start is not.
 */
export async function isSafeToBreakOff(
  pending: readonly Pending[],
  plan: Plan,
  workspace: Workspace,
): Promise<boolean> {
  const hooks = new Set(plan.changes.filter(({ target }) => target.hook).map(({ target }) => target.id));
  const awaited = pending.filter(({ ref }) => hooks.has(idOfRef(ref)));
  return !(await Promise.all(awaited.map(({ ref }) => isAtWork(ref, workspace)))).includes(true);
}

async function isAtWork(
  { kind, namespace, name }: ObjectRef,
  { cluster, services: { signal } }: Workspace,
): Promise<boolean> {
  if (kind !== 'Job' && kind !== 'Pod') return true;
  const selection = kind === 'Job' ? { labelSelector: `job-name=${name}` } : { fieldSelector: `metadata.name=${name}` };
  return (await cluster.client.list(PODS, { namespace, ...selection, signal })).some(hasRunningContainer);
}

function hasRunningContainer(pod: LiveObject): boolean {
  const statuses = ['initContainerStatuses', 'containerStatuses'].flatMap((field) => dig(pod, 'status', field) ?? []);
  return statuses.some((status) => dig(status, 'state', 'running') !== undefined);
}
