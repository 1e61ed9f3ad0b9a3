import { describeObject, type ObjectId } from '../../model/identity.ts';
import type { LiveObject } from '../../model/object.ts';
import { type Pause, pauseOf } from '../../model/pause.ts';
import { type Change, isWrite, type Plan } from './plan.ts';

/** A write to an object that someone is repairing by hand is put off, and so is whatever would have refused it. */
export function unlessPaused(change: Change): Change {
  const isRefusedByDavit = change.check.state === 'rejected' && !change.check.error;
  if (!isWrite(change) || isRefusedByDavit || !change.live || !pauseOf(change.live)) return change;
  return { ...change, action: 'paused', check: { state: 'passed' } };
}

export function pausesIn({ changes, removals }: Plan): Pause[] {
  return pausesAmong([...changes, ...removals]);
}

/** Each names its object. */
export function pausesAmong(objects: readonly { live: LiveObject | undefined }[]): Pause[] {
  return objects.flatMap(({ live }) => {
    const pause = live && pauseOf(live);
    return pause ? { ...pause, why: { ...pause.why, message: `${describeObject(live)}: ${pause.why.message}` } } : [];
  });
}

/** The objects that the plan would write or prune, were they not paused. */
export function putOffBy({ changes, removals, policy }: Plan): ObjectId[] {
  return [
    ...changes.filter(({ action }) => action === 'paused').map(({ target }) => target.id),
    ...removals.filter(({ keep }) => policy.prune && keep?.reason === 'Paused').map(({ id }) => id),
  ];
}
