import type { FieldSet, KubeObject, LiveObject, ManagedFieldsEntry } from '../../model/object.ts';
import { KEEP_ANNOTATIONS } from '../keep-marks.ts';
import { droppedBy, type FieldPath, isListItem, isWithin, nodeAt, pathsOf, setOf, valueAt } from './field-set.ts';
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

/** What becomes of a field: Davit takes it, it is set aside as kept, or it is left with its manager. */
type Fate = 'taken' | 'kept' | 'left';

/** Whose fields Davit may take. Sync options and ignored fields bend the usual terms. */
export interface Terms {
  roleOf(entry: ManagedFieldsEntry): Role;
  spares(path: FieldPath, entry: ManagedFieldsEntry): boolean;
}

const USUAL_TERMS: Terms = { roleOf, spares: () => false };

export function planHandover(
  desired: KubeObject,
  live: LiveObject,
  adopting: boolean,
  terms = USUAL_TERMS,
): Handover | undefined {
  const having = (...roles: Role[]): ManagedFieldsEntry[] =>
    live.metadata.managedFields?.filter((entry) => roles.includes(terms.roleOf(entry))) ?? [];
  const givers = having('deployer', 'person', 'kept');
  const displaced = displacedDefaults(desired, live);
  if (givers.length === 0 && displaced.length === 0) return undefined;

  const ours = entriesOf(live, 'davit')[0]?.fieldsV1;
  const fateOf = (entry: ManagedFieldsEntry, path: FieldPath): Fate => {
    const role = terms.roleOf(entry);
    if (path[0] === 'f:status' || terms.spares(path, entry)) return 'left';
    if (valueAt(desired, path) !== undefined || displaced.some((block) => isWithin(path, block))) return 'taken';
    if (role !== 'deployer' && isControl(path, live)) return 'left';
    const isKept = role === 'kept' || (adopting && (role === 'person' || isTypedIn(entry, path)));
    return isKept && !nodeAt(ours, path) ? 'kept' : 'taken';
  };
  const pathsWith = (fate: Fate, entry: ManagedFieldsEntry): FieldPath[] =>
    pathsOf(entry.fieldsV1).filter((path) => fateOf(entry, path) === fate);

  const taken = [...displaced, ...givers.flatMap((entry) => pathsWith('taken', entry))];
  const kept = givers.flatMap((entry) => pathsWith('kept', entry));
  if (taken.length === 0 && (!adopting || kept.length === 0)) return undefined;

  const others = [
    ...having('controller'),
    ...givers.map((entry) => ({ ...entry, fieldsV1: setOf(pathsWith('left', entry)) })),
    entryFor(KEPT, live, setOf(kept)),
  ].filter(({ fieldsV1 = {} }) => Object.keys(fieldsV1).length > 0);
  const strays = droppedBy(desired, taken, others);
  const staying = kept.filter((path) => !strays.some((stray) => isWithin(path, stray)));
  return {
    managedFields: [entryFor(DAVIT, live, setOf([...pathsOf(ours), ...taken])), ...others],
    strays,
    kept: adopting ? briefly(setOf(staying)) : [],
  };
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

/** `kubectl create` mostly deploys a manifest, but the values given to `kubectl create secret` may exist nowhere else. */
function isTypedIn(entry: ManagedFieldsEntry, [field]: FieldPath): boolean {
  return entry.manager === 'kubectl-create' && (field === 'f:data' || field === 'f:binaryData');
}

/** The server fills in `rollingUpdate` with no owner, and then refuses to let the strategy change while it is there. */
function displacedDefaults(desired: KubeObject, live: LiveObject): FieldPath[] {
  if (desired.apiVersion !== 'apps/v1') return [];
  return ['f:strategy', 'f:updateStrategy'].flatMap((strategy) => {
    const type = valueAt(desired, ['f:spec', strategy, 'f:type']) ?? 'RollingUpdate';
    const path = ['f:spec', strategy, 'f:rollingUpdate'];
    return type !== 'RollingUpdate' && valueAt(live, path) !== undefined ? [path] : [];
  });
}

/** As a person would name them: an added container, and not each of its fields. */
function briefly(set: FieldSet, above: FieldPath = []): FieldPath[] {
  return Object.entries(set).flatMap(([step, below]) => {
    if (step === '.') return [];
    const isWhole = Object.keys(below).length === 0 || (isListItem(step) && '.' in below);
    return isWhole ? [[...above, step]] : briefly(below, [...above, step]);
  });
}

function entryFor(manager: string, { apiVersion }: LiveObject, fieldsV1: FieldSet): ManagedFieldsEntry {
  return { manager, operation: manager === DAVIT ? 'Apply' : 'Update', apiVersion, fieldsType: 'FieldsV1', fieldsV1 };
}
