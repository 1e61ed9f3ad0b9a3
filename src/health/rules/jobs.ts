import { dig, isJsonObject } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { objectsAt, textAt, trueConditionOf } from '../fields.ts';
import { blamePods } from '../pods.ts';
import { degraded, type Health, healthy, progressing, suspended, unknown } from '../verdict.ts';

export function jobHealth(job: KubeObject, pods: readonly KubeObject[]): Health {
  const failed = trueConditionOf(job, 'Failed');
  if (failed) return degraded(failed.message || 'Failed', blamePods(job, pods));
  if (trueConditionOf(job, 'Suspended')) return suspended('Suspended');
  if (trueConditionOf(job, 'Complete')) return healthy('Complete');
  return progressing('Not complete yet', blamePods(job, pods));
}

/** A schedule has nothing to wait for, so it is Healthy unless a run is known to have failed. */
export function cronJobHealth({ spec, status }: KubeObject): Health {
  if (dig(spec, 'suspend') === true) return healthy('Suspended');
  if (!isJsonObject(status)) return progressing('Waiting for a status');
  const lastStart = textAt(status, 'lastScheduleTime');
  const lastSuccess = textAt(status, 'lastSuccessfulTime');
  if (lastStart && !lastSuccess) return healthy('No run has succeeded yet');
  const lastRunFailed = lastSuccess < lastStart && objectsAt(status, 'active').length === 0;
  return lastRunFailed ? degraded('Its last run did not succeed') : healthy('Scheduled');
}

export function workflowHealth({ status }: KubeObject): Health {
  const phase = textAt(status, 'phase') || 'Pending';
  const message = textAt(status, 'message');
  if (phase === 'Succeeded') return healthy(phase, message);
  if (phase === 'Pending' || phase === 'Running') return progressing(phase, message);
  return phase === 'Failed' || phase === 'Error' ? degraded(phase, message) : unknown(phase, message);
}
