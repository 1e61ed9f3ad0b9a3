import { kindOf } from '../model/identity.ts';
import { dig, isJsonObject, type JsonObject } from '../model/json.ts';
import type { KubeObject } from '../model/object.ts';
import { objectsAt, textAt } from './fields.ts';
import { SEVERITIES, troubleOf } from './pod-trouble.ts';

const WORKLOADS = new Set(['DaemonSet.apps', 'Deployment.apps', 'Job.batch', 'ReplicaSet.apps', 'StatefulSet.apps']);

/** A workload's selector as a `labelSelector` query. Never empty, which would select every pod. */
export function podSelectorOf(object: KubeObject): string | undefined {
  if (!WORKLOADS.has(kindOf(object))) return undefined;
  const labels = dig(object, 'spec', 'selector', 'matchLabels');
  const terms = [
    ...Object.keys(isJsonObject(labels) ? labels : {}).map((key) => `${key}=${textAt(labels, key)}`),
    ...objectsAt(object, 'spec', 'selector', 'matchExpressions').map(selectorTerm),
  ];
  return terms.length === 0 || terms.includes(undefined) ? undefined : terms.join(',');
}

function selectorTerm(expression: JsonObject): string | undefined {
  const key = textAt(expression, 'key');
  const values = Array.isArray(expression.values) ? expression.values.filter((value) => typeof value === 'string') : [];
  switch (expression.operator) {
    case 'In':
      return `${key} in (${values.join(',')})`;
    case 'NotIn':
      return `${key} notin (${values.join(',')})`;
    case 'Exists':
      return key;
    case 'DoesNotExist':
      return `!${key}`;
    default:
      return undefined;
  }
}

/** What holds a workload up, as told by its worst pod. The oldest wins a tie, so that retries don't change the text. */
export function blamePods(workload: KubeObject, pods: readonly KubeObject[]): string | undefined {
  const troubles = pods
    .filter((pod) => belongsTo(workload, pod))
    // Only a Job is judged by finished pods. Elsewhere they are leftovers, such as evicted pods long since replaced.
    .filter((pod) => workload.kind === 'Job' || textAt(pod, 'status', 'phase') !== 'Failed')
    .sort((a, b) => (seniority(a) < seniority(b) ? -1 : 1))
    .map(troubleOf);
  return SEVERITIES.map((severity) => troubles.find((trouble) => trouble?.severity === severity)).find(Boolean)?.text;
}

function seniority({ metadata }: KubeObject): string {
  return `${metadata.creationTimestamp ?? ''} ${metadata.name}`;
}

/** Selectors overlap: a chart's migration Job often has the labels of its Deployment. */
function belongsTo({ kind, metadata }: KubeObject, pod: KubeObject): boolean {
  const owner = pod.metadata.ownerReferences?.find((reference) => reference.controller);
  if (!owner) return true;
  if (kind !== 'Deployment') return owner.kind === kind && owner.name === metadata.name;
  return owner.kind === 'ReplicaSet' && owner.name.replace(/-[^-]+$/, '') === metadata.name;
}
