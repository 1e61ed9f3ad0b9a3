import { refOf } from '../../model/identity.ts';
import type { Explanation } from '../../model/problem.ts';
import type { Redactor } from '../../model/redactor.ts';
import type { Difference } from '../../sync/diff.ts';
import { formatPath } from '../../sync/fields/field-set.ts';
import { APPLY_SET_LABEL, OWNER, remarked, TRACKING_ID } from '../../sync/ownership.ts';
import { type Change, isWrite, type Plan, type Removal } from '../../sync/plan/plan.ts';
import type { AppHeading, PlannedChange, PlanReport } from './report.ts';

/** Every adoption changes these, and none is the user's. */
const BOOK_KEEPING = new Set(
  [
    ['labels', APPLY_SET_LABEL],
    ['annotations', TRACKING_ID],
    ['annotations', OWNER],
    ['annotations', 'kubectl.kubernetes.io/last-applied-configuration'],
  ].map(([map, key]) => formatPath(['f:metadata', `f:${map}`, `f:${key}`])),
);

const NOT_PRUNED: Explanation = { reason: 'PruneOff', message: 'It is no longer wanted, but --no-prune leaves it.' };

export interface Detail {
  hooks: boolean;
  wholeObjects: boolean;
}

export function planReport(heading: AppHeading, plan: Plan, { hooks, wholeObjects }: Detail): PlanReport {
  const shown = plan.changes.filter((change) => (change.target.hook ? hooks : isWrite(change)));
  return {
    ...heading,
    changes: [
      ...namespaceCreation(plan),
      ...shown.map((change) => plannedChange(change, plan.redactor, wholeObjects)),
      ...plan.removals.map((removal) => plannedRemoval(removal, plan)),
    ],
    unchanged: plan.changes.filter((change) => !isWrite(change)).length,
    hold: plan.hold?.why,
  };
}

/** Unless it is one of the app's own objects, which are listed anyway. */
function namespaceCreation({ createNamespace: name, changes }: Plan): PlannedChange[] {
  const isOwn = ({ target: { object } }: Change): boolean =>
    object.kind === 'Namespace' && object.metadata.name === name;
  if (name === undefined || changes.some(isOwn)) return [];
  return [{ action: 'create', group: '', kind: 'Namespace', namespace: '', name }];
}

function plannedChange(change: Change, redactor: Redactor, wholeObjects: boolean): PlannedChange {
  const { target, action, handover } = change;
  const ref = refOf(target.object);
  if (target.hook) return { action: 'run', ...ref, hook: target.phase };
  if (action === 'create') {
    return { action, ...ref, object: wholeObjects ? redactor.object(remarked(target.object)) : undefined };
  }
  const keptFields = handover?.kept.length ? handover.kept.map((path) => redactor.text(formatPath(path))) : undefined;
  return { action: action === 'unchanged' ? 'update' : action, ...ref, fields: fieldsOf(change), keptFields };
}

/** A mark is shown when it is all that differs, since an update must always have a visible cause. */
function fieldsOf({ action, differences }: Change): Difference[] {
  const fields = differences.filter(({ path }) => !BOOK_KEEPING.has(path));
  return action === 'update' && fields.length === 0 ? differences : fields;
}

function plannedRemoval({ live, keep }: Removal, { policy }: Plan): PlannedChange {
  const why = keep ?? (policy.prune ? undefined : NOT_PRUNED);
  return { action: why ? 'keep' : 'delete', ...refOf(live), why };
}
