import { healthOf } from '../../health/health.ts';
import { kindOf } from '../../model/identity.ts';
import { pauseOf } from '../../model/pause.ts';
import { isAsked } from '../desired/targets.ts';
import { forOperation, hasStarted } from '../hooks.ts';
import { keepMarkOf } from '../keep-marks.ts';
import { isFoundation, isVolume } from '../order.ts';
import type { Policy } from '../policy.ts';
import { optionOf } from '../sync-options.ts';
import type { Change } from './plan.ts';

/** Whether the object may be deleted and created again, to make a change that the server refuses as immutable. */
export function isRecreateAsked({ target, live, action }: Change, { recreate }: Policy): boolean {
  if (action === 'recreate' || isFoundation(target.object)) return false;
  if (isVolume(target.object)) return optionOf('Force', target.object, []) === 'true';
  return isAsked('Force', target, live, recreate);
}

/** With both Replace and Force, any change recreates the object, unless it is a volume or is marked to be kept. */
export function isAlwaysRecreated(change: Change, policy: Policy): boolean {
  const { target, live } = change;
  const isKept = isVolume(target.object) || (live && keepMarkOf(live, 'Delete', []) !== undefined);
  return isAsked('Replace', target, live) && isRecreateAsked(change, policy) && !isKept;
}

/**
 * Argo CD recreates such an object with every sync, which people use to run a Job again. For an unchanged object of
 * any other kind that would only be an outage, and a Job that is still running would lose its work.
 */
export function runsAgain(change: Change, policy: Policy): boolean {
  const { target, live, action } = change;
  if (action !== 'unchanged' || !live || pauseOf(live) || isAsked('ApplyOutOfSyncOnly', target)) return false;
  return isRepeatable(change, policy) && ['Healthy', 'Degraded'].includes(healthOf(live)?.status ?? '');
}

/** The change as one whole sync makes it. The mark tells a resumed operation that the Job has had its turn. */
export function inOperation(change: Change, operation: string, policy: Policy): Change {
  if (!isRepeatable({ ...change, action: 'update' }, policy)) return change;
  const { live, action } = change;
  const body = forOperation(change.body, operation, 'Sync');
  if (action === 'create' || action === 'recreate') return { ...change, body };
  if (!live || !runsAgain(change, policy) || hasStarted(body, live)) return change;
  return { ...change, body, action: 'recreate', handover: undefined, check: { state: 'pending' } };
}

function isRepeatable(change: Change, policy: Policy): boolean {
  return !change.target.hook && kindOf(change.target.object) === 'Job.batch' && isAlwaysRecreated(change, policy);
}
