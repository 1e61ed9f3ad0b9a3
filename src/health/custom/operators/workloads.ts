import { dig } from '../../../model/json.ts';
import { annotationOf, type KubeObject } from '../../../model/object.ts';
import { numberAt } from '../../fields.ts';
import { degraded, type Health, healthy, progressing, suspended } from '../../verdict.ts';
import { type Clause, conditions, contract, decidedBy, field, replicasShort } from '../clauses.ts';
import { byConvention, conventional } from '../generic.ts';

/** OpenKruise holds a rollout at a partition: that many pods stay at the old revision until a person lowers it. */
function kruiseRollout({ spec, status }: KubeObject): Health | undefined {
  const strategy = dig(spec, 'updateStrategy', 'rollingUpdate') ?? dig(spec, 'updateStrategy');
  if (dig(strategy, 'paused') === true) return suspended('The rollout is paused');
  if (!dig(status, 'observedGeneration')) return undefined;
  const wanted = numberAt(spec, 'replicas') || numberAt(status, 'desiredNumberScheduled');
  const updated = Math.max(...UPDATED_COUNTS.map((count) => numberAt(status, count)));
  const ready = Math.max(...READY_COUNTS.map((count) => numberAt(status, count)));
  const summary = `${ready} of ${wanted} ready, ${updated} updated`;
  if (updated >= wanted) return ready >= wanted ? healthy(summary) : progressing(summary);
  const partition = dig(strategy, 'partition');
  const held = typeof partition === 'string' ? Math.ceil((wanted * parseInt(partition)) / 100) : Number(partition ?? 0);
  return updated >= wanted - held ? suspended(summary, 'held at its partition') : progressing(summary);
}

const UPDATED_COUNTS = ['updatedReplicas', 'updatedReadyReplicas', 'updatedNumberScheduled'];
const READY_COUNTS = ['readyReplicas', 'updatedReadyReplicas', 'numberAvailable'];

function scalingPaused(scaled: KubeObject): Health | undefined {
  return annotationOf(scaled, 'autoscaling.keda.sh/paused') === 'true' ? suspended('Paused') : undefined;
}

export const WORKLOADS: Record<string, Clause> = {
  'keda.sh/ScaledObject|ScaledJob': contract(
    scalingPaused,
    conditions({ 'Paused=True': suspended, 'Ready=False|Fallback=True': degraded, 'Ready=True': healthy }),
  ),
  'serving.knative.dev/Service|Route|Configuration|Revision': decidedBy('Ready'),
  'operator.knative.dev/KnativeServing|KnativeEventing': conventional,
  'serving.kserve.io/InferenceService': contract(
    field('status.modelStatus.transitionStatus', { 'BlockedByFailedLoad|InvalidSpec': degraded }),
    byConvention,
  ),
  'apps.openshift.io/DeploymentConfig': contract(
    conditions({ 'Progressing=False': degraded, 'Progressing=Unknown': progressing }),
    replicasShort('updatedReplicas', 'availableReplicas'),
    conditions({ 'Progressing=True/NewReplicationControllerAvailable': healthy }),
  ),
  'apps.kruise.io/CloneSet|StatefulSet|DaemonSet': contract(kruiseRollout),
  'game.kruise.io/GameServerSet': contract(kruiseRollout),
  'apps.kruise.io/BroadcastJob': conventional,
  'camel.apache.org/Integration': conventional,
  'cdi.kubevirt.io/DataVolume': contract(conditions({ 'Running=False/Error': degraded }), byConvention),
  'kubevirt.io/VirtualMachineInstance': conventional,
  'kubevirt.io/VirtualMachine': contract(
    field('status.printableStatus', {
      Running: healthy,
      'Stopped|Paused': suspended,
      '.*(Err|BackOff).*': degraded,
      '.+': progressing,
    }),
    byConvention,
  ),
  'k8s.keycloak.org/Keycloak': contract(conditions({ 'HasErrors=True': degraded }), byConvention),
};
