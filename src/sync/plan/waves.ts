import { groupBy } from '../../model/collections.ts';
import { formatKind, kindOf } from '../../model/identity.ts';
import type { Explanation } from '../../model/problem.ts';
import { resourcesDefinedBy } from '../desired/kinds.ts';
import type { Target } from '../desired/targets.ts';
import { type Phase, PHASES } from '../hooks.ts';
import { isFoundation, NAMESPACE, rankOf } from '../order.ts';
import { cureFinder, kindsRedefinedBy } from './cures.ts';
import { type Change, deletionsOf, isWrite, type Plan } from './plan.ts';
import { isMalformed, lacksRights } from './rejections.ts';

export interface Wave {
  phase: Phase;
  wave: number;
  /** In kind order. */
  changes: Change[];
}

type Slot = Pick<Target, 'phase' | 'wave'>;

function bySlot(one: Slot, other: Slot): number {
  return PHASES.indexOf(one.phase) - PHASES.indexOf(other.phase) || one.wave - other.wave;
}

/** In running order. A Namespace or CRD moves up to the wave of the first object that needs it. */
export function inWaves(changes: readonly Change[]): Wave[] {
  const firstUse = new Map<string, Slot>();
  for (const { target } of changes.toSorted((one, other) => bySlot(other.target, one.target))) {
    firstUse.set(formatKind(target.resource), target).set(`/${target.object.metadata.namespace}`, target);
  }
  const slotOf = ({ target }: Change): Slot => {
    if (!isFoundation(target.object)) return target;
    const { object } = target;
    const provides =
      kindOf(object) === NAMESPACE ? [`/${object.metadata.name}`] : resourcesDefinedBy(object).map(formatKind);
    return [target, ...provides.flatMap((key) => firstUse.get(key) ?? [])].toSorted(bySlot)[0] ?? target;
  };
  const slotted = changes.map((change) => ({ change, slot: slotOf(change) }));
  slotted.sort((a, b) => bySlot(a.slot, b.slot) || rankOf(a.change.target.object) - rankOf(b.change.target.object));
  return [...groupBy(slotted, ({ slot }) => `${slot.phase}/${slot.wave}`).values()].flatMap((group) => {
    const slot = group[0]?.slot;
    return slot ? { phase: slot.phase, wave: slot.wave, changes: group.map(({ change }) => change) } : [];
  });
}

/** Rejections that no part of the sync can cure. While there is one, nothing at all is written. */
export function blockersOf(plan: Plan): Explanation[] {
  if (plan.changes.every(({ check }) => check.state !== 'rejected')) return [];
  const cureFor = cureFinder(plan.changes, deletionsOf(plan));
  const redefined = kindsRedefinedBy(plan.changes);
  const waves = inWaves(plan.changes);
  const first = waves.findIndex(({ changes }) => changes.some(isWrite));
  return waves.flatMap(({ changes }, index) =>
    changes.flatMap((change) => {
      if (change.check.state !== 'rejected') return [];
      const { error, why } = change.check;
      if (!error || lacksRights(error)) return why;
      if (redefined.has(formatKind(change.target.resource)) || cureFor(change, error)) return [];
      // An earlier wave may change the policy or the quota that refused it. It is checked again when its turn comes.
      return index > first && !isMalformed(error) ? [] : why;
    }),
  );
}
