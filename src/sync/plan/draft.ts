import { kindOf } from '../../model/identity.ts';
import { annotationOf, type LiveObject } from '../../model/object.ts';
import { about, type Target } from '../desired/targets.ts';
import { withControllersKeys } from '../fields/atomic-maps.ts';
import { planHandover } from '../fields/handover.ts';
import { isProvablyUnchanged } from '../fields/unchanged.ts';
import { CRD } from '../order.ts';
import { claimOn, OWNER, type Owner, remarked } from '../ownership.ts';
import type { Change } from './plan.ts';

/** What to do about one object, as far as that can be told without asking the server. */
export function draftChange(target: Target, live: LiveObject | undefined, owner: Owner): Change {
  const fresh: Change = {
    target,
    live,
    action: 'create',
    check: { state: 'pending' },
    body: withControllersKeys(target.object, undefined),
    differences: [],
  };
  if (!live) return fresh;

  const claim = claimOn(live, owner);
  const isSharedCrd = claim.by === 'another' && kindOf(live) === CRD;
  if (claim.by === 'another' && !isSharedCrd) {
    const why = about(target, {
      reason: 'OwnedByAnother',
      message: `It belongs to ${claim.owner}.`,
      fix: 'Remove it from one of the two apps. To hand it over, first remove its argocd.argoproj.io/tracking-id annotation.',
    });
    return { ...fresh, action: 'update', check: { state: 'rejected', why } };
  }
  if (live.metadata.deletionTimestamp) return { ...fresh, action: 'recreate' };

  const adopting = claim.by === 'nobody' || !hasBeenApplied(live);
  const body = withControllersKeys(isSharedCrd ? remarked(target.object, live) : target.object, live);
  const handover = planHandover(body, live, adopting);
  if (!adopting && !handover?.strays.length && isProvablyUnchanged(body, live)) {
    return { ...fresh, body, handover, action: 'unchanged', check: { state: 'passed' } };
  }
  return { ...fresh, body, handover, action: adopting && !isSharedCrd ? 'adopt' : 'update' };
}

/** False for an object that Argo CD marked for this app and Davit has yet to write. */
function hasBeenApplied(live: LiveObject): boolean {
  return annotationOf(live, OWNER) !== undefined;
}
