import { kindOf, refOf } from '../../model/identity.ts';
import type { Explanation } from '../../model/problem.ts';
import type { Redactor } from '../../model/redactor.ts';
import { type Difference, isBookKeeping } from '../../sync/diff.ts';
import { formatPath } from '../../sync/fields/field-set.ts';
import { remarked } from '../../sync/ownership.ts';
import { type Change, isWrite, type Plan, type Removal } from '../../sync/plan/plan.ts';
import type { AppHeading, PlannedChange, PlanReport } from './report.ts';

const DEPRECATED_KIND = /^\S+ (\w+) is deprecated/;
const NOT_PRUNED: Explanation = { reason: 'PruneOff', message: 'It is no longer wanted, but --no-prune leaves it.' };

export interface Detail {
  hooks: boolean;
  wholeObjects: boolean;
}

export function planReport(heading: AppHeading, plan: Plan, detail: Detail): PlanReport {
  return {
    ...heading,
    changes: [
      ...namespaceCreation(plan),
      ...plan.changes.flatMap((change) => plannedChange(change, plan.redactor, detail) ?? []),
      ...plan.removals.map((removal) => plannedRemoval(removal, plan)),
    ],
    unchanged: plan.changes.filter((change) => !isWrite(change)).length,
    hold: plan.hold?.why,
  };
}

/** The plan's own warnings, and then the server's. */
export function warningsOf({ warnings, changes, redactor }: Plan, fromServer: ReadonlySet<string>): Explanation[] {
  const kinds = new Set(changes.map(({ target }) => target.object.kind));
  // Davit reads every kind to see what a namespace holds, and the user can do nothing about those.
  const concernsApp = (text: string): boolean => {
    const [, kind] = DEPRECATED_KIND.exec(text) ?? [];
    return kind === undefined || kinds.has(kind);
  };
  const relayed = [...fromServer].filter(concernsApp).map((text) => redactor.text(text));
  return [...warnings, ...relayed.map((message) => ({ reason: 'ServerWarning', message }))];
}

/** Unless it is one of the app's own objects, which are listed anyway. */
function namespaceCreation({ createNamespace: name, changes }: Plan): PlannedChange[] {
  const isOwn = ({ target: { object } }: Change): boolean =>
    object.kind === 'Namespace' && object.metadata.name === name;
  if (name === undefined || changes.some(isOwn)) return [];
  return [{ action: 'create', group: '', kind: 'Namespace', namespace: '', name }];
}

function plannedChange(change: Change, redactor: Redactor, { hooks, wholeObjects }: Detail): PlannedChange | undefined {
  const { target, action, check, handover } = change;
  const ref = refOf(target.object);
  if (target.hook) return hooks ? { action: 'run', ...ref, hook: target.phase } : undefined;
  if (action === 'unchanged') return undefined;
  // The redactor knows a Secret's values by their place, and would miss one under a misspelt `stringdata`.
  if (kindOf(target.object) === 'Secret' && check.state !== 'passed') return { action, ...ref };
  if (action === 'create') {
    return { action, ...ref, object: wholeObjects ? redactor.object(remarked(target.object)) : undefined };
  }
  const keptFields = handover?.kept.length ? handover.kept.map((path) => redactor.text(formatPath(path))) : undefined;
  return { action, ...ref, fields: fieldsOf(change), keptFields };
}

/** A mark is shown when it is all that differs, since an update must always have a visible cause. */
function fieldsOf({ action, differences }: Change): Difference[] {
  const fields = differences.filter((difference) => !isBookKeeping(difference));
  return action === 'update' && fields.length === 0 ? differences : fields;
}

function plannedRemoval({ live, keep }: Removal, { policy }: Plan): PlannedChange {
  const why = keep ?? (policy.prune ? undefined : NOT_PRUNED);
  return { action: why ? 'keep' : 'delete', ...refOf(live), why };
}
