import { hasCode } from '../../../kube/api-error.ts';
import { refOf } from '../../../model/identity.ts';
import type { LiveObject } from '../../../model/object.ts';
import { CONFLICT_ATTEMPTS } from '../../../sync/execute/delete.ts';
import { scopeOf } from '../../../sync/inventory/inventory.ts';
import { marked, OWNER } from '../../../sync/ownership.ts';
import { inParallel } from '../../../sync/parallel.ts';
import type { Found } from '../../../sync/plan/plan.ts';
import { survey } from '../../../sync/plan/survey.ts';
import { CONTROLLER } from '../../settings.ts';
import type { Workspace } from '../workspace.ts';
import { argoCdSign } from './tracking.ts';

/** Only Argo CD's controller removes it, so a hook that was running at the handover could never be deleted. */
const HOOK_FINALIZER = 'argocd.argoproj.io/hook-finalizer';

/**
 * Runs once for each app. Argo CD's `status.resources` is the only proof that a labelled object is the app's, and
 * Davit is about to replace that list. So it first puts its member label and a tracking id on what is listed there.
 */
export async function inherit(workspace: Workspace): Promise<void> {
  if (workspace.tracked.stored.record) return;
  const legacy = await readLegacy(workspace);
  await inParallel(legacy, (found) => mark(found, workspace));
  noteLegacy(legacy, workspace);
}

export function noteLegacy(legacy: readonly Found[], workspace: Workspace): void {
  const wasLabelled = legacy.some(({ live }) => signOf(live, workspace) === 'label') || undefined;
  workspace.inventory.note({ ...scopeOf(legacy.map(({ live }) => live)), wasLabelled });
}

/** What Argo CD tracked for the app. Those objects have no member label, so they are read by name. */
export async function readLegacy(workspace: Workspace): Promise<Found[]> {
  if (workspace.inventory.remembered.length === 0) return [];
  const context = { ...workspace.context(), members: () => Promise.resolve([]) };
  const found = await survey([], await workspace.cluster.apis(), context);
  const { refusalOf } = workspace.policy();
  return [...found.values()].filter(({ live }) => signOf(live, workspace) && !refusalOf?.(refOf(live)));
}

function signOf(live: LiveObject, workspace: Workspace): ReturnType<typeof argoCdSign> {
  return argoCdSign(live, workspace.context().owner, workspace.tracking);
}

/** The owner annotation is left for the first apply, which thereby knows that it has fields to take over. */
export function asInherited(live: LiveObject, workspace: Workspace): LiveObject {
  const { labels, annotations = {} } = marked(
    live,
    workspace.context().owner,
    workspace.app.spec.destination.namespace ?? '',
  ).metadata;
  const { [OWNER]: _owner, ...others } = annotations;
  return { ...live, metadata: { ...live.metadata, labels, annotations: others } };
}

async function mark({ resource, live: listed }: Found, workspace: Workspace): Promise<void> {
  const { client, signal, ...context } = workspace.context();
  let live: LiveObject | undefined = listed;
  for (let attempt = 1; live && signOf(live, workspace); attempt++) {
    const { labels, annotations, resourceVersion } = asInherited(live, workspace).metadata;
    const finalizers = live.metadata.finalizers?.filter((finalizer) => finalizer !== HOOK_FINALIZER);
    const body = { metadata: { labels, annotations, finalizers, resourceVersion } };
    try {
      const written = await client.patch(resource, listed.metadata, {
        type: 'merge',
        body,
        fieldManager: CONTROLLER,
        signal,
      });
      context.onWrite?.(resource, written);
      return;
    } catch (error) {
      if (!hasCode(error, 404, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
    }
    live = await client.get(resource, listed.metadata, { signal });
  }
}
