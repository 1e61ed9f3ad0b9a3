import type { KubeObject, LiveObject, ManagedFieldsEntry } from '../../model/object.ts';
import { KEEP_ANNOTATIONS } from '../keep-marks.ts';
import { type FieldPath, nodeAt, pathsOf, setOf, valueAt } from './field-set.ts';
import { DAVIT, entriesOf, KEPT, type Role, roleOf } from './managers.ts';

/**
 * Server-side apply removes only fields that Davit alone owns. So before it applies, Davit takes over the fields of
 * earlier deployers and of people, and the apply then drops those that Git does not have.
 */
export interface Handover {
  managedFields: ManagedFieldsEntry[];
  /** Fields that the apply will remove once Davit owns them. */
  strays: FieldPath[];
  /** Fields that people added before adoption. They stay. */
  kept: FieldPath[];
}

/** Annotations by which people steer a workload, Davit or Argo CD. Setting one is a request, not drift. */
const CONTROL_ANNOTATIONS = [
  /^kubectl\.kubernetes\.io\/restartedAt$/,
  /^davit\.dev\//,
  /^argocd\.argoproj\.io\/(?!tracking-id$|installation-id$)/,
];

function isControl(path: FieldPath, live: LiveObject): boolean {
  if (path[0] === 'f:operation' && live.kind === 'Application') return true;
  const key = path.at(-2) === 'f:annotations' ? (path.at(-1) ?? '').slice(2) : '';
  return KEEP_ANNOTATIONS.has(key) || CONTROL_ANNOTATIONS.some((pattern) => pattern.test(key));
}

export function planHandover(desired: KubeObject, live: LiveObject, adopting: boolean): Handover | undefined {
  const givers = entriesOf(live, 'deployer', 'person', 'kept');
  if (givers.length === 0) return undefined;
  const ours = entriesOf(live, 'davit')[0]?.fieldsV1;
  const isDeclared = (path: FieldPath): boolean => valueAt(desired, path) !== undefined;
  const keeps = (role: Role, path: FieldPath): boolean =>
    (role === 'kept' || (role === 'person' && adopting)) && !isDeclared(path) && !nodeAt(ours, path);

  const taken: FieldPath[] = [];
  const kept: FieldPath[] = [];
  const others = entriesOf(live, 'controller');
  for (const entry of givers) {
    const left: FieldPath[] = [];
    for (const path of pathsOf(entry.fieldsV1)) {
      const isLeft = isControl(path, live) && !isDeclared(path) && roleOf(entry) !== 'deployer';
      if (isLeft || path[0] === 'f:status') left.push(path);
      else (keeps(roleOf(entry), path) ? kept : taken).push(path);
    }
    if (left.length > 0) others.push({ ...entry, fieldsV1: setOf(left) });
  }
  if (taken.length === 0 && (!adopting || kept.length === 0)) return undefined;

  if (kept.length > 0) others.push(entryFor(KEPT, live, kept));
  const isHeldByOthers = (path: FieldPath): boolean => others.some((entry) => nodeAt(entry.fieldsV1, path));
  return {
    managedFields: [entryFor(DAVIT, live, [...pathsOf(ours), ...taken]), ...others],
    strays: taken.filter((path) => !isDeclared(path) && !isHeldByOthers(path)),
    kept: adopting ? kept : [],
  };
}

function entryFor(manager: string, { apiVersion }: LiveObject, paths: readonly FieldPath[]): ManagedFieldsEntry {
  const operation = manager === DAVIT ? 'Apply' : 'Update';
  return { manager, operation, apiVersion, fieldsType: 'FieldsV1', fieldsV1: setOf(paths) };
}
