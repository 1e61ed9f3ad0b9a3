import { kindOf } from '../../model/identity.ts';
import { annotationOf, type LiveObject } from '../../model/object.ts';
import type { Explanation } from '../../model/problem.ts';
import { about, type Target } from '../desired/targets.ts';
import { withControllersKeys } from '../fields/atomic-maps.ts';
import { planHandover, type Terms } from '../fields/handover.ts';
import { isProvablyUnchanged } from '../fields/unchanged.ts';
import { hasStarted, isHook, replaces } from '../hooks.ts';
import { isInventory } from '../inventory/apply-set.ts';
import { CRD, isFoundation } from '../order.ts';
import { type Claim, claimOn, OWNER, type Owner, remarked, TRACKING_ID } from '../ownership.ts';
import type { Change } from './plan.ts';

/** What to do about one object, as far as that can be told without asking the server. */
export function draftChange(target: Target, live: LiveObject | undefined, owner: Owner, terms?: Terms): Change {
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
  const refusal = refusalOf(target, live, claim);
  if (refusal) return { ...fresh, action: 'update', check: { state: 'rejected', why: about(target, refusal) } };
  if (target.hook && hasStarted(target.object, live)) return unchanged(fresh);
  if (live.metadata.deletionTimestamp || (target.hook && replaces(target.object, live)))
    return { ...fresh, action: 'recreate' };

  // Another app's CRD is shared: it is applied, and its marks are left as they are.
  const isShared = claim.by === 'another';
  // An object that Argo CD marked for this app is the app's already, yet its fields are still to be taken over.
  const adopting = claim.by === 'nobody' || annotationOf(live, OWNER) === undefined;
  const body = withControllersKeys(isShared ? remarked(target.object, live) : target.object, live);
  const handover = planHandover(body, live, adopting, terms);
  const change: Change = { ...fresh, body, handover, action: adopting && !isShared ? 'adopt' : 'update' };
  return !adopting && !handover?.strays.length && isProvablyUnchanged(body, live) ? unchanged(change) : change;
}

export function unchanged(change: Change): Change {
  return { ...change, action: 'unchanged', check: { state: 'passed' }, differences: [] };
}

function refusalOf({ hook }: Target, live: LiveObject, claim: Claim): Explanation | undefined {
  if (claim.by === 'another' && kindOf(live) !== CRD) {
    return {
      reason: 'OwnedByAnother',
      message: `It belongs to ${claim.owner}.`,
      fix: `Remove it from one of the two apps. To hand it over, first remove its ${TRACKING_ID} annotation.`,
    };
  }
  if (isInventory(live)) {
    return { reason: 'NameTaken', message: "An app's inventory has that name.", fix: 'Rename the object.' };
  }
  // Helm and Argo CD leave hooks with no marks of an app, and those may be replaced.
  if (hook && claim.by === 'nobody' && !isHook(live) && !isFoundation(live)) {
    return {
      reason: 'NameTaken',
      message: 'This hook would replace an object that is not a hook and that the app does not own.',
      fix: 'Rename the hook, or delete that object.',
    };
  }
  return undefined;
}
