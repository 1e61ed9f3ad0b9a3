import { dig } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { conditionOf, numberAt, textAt, trueConditionOf } from '../fields.ts';
import { blamePods } from '../pods.ts';
import { degraded, type Health, healthy, NOT_SEEN, progressing, suspended } from '../verdict.ts';

export function deploymentHealth(deployment: KubeObject, pods: readonly KubeObject[]): Health {
  if (dig(deployment, 'spec', 'paused') === true) return suspended('The rollout is paused');
  if (statusIsStale(deployment)) return progressing(NOT_SEEN);

  const wanted = numberAt(deployment, 'spec', 'replicas');
  const ready = numberAt(deployment, 'status', 'availableReplicas');
  const updated = numberAt(deployment, 'status', 'updatedReplicas');
  const old = numberAt(deployment, 'status', 'replicas') - updated;
  const summary = old > 0 ? `${readyOf(ready, wanted)}, ${old} outdated` : readyOf(ready, wanted);
  const cause = whyPodsAreRefused(deployment) ?? blamePods(deployment, pods);

  if (conditionOf(deployment, 'Progressing')?.reason === 'ProgressDeadlineExceeded') {
    return degraded(`${summary}, past its progress deadline`, cause);
  }
  return updated < wanted || old > 0 || ready < updated ? progressing(summary, cause) : healthy(summary);
}

export function replicaSetHealth(replicaSet: KubeObject, pods: readonly KubeObject[]): Health {
  if (statusIsStale(replicaSet)) return progressing(NOT_SEEN);
  const wanted = numberAt(replicaSet, 'spec', 'replicas');
  const ready = numberAt(replicaSet, 'status', 'availableReplicas');
  const summary = readyOf(ready, wanted);
  const refusal = whyPodsAreRefused(replicaSet);
  if (refusal) return degraded(summary, refusal);
  return ready < wanted ? progressing(summary, blamePods(replicaSet, pods)) : healthy(summary);
}

export function statefulSetHealth(statefulSet: KubeObject, pods: readonly KubeObject[]): Health {
  if (numberAt(statefulSet, 'status', 'observedGeneration') === 0 || statusIsStale(statefulSet)) {
    return progressing(NOT_SEEN);
  }
  const wanted = numberAt(statefulSet, 'spec', 'replicas');
  const ready = numberAt(statefulSet, 'status', 'readyReplicas');
  const updated = numberAt(statefulSet, 'status', 'updatedReplicas');
  const summary = readyOf(ready, wanted);
  if (ready < wanted) return progressing(summary, blamePods(statefulSet, pods));
  if (hasRolledOut(statefulSet)) return healthy(summary);
  return progressing(`${summary}, ${updated} updated`, blamePods(statefulSet, pods));
}

function hasRolledOut({ spec, status }: KubeObject): boolean {
  if (textAt(spec, 'updateStrategy', 'type') === 'OnDelete') return true;
  const rollingUpdate = dig(spec, 'updateStrategy', 'rollingUpdate');
  if (!rollingUpdate) return textAt(status, 'updateRevision') === textAt(status, 'currentRevision');
  // Pods below the partition stay at the old revision on purpose.
  return numberAt(status, 'updatedReplicas') >= numberAt(spec, 'replicas') - numberAt(rollingUpdate, 'partition');
}

export function daemonSetHealth(daemonSet: KubeObject, pods: readonly KubeObject[]): Health {
  if (statusIsStale(daemonSet)) return progressing(NOT_SEEN);
  const wanted = numberAt(daemonSet, 'status', 'desiredNumberScheduled');
  const ready = numberAt(daemonSet, 'status', 'numberAvailable');
  const updated = numberAt(daemonSet, 'status', 'updatedNumberScheduled');
  const summary = updated < wanted ? `${readyOf(ready, wanted)}, ${updated} updated` : readyOf(ready, wanted);
  if (textAt(daemonSet, 'spec', 'updateStrategy', 'type') === 'OnDelete') return healthy(summary);
  return updated < wanted || ready < wanted ? progressing(summary, blamePods(daemonSet, pods)) : healthy(summary);
}

/** Until the controller has seen this generation, the status describes the last rollout. */
function statusIsStale(workload: KubeObject): boolean {
  return numberAt(workload, 'metadata', 'generation') > numberAt(workload, 'status', 'observedGeneration');
}

/** A surge can make more pods ready than are wanted. */
function readyOf(ready: number, wanted: number): string {
  return `${Math.min(ready, wanted)} of ${wanted} ready`;
}

/** A quota or an admission rule. The API server's text has a random pod name and the quota's present use; both go. */
function whyPodsAreRefused(workload: KubeObject): string | undefined {
  const failure = trueConditionOf(workload, 'ReplicaFailure');
  if (!failure) return undefined;
  const cause = failure.message.replace(/^pods? "[^"]*" is (?:forbidden|invalid): /i, '').replace(/, used: \S+,/, ',');
  return `cannot ${failure.reason === 'FailedDelete' ? 'delete' : 'create'} pods: ${cause || failure.reason}`;
}
