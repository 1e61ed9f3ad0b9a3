import { kindOf } from '../model/identity.ts';
import type { KubeObject } from '../model/object.ts';
import { customResourceHealth } from './custom/custom-resource.ts';
import { apiServiceHealth, crdHealth } from './rules/api-extensions.ts';
import { autoscalerHealth, disruptionBudgetHealth } from './rules/scaling.ts';
import { cronJobHealth, jobHealth, workflowHealth } from './rules/jobs.ts';
import { podHealth } from './rules/pod.ts';
import { claimHealth, loadBalancerHealth, serviceHealth } from './rules/provisioned.ts';
import { daemonSetHealth, deploymentHealth, replicaSetHealth, statefulSetHealth } from './rules/workloads.ts';
import { type Health, type HealthRule, progressing } from './verdict.ts';

const RULES = new Map<string, HealthRule>([
  ['APIService.apiregistration.k8s.io', apiServiceHealth],
  ['CronJob.batch', cronJobHealth],
  ['CustomResourceDefinition.apiextensions.k8s.io', crdHealth],
  ['DaemonSet.apps', daemonSetHealth],
  ['Deployment.apps', deploymentHealth],
  ['HorizontalPodAutoscaler.autoscaling', autoscalerHealth],
  ['Ingress.extensions', loadBalancerHealth],
  ['Ingress.networking.k8s.io', loadBalancerHealth],
  ['Job.batch', jobHealth],
  ['PersistentVolumeClaim', claimHealth],
  ['Pod', podHealth],
  ['PodDisruptionBudget.policy', disruptionBudgetHealth],
  ['ReplicaSet.apps', replicaSetHealth],
  ['Service', serviceHealth],
  ['StatefulSet.apps', statefulSetHealth],
  ['Workflow.argoproj.io', workflowHealth],
]);

/** Holds a hook until its result has been read, so that result still counts while the hook is being deleted. */
const HOOK_FINALIZER = 'argocd.argoproj.io/hook-finalizer';

/**
 * Undefined means that there is nothing to judge the object by, so nothing was checked.
 * `pods` are those that match `podSelectorOf(object)`. They change the message, never the status.
 */
export function healthOf(object: KubeObject, pods: readonly KubeObject[] = []): Health | undefined {
  if (isBeingDeleted(object)) {
    const { finalizers } = object.metadata;
    return progressing('Being deleted', finalizers?.length ? `waiting for ${finalizers.join(', ')}` : undefined);
  }
  const rule = RULES.get(kindOf(object));
  return rule ? rule(object, pods) : customResourceHealth(object);
}

export function isBeingDeleted({ metadata: { deletionTimestamp, finalizers } }: KubeObject): boolean {
  return Boolean(deletionTimestamp) && !finalizers?.includes(HOOK_FINALIZER);
}
