import { type Health, type HealthStatus, worst } from '../../../health/verdict.ts';
import type { ResourceStatus } from '../../../model/argo/application-status.ts';
import { idOf, idOfRef, refOf, splitApiVersion } from '../../../model/identity.ts';
import { annotationOf, type KubeObject, type LiveObject } from '../../../model/object.ts';
import type { Explanation } from '../../../model/problem.ts';
import type { Pending } from '../../../sync/execute/run.ts';
import { isHook } from '../../../sync/hooks.ts';
import { waveOf } from '../../../sync/order.ts';
import type { Found, Plan } from '../../../sync/plan/plan.ts';
import { listAnnotation } from '../../../sync/sync-options.ts';
import type { Summary } from './summary.ts';

/** One line of `status.resources`, before its health is judged. */
export interface Row {
  object: KubeObject;
  version: string;
  live: LiveObject | undefined;
  status: 'Synced' | 'OutOfSync' | 'Unknown';
  requiresPruning?: boolean;
  requiresDeletionConfirmation?: boolean;
  /** Why a prune leaves it. */
  kept?: Explanation;
}

export interface JudgedRow extends Row {
  health: Health | undefined;
  summary: Summary;
}

/** An Application must fit in etcd's 1.5 MiB, along with its last operation. */
export const MOST_LISTED = 2500;
/** An operator or a script can write a long one. */
const LONGEST_MESSAGE = 400;

export function rowsOf({ changes, awaited, namespaceUpdate, removals, hold }: Plan): Row[] {
  const wanted = changes
    .filter(({ target }) => !target.hook)
    .map((change): Row => {
      const { object, resource } = change.target;
      return {
        object,
        version: resource.version,
        live: change.live,
        status: change.action === 'unchanged' ? 'Synced' : 'OutOfSync',
      };
    });
  const unwanted = removals.map(({ live, resource, keep }): Row => {
    const isIgnored = listAnnotation(live, 'argocd.argoproj.io/compare-options').includes('IgnoreExtraneous');
    // A CRD outlives the apps that brought it, and Argo CD does not count that as a difference either.
    const status = isIgnored || keep?.reason === 'CrdKept' ? 'Synced' : 'OutOfSync';
    const requiresDeletionConfirmation = (hold && !keep) || undefined;
    return {
      object: live,
      version: resource.version,
      live,
      status,
      requiresPruning: true,
      requiresDeletionConfirmation,
      kept: keep,
    };
  });
  const due = [
    ...awaited.filter(({ hook }) => !hook).map(({ object }) => ({ object, live: undefined })),
    ...(namespaceUpdate ? [{ object: namespaceUpdate.body, live: namespaceUpdate.live }] : []),
  ].map((row): Row => ({ ...row, version: splitApiVersion(row.object.apiVersion).version, status: 'OutOfSync' }));
  return [...wanted, ...due, ...unwanted];
}

/** What the app owns, for when there is no render to compare it with. */
export function uncomparedRows(owned: readonly Found[]): Row[] {
  return owned
    .filter(({ live }) => !isHook(live))
    .map(({ live, resource }) => ({ object: live, version: resource.version, live, status: 'Unknown' }));
}

/** Rows from the start of a sync would still call the objects that it waits for Healthy, or Missing. */
export function withAwaited(rows: readonly JudgedRow[], awaited: readonly Pending[]): JudgedRow[] {
  const newest = new Map(awaited.map(({ ref, health }) => [idOfRef(ref), health]));
  return rows.map((row) => ({ ...row, health: newest.get(idOf(row.object)) ?? row.health }));
}

/** The worst health among the objects, and the first object that has it. */
export function appHealth(rows: readonly JudgedRow[], app: LiveObject): { status: HealthStatus; culprit?: JudgedRow } {
  const existing = rows.filter(({ live, health }) => live ?? health?.status !== 'Missing');
  if (rows.length > 0 && existing.length === 0) return { status: 'Missing' };
  const counted = existing.filter(
    ({ live, object }) =>
      live?.metadata.uid !== app.metadata.uid &&
      annotationOf(live ?? object, 'argocd.argoproj.io/ignore-healthcheck') !== 'true',
  );
  const status = worst(counted.flatMap(({ health }) => health?.status ?? []));
  return {
    status,
    culprit: status === 'Healthy' ? undefined : counted.find(({ health }) => health?.status === status),
  };
}

/** In a steady order. Past the limit, objects that are in sync and healthy are left out first. */
export function resourceStatuses(rows: readonly JudgedRow[]): ResourceStatus[] {
  const isFine = ({ status, health }: JudgedRow): boolean =>
    status === 'Synced' && (health?.status ?? 'Healthy') === 'Healthy';
  const byId = rows.map((row) => ({ row, id: idOf(row.object) })).sort((one, other) => (one.id < other.id ? -1 : 1));
  if (rows.length > MOST_LISTED) byId.sort((one, other) => Number(isFine(one.row)) - Number(isFine(other.row)));
  return byId
    .slice(0, MOST_LISTED)
    .map(({ row: { object, version, status, health, requiresPruning, requiresDeletionConfirmation } }) => {
      const { group, kind, namespace, name } = refOf(object);
      return {
        group: group || undefined,
        version,
        kind,
        namespace: namespace || undefined,
        name,
        status,
        health: health && {
          status: health.status,
          message: (health.status !== 'Healthy' && health.message.slice(0, LONGEST_MESSAGE)) || undefined,
        },
        syncWave: waveOf(object) || undefined,
        requiresPruning,
        requiresDeletionConfirmation,
      };
    });
}
