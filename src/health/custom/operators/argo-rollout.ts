import { dig } from '../../../model/json.ts';
import { annotationOf, type KubeObject } from '../../../model/object.ts';
import { numberAt, objectsAt, textAt } from '../../fields.ts';
import { degraded, type Health, healthy, NOT_SEEN, progressing, suspended } from '../../verdict.ts';
import { conditions, field, firstOf, generationNotSeen, pausedInSpec } from '../clauses.ts';

export const rolloutHealth = firstOf(
  generationNotSeen,
  changeNotSeen,
  field('status.phase', { Healthy: healthy, Degraded: degraded, Paused: suspended, '.+': progressing }),
  // Before version 1.0 the controller wrote no phase.
  conditions({ 'InvalidSpec=True|.*/(RolloutAborted|ProgressDeadlineExceeded)': degraded }),
  pausedInSpec,
  byCounts,
);

/** Two changes leave the generation as it is: an edit of the Deployment in `workloadRef`, and a promotion. */
function changeNotSeen(rollout: KubeObject): Health | undefined {
  const { status } = rollout;
  const workload = annotationOf(rollout, 'rollout.argoproj.io/workload-generation');
  const seen = textAt(status, 'workloadObservedGeneration');
  const isPromoted = dig(status, 'controllerPause') === true && objectsAt(status, 'pauseConditions').length === 0;
  return isPromoted || (workload && seen && workload !== seen) ? progressing(NOT_SEEN) : undefined;
}

function byCounts({ spec, status }: KubeObject): Health {
  const [pause] = objectsAt(status, 'pauseConditions');
  if (pause) return suspended('Paused', textAt(pause, 'reason'));
  const current = textAt(status, 'currentPodHash');
  if (!current) return progressing(NOT_SEEN);

  const wanted = dig(spec, 'replicas') === undefined ? 1 : numberAt(spec, 'replicas');
  const updated = numberAt(status, 'updatedReplicas');
  const ready = Math.min(numberAt(status, 'availableReplicas'), updated);
  const summary = `${Math.min(ready, wanted)} of ${wanted} ready`;
  if (ready < wanted) return progressing(summary);

  const stable = textAt(status, 'stableRS') || textAt(status, 'canary', 'stableRS');
  // With traffic routing, the old pods are kept for a while after they have lost their traffic.
  const oldPodsServe = numberAt(status, 'replicas') > updated && !dig(spec, 'strategy', 'canary', 'trafficRouting');
  const isLive = dig(spec, 'strategy', 'blueGreen')
    ? textAt(status, 'blueGreen', 'activeSelector') === current && (!stable || stable === current)
    : stable === current && !oldPodsServe;
  return isLive ? healthy(summary) : progressing(summary, 'the old version is still in use');
}
