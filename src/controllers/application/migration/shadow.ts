import { assertSupported } from '../../../apps/unsupported.ts';
import type { ResourceStatus } from '../../../model/argo/application-status.ts';
import { describeObject, formatKind, idOfRef, type ObjectId } from '../../../model/identity.ts';
import { explain, sentence } from '../../../model/problem.ts';
import { timestamp } from '../../../model/time.ts';
import type { SyncContext } from '../../../sync/context.ts';
import { isBookKeeping } from '../../../sync/diff.ts';
import { formatPath } from '../../../sync/fields/field-set.ts';
import { type Change, isRejected, isWrite, type Removal } from '../../../sync/plan/plan.ts';
import { closedGate } from '../gates.ts';
import { observe } from '../observe.ts';
import type { Services } from '../services.ts';
import { appHealth } from '../status/resources.ts';
import { revisionsOf } from '../status/revisions.ts';
import type { TrackedApp } from '../tracked-app.ts';
import { type Comparison, Workspace } from '../workspace.ts';
import { asInherited, noteLegacy, readLegacy } from './inherit.ts';

/** Where Davit would act otherwise than Argo CD does for one app. */
export interface ShadowReport {
  app: string;
  /** Sentences. They name fields and never their values. */
  differences: string[];
}

const MOST_FIELDS = 5;

/** Compares an app as the controller would, and holds the result against the status that Argo CD wrote. */
export async function shadow(tracked: TrackedApp, services: Services): Promise<ShadowReport> {
  const app = tracked.owner.app;
  try {
    const workspace = await Workspace.open(tracked, services);
    assertSupported(workspace.app);
    return { app, differences: await differencesFrom(await compareUnfiltered(workspace), workspace) };
  } catch (error) {
    services.signal.throwIfAborted();
    return { app, differences: [`Davit would not sync this app. ${sentence(explain(error))}`] };
  }
}

/** At Argo CD's own revision, so that a commit that only one of the two has seen is no difference. */
async function compareUnfiltered(workspace: Workspace): Promise<Comparison> {
  const render = await workspace.render({ revisions: revisionsOf(workspace.app.status?.sync ?? {}) });
  const legacy = await readLegacy(workspace);
  noteLegacy(legacy, workspace);
  const members: SyncContext['members'] = (wanted) => {
    const ofKind = legacy.filter(
      ({ resource }) => formatKind(resource) === formatKind(wanted) && resource.version === wanted.version,
    );
    return Promise.resolve(ofKind.map(({ live }) => asInherited(live, workspace)));
  };
  return workspace.compare(render, workspace.policy(), timestamp(), { members });
}

async function differencesFrom(comparison: Comparison, workspace: Workspace): Promise<string[]> {
  const { app } = workspace;
  const { plan } = comparison;
  const listed = new Map<ObjectId, ResourceStatus>(
    (app.status?.resources ?? []).map((row) => [
      idOfRef({ group: '', kind: '', namespace: '', name: '', ...row }),
      row,
    ]),
  );
  const { findings, rows = [] } = await observe(comparison, workspace);
  const closed = closedGate({ comparison, kind: 'full' }, workspace);
  const [health, theirHealth] = [appHealth(rows, app), app.status?.health?.status];
  const cause = health.culprit ? ` (${describeObject(health.culprit.object)}: ${health.culprit.health?.message})` : '';
  const known = new Set([
    ...plan.changes.map(({ target }) => target.id),
    ...[...plan.awaited, ...plan.removals].map(({ id }) => id),
  ]);
  return [
    ...findings.filter(({ type }) => type !== 'SharedResourceWarning').map(({ why }) => sentence(why)),
    ...(closed ? [`Davit would hold its syncs. ${sentence(closed.why)}`] : []),
    ...plan.changes.flatMap((change) => (change.target.hook ? [] : aboutChange(change, listed.get(change.target.id)))),
    ...plan.removals.flatMap((removal) => aboutRemoval(removal, listed.get(removal.id))),
    ...[...listed].flatMap(([id, row]) =>
      known.has(id) || row.hook
        ? []
        : `Argo CD lists ${row.kind} ${row.name}, which Davit neither renders nor would own.`,
    ),
    ...(theirHealth && health.status !== theirHealth
      ? [`Davit would call the app ${health.status}${cause}; Argo CD calls it ${theirHealth}.`]
      : []),
  ];
}

function aboutChange(change: Change, theirs: ResourceStatus | undefined): string[] {
  if (isRejected(change)) return [];
  const name = describeObject(change.target.object);
  const fields = change.differences.filter((difference) => !isBookKeeping(difference)).map(({ path }) => path);
  const kept = change.handover?.kept.map(formatPath) ?? [];
  const act = !change.live
    ? 'create'
    : change.action === 'recreate'
      ? 'recreate'
      : isWrite(change) && fields.length > 0
        ? `change ${some(fields)} of`
        : undefined;
  const notes = kept.length > 0 ? [`Davit would keep ${some(kept)} of ${name}, which someone added by hand.`] : [];
  if (!theirs) return [`Davit renders ${name}, which Argo CD does not list.`, ...notes];
  if (act && theirs.status === 'Synced') return [`Davit would ${act} ${name}, which Argo CD calls Synced.`, ...notes];
  if (!act && theirs.status === 'OutOfSync')
    return [`Davit finds ${name} in sync; Argo CD calls it OutOfSync.`, ...notes];
  return notes;
}

function aboutRemoval({ live, keep }: Removal, theirs: ResourceStatus | undefined): string[] {
  const name = describeObject(live);
  if (!theirs?.requiresPruning)
    return [`Davit does not render ${name}, and would ${keep ? 'report it as unwanted' : 'prune it'}.`];
  return keep && keep.reason !== 'MarkedKeep' ? [`Davit would not prune ${name}. ${keep.message}`] : [];
}

function some(paths: readonly string[]): string {
  return (
    paths.slice(0, MOST_FIELDS).join(', ') +
    (paths.length > MOST_FIELDS ? ` and ${paths.length - MOST_FIELDS} more fields` : '')
  );
}
