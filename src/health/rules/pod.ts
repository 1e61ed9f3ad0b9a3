import { dig } from '../../model/json.ts';
import { annotationOf, type KubeObject } from '../../model/object.ts';
import { objectsAt, textAt, trueConditionOf } from '../fields.ts';
import { troubleOf } from '../pod-trouble.ts';
import type { Health, HealthStatus } from '../verdict.ts';

const FAILING_REASON = /^Err|Error$|BackOff$/;

export function podHealth(pod: KubeObject): Health {
  const status = statusOf(pod);
  const phase = textAt(pod, 'status', 'phase');
  if (status === 'Unknown') return { status, message: 'Its node does not report on it' };
  return { status, message: troubleOf(pod)?.text ?? phase };
}

function statusOf(pod: KubeObject): HealthStatus {
  const containers = objectsAt(pod, 'status', 'containerStatuses');
  // A pod that is meant to end may still get its image and run. To call it Degraded would fail a hook that then runs.
  const isStuck = containers.some((container) => FAILING_REASON.test(textAt(container, 'state', 'waiting', 'reason')));
  if (isStuck && runsForever(pod)) return 'Degraded';

  switch (textAt(pod, 'status', 'phase')) {
    case 'Pending':
      return 'Progressing';
    case 'Succeeded':
      return 'Healthy';
    case 'Failed':
      return 'Degraded';
    case 'Running':
      if (!runsForever(pod)) return 'Progressing';
      if (trueConditionOf(pod, 'Ready')) return 'Healthy';
      return containers.some((container) => dig(container, 'lastState', 'terminated')) ? 'Degraded' : 'Progressing';
    default:
      return 'Unknown';
  }
}

function runsForever(pod: KubeObject): boolean {
  if ((textAt(pod, 'spec', 'restartPolicy') || 'Always') === 'Always') return true;
  const isHook = annotationOf(pod, 'argocd.argoproj.io/hook') ?? annotationOf(pod, 'helm.sh/hook');
  return !isHook && annotationOf(pod, 'argocd.argoproj.io/ignore-restart-policy') === 'true';
}
