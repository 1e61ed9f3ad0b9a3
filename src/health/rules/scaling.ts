import { annotationOf, type KubeObject } from '../../model/object.ts';
import { type Condition, conditionsIn, conditionsOf } from '../fields.ts';
import { degraded, type Health, healthy, progressing, unknown } from '../verdict.ts';

/** autoscaling/v1 has no field for conditions, and serves them as JSON in this annotation. */
const V1_CONDITIONS = 'autoscaling.alpha.kubernetes.io/conditions';

const AUTOSCALER_FAULTS = new Set([
  'AbleToScale/FailedGetScale',
  'AbleToScale/FailedUpdateScale',
  'ScalingActive/FailedComputeMetricsReplicas',
  'ScalingActive/FailedGetExternalMetric',
  'ScalingActive/FailedGetObjectMetric',
  'ScalingActive/FailedGetPodsMetric',
  'ScalingActive/FailedGetResourceMetric',
  'ScalingActive/InvalidSelector',
]);

export function autoscalerHealth(autoscaler: KubeObject): Health {
  const conditions = autoscalerConditions(autoscaler);
  if (!conditions) return unknown(`The annotation ${V1_CONDITIONS} is not JSON`);
  const fault = conditions.find(({ type, reason }) => AUTOSCALER_FAULTS.has(`${type}/${reason}`));
  if (fault) return degraded('Cannot scale', fault.message || fault.reason);
  const works = conditions.some(
    ({ type, status }) => status === 'True' && ['AbleToScale', 'ScalingLimited'].includes(type),
  );
  return works ? healthy('Able to scale') : progressing('Waiting for the autoscaler');
}

function autoscalerConditions(autoscaler: KubeObject): Condition[] | undefined {
  if (autoscaler.apiVersion !== 'autoscaling/v1') return conditionsOf(autoscaler);
  try {
    return conditionsIn(JSON.parse(annotationOf(autoscaler, V1_CONDITIONS) ?? '[]'));
  } catch {
    return undefined;
  }
}

export function disruptionBudgetHealth(budget: KubeObject): Health {
  const conditions = conditionsOf(budget);
  if (conditions.length === 0) return progressing('Waiting for a status');
  // A budget that allows no disruption (InsufficientPods) is doing its job.
  const fault = conditions.find(({ status, reason }) => status === 'False' && reason !== 'InsufficientPods');
  return fault ? degraded('Cannot be enforced', fault.message || fault.reason) : healthy('In force');
}
