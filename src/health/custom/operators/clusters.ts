import { dig } from '../../../model/json.ts';
import type { KubeObject } from '../../../model/object.ts';
import { numberAt, objectsAt, textAt } from '../../fields.ts';
import { degraded, type Health, healthy, progressing, suspended } from '../../verdict.ts';
import { type Clause, conditions, contract, decidedBy, field, firstOf, present, worstOf } from '../clauses.ts';
import { byConditions, conventional } from '../generic.ts';

const clusterApiTrouble = firstOf(
  conditions({ 'Paused=True': suspended }),
  present('status.failureMessage', degraded),
  present('status.failureReason', degraded),
  field('status.phase', { Failed: degraded }),
);
const clusterApiChange = conditions({
  '(RollingOut|ScalingUp|ScalingDown|Remediating|\\w+Updating)=True': progressing,
});

/** The summary condition is Ready in v1beta1 and Available in v1beta2. Before those there was only a phase. */
const clusterApi = (settledPhase: string): Clause =>
  contract(
    clusterApiTrouble,
    clusterApiChange,
    worstOf(byConditions, field('status.phase', { [settledPhase]: healthy, '.+': progressing })),
    field('status.ready', { true: healthy }),
  );

function machinesHealthy({ status }: KubeObject): Health | undefined {
  if (!status) return undefined;
  const [good, expected] = [numberAt(status, 'currentHealthy'), numberAt(status, 'expectedMachines')];
  return (good < expected ? degraded : healthy)(`${good} of ${expected} machines are healthy`);
}

function memberTrouble({ status }: KubeObject): Health | undefined {
  const member = objectsAt(status, 'aggregatedStatus').find(({ health }) => health === 'Unhealthy');
  return member && degraded(`Unhealthy on ${textAt(member, 'clusterName')}`, textAt(member, 'appliedMessage'));
}

export const CLUSTERS: Record<string, Clause> = {
  'cluster.x-k8s.io/Cluster': clusterApi('Provisioned'),
  'cluster.x-k8s.io/Machine|MachineDeployment': clusterApi('Running'),
  // Plain Scaling is an outside autoscaler at work, which is no change to wait for.
  'cluster.x-k8s.io/MachinePool': clusterApi('Running|Scaling'),
  'cluster.x-k8s.io/MachineHealthCheck': contract(machinesHealthy),
  'controlplane.cluster.x-k8s.io/KubeadmControlPlane|AWSManagedControlPlane': clusterApi('Running'),
  'addons.cluster.x-k8s.io/ClusterResourceSet': contract(
    conditions({ 'ResourcesApplied=True': healthy, 'ResourcesApplied=False': degraded }),
    present('status.observedGeneration', () => healthy('No cluster matches it yet')),
  ),

  'karpenter.sh/NodePool': decidedBy('Ready'),
  'karpenter.sh/NodeClaim': contract(
    conditions({ '(Launched|Registered|Initialized)=False': degraded }),
    decidedBy('Ready'),
  ),
  'karpenter.k8s.aws/EC2NodeClass': decidedBy('Ready'),

  'core.gardener.cloud/Shoot': contract(
    field('status.lastOperation.state', { 'Failed|Error|Aborted': degraded, 'Pending|Processing': progressing }),
    conditions({ '.*=False': degraded, '.*=(Progressing|Unknown)': progressing }),
    field('status.lastOperation.state', { Succeeded: healthy }),
  ),

  'operators.coreos.com/Subscription': contract(
    conditions({
      '(CatalogSourcesUnhealthy|InstallPlanMissing|InstallPlanFailed|ResolutionFailed)=True': degraded,
      'InstallPlanPending=True/RequiresApproval': suspended,
    }),
    field('status.state', { AtLatestKnown: healthy, UpgradeFailed: degraded, '.+': progressing }),
  ),

  'policy.open-cluster-management.io/Policy|ConfigurationPolicy|OperatorPolicy|CertificatePolicy': contract(
    field('status.compliant', { Compliant: healthy, NonCompliant: degraded, '.+': progressing }),
    // A policy that has been placed, on no cluster so far, has nothing to comply with.
    ({ status }) => (dig(status, 'placement') && !dig(status, 'status') ? healthy('No cluster matches it') : undefined),
  ),
  'work.karmada.io/ResourceBinding|ClusterResourceBinding': contract(
    memberTrouble,
    conditions({ '(Scheduled|FullyApplied)=False': progressing, 'FullyApplied=True': healthy }),
  ),
  'kyverno.io/Policy|ClusterPolicy': conventional,
};
