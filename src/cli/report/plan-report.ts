import { refOf } from '../../model/identity.ts';
import { pauseOf } from '../../model/pause.ts';
import type { Explanation } from '../../model/problem.ts';
import type { Awaited } from '../../sync/desired/targets.ts';
import { type Difference, isBookKeeping } from '../../sync/diff.ts';
import { formatPath } from '../../sync/fields/field-set.ts';
import { remarked } from '../../sync/ownership.ts';
import type { Change, Plan, Removal } from '../../sync/plan/plan.ts';
import { runsAgain } from '../../sync/plan/recreation.ts';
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
      ...plan.changes.flatMap((change) => plannedChange(change, plan, detail) ?? []),
      ...plan.awaited.filter(({ hook }) => detail.hooks || !hook).map(plannedWait),
      ...plan.removals.map((removal) => plannedRemoval(removal, plan)),
    ],
    unchanged: plan.changes.filter(
      (change) => change.action === 'unchanged' && !(detail.hooks && runsAgain(change, plan.policy)),
    ).length,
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

function plannedChange(
  change: Change,
  { redactor, policy }: Plan,
  { hooks, wholeObjects }: Detail,
): PlannedChange | undefined {
  const { target, live, action, handover } = change;
  const ref = refOf(target.object);
  if (target.hook) return hooks ? { action: 'run', ...ref, hook: target.phase } : undefined;
  if (action === 'unchanged') return hooks && runsAgain(change, policy) ? { action: 'recreate', ...ref } : undefined;
  if (action === 'paused') return { action, ...ref, fields: fieldsOf(change), why: live && pauseOf(live)?.why };
  if (action === 'create') {
    return { action, ...ref, object: wholeObjects ? redactor.object(remarked(target.object)) : undefined };
  }
  const keptFields = handover?.kept.length ? handover.kept.map((path) => redactor.text(formatPath(path))) : undefined;
  return { action, ...ref, fields: fieldsOf(change), keptFields };
}

function plannedWait({ object, hook, phase, fix }: Awaited): PlannedChange {
  const why = {
    reason: 'KindAwaited',
    message: `The apply will wait until the cluster serves its kind in ${object.apiVersion}.`,
    fix,
  };
  return hook ? { action: 'run', ...refOf(object), hook: phase, why } : { action: 'create', ...refOf(object), why };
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
