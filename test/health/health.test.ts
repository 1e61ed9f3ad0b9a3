import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { healthOf } from '../../src/health/health.ts';
import { type HealthStatus, worst } from '../../src/health/verdict.ts';
import { conditions, object, type Parts } from './objects.ts';

type Case = [name: string, parts: Parts, expected: HealthStatus];

const workload = (spec: object, status: object): Parts => ({
  metadata: { generation: 2 },
  spec: { replicas: 3, ...spec },
  status: { observedGeneration: 2, ...status },
});
const withConditions = (...all: string[]): Parts => ({ status: conditions(...all) });
const rolledOut = { replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3 };
const onEveryNode = { desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2 };
const timedOut = conditions('Progressing=False/ProgressDeadlineExceeded');
const partition = (at: number) => ({ updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: at } } });
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const hasAddress = { loadBalancer: { ingress: [{ hostname: 'lb.example.com' }] } };
const [earlier, later] = ['2025-01-01T00:00:00Z', '2025-01-02T00:00:00Z'];
const pod = (restartPolicy: string, status: object, annotations = {}): Parts => ({
  metadata: { annotations },
  spec: { restartPolicy },
  status,
});
const ready = { phase: 'Running', ...conditions('Ready=True') };
const cannotPull = { phase: 'Pending', containerStatuses: [{ state: { waiting: { reason: 'ImagePullBackOff' } } }] };
const restarted = { phase: 'Running', containerStatuses: [{ lastState: { terminated: { exitCode: 1 } } }] };
const longRunning = { 'argocd.argoproj.io/ignore-restart-policy': 'true' };
const v1Conditions = (text: string): Parts => ({
  metadata: { annotations: { 'autoscaling.alpha.kubernetes.io/conditions': text } },
});

const CASES: Record<string, Case[]> = {
  'apps/v1 Deployment': [
    ['rolled out', workload({}, rolledOut), 'Healthy'],
    ['scaled to zero', workload({ replicas: 0 }, {}), 'Healthy'],
    ['paused', workload({ paused: true }, timedOut), 'Suspended'],
    ["showing the last rollout's success", workload({}, { ...rolledOut, observedGeneration: 1 }), 'Progressing'],
    ["showing the last rollout's failure", workload({}, { ...timedOut, observedGeneration: 1 }), 'Progressing'],
    ['short of new pods', workload({}, { replicas: 2, updatedReplicas: 2, availableReplicas: 2 }), 'Progressing'],
    ['with an old pod left', workload({}, { ...rolledOut, replicas: 4 }), 'Progressing'],
    ['with a pod unavailable', workload({}, { ...rolledOut, availableReplicas: 2 }), 'Progressing'],
    ['past its deadline', workload({}, timedOut), 'Degraded'],
  ],
  'apps/v1 ReplicaSet': [
    ['available', workload({}, rolledOut), 'Healthy'],
    ['not yet seen', workload({}, { ...rolledOut, observedGeneration: 1 }), 'Progressing'],
    ['short of pods', workload({}, { availableReplicas: 1 }), 'Progressing'],
    ['refused its pods', workload({}, conditions('ReplicaFailure=True/FailedCreate')), 'Degraded'],
  ],
  'apps/v1 StatefulSet': [
    ['rolled out', workload(partition(0), rolledOut), 'Healthy'],
    ['never seen', { spec: { replicas: 0 } }, 'Progressing'],
    ['short of ready pods', workload(onDelete, { readyReplicas: 2 }), 'Progressing'],
    ['updated down to its partition', workload(partition(2), { ...rolledOut, updatedReplicas: 1 }), 'Healthy'],
    ['short of its partition', workload(partition(1), { ...rolledOut, updatedReplicas: 1 }), 'Progressing'],
    ['between revisions', workload({}, { ...rolledOut, currentRevision: 'a', updateRevision: 'b' }), 'Progressing'],
    ['updated by hand', workload(onDelete, { ...rolledOut, currentRevision: 'a', updateRevision: 'b' }), 'Healthy'],
  ],
  'apps/v1 DaemonSet': [
    ['on every node', workload({}, onEveryNode), 'Healthy'],
    ['not yet seen', workload({}, { ...onEveryNode, observedGeneration: 1 }), 'Progressing'],
    ['updating', workload({}, { ...onEveryNode, updatedNumberScheduled: 1 }), 'Progressing'],
    ['with a pod unavailable', workload({}, { ...onEveryNode, numberAvailable: 1 }), 'Progressing'],
    ['updated by hand', workload(onDelete, { ...onEveryNode, updatedNumberScheduled: 0 }), 'Healthy'],
  ],
  'v1 Pod': [
    ['ready', pod('Always', ready), 'Healthy'],
    ['pending', pod('Always', { phase: 'Pending' }), 'Progressing'],
    ['not ready yet', pod('Always', { phase: 'Running' }), 'Progressing'],
    ['not ready after a restart', pod('Always', restarted), 'Degraded'],
    ['without its image', pod('Always', cannotPull), 'Degraded'],
    ['meant to end, without its image', pod('Never', cannotPull), 'Progressing'],
    ['meant to end, and running', pod('OnFailure', ready), 'Progressing'],
    ['marked as long-running', pod('Never', ready, longRunning), 'Healthy'],
    ['so marked, but a hook', pod('Never', ready, { ...longRunning, 'helm.sh/hook': 'pre-install' }), 'Progressing'],
    ['succeeded', pod('Never', { phase: 'Succeeded' }), 'Healthy'],
    ['failed', pod('Never', { phase: 'Failed' }), 'Degraded'],
    ['on a lost node', pod('Always', { phase: 'Unknown' }), 'Unknown'],
  ],
  'batch/v1 Job': [
    ['running', {}, 'Progressing'],
    ['complete', withConditions('Complete=True'), 'Healthy'],
    ['failed', withConditions('FailureTarget=True', 'Failed=True'), 'Degraded'],
    ['suspended', withConditions('Suspended=True'), 'Suspended'],
    ['resumed, and still running', withConditions('Suspended=False'), 'Progressing'],
  ],
  'batch/v1 CronJob': [
    ['without a status', {}, 'Progressing'],
    ['never run', { status: {} }, 'Healthy'],
    ['suspended', { spec: { suspend: true } }, 'Healthy'],
    ['that has never succeeded', { status: { lastScheduleTime: later } }, 'Healthy'],
    ['whose last run succeeded', { status: { lastScheduleTime: earlier, lastSuccessfulTime: later } }, 'Healthy'],
    ['whose last run failed', { status: { lastScheduleTime: later, lastSuccessfulTime: earlier } }, 'Degraded'],
    ['running', { status: { lastScheduleTime: later, lastSuccessfulTime: earlier, active: [{}] } }, 'Healthy'],
  ],
  'argoproj.io/v1alpha1 Workflow': [
    ['new', {}, 'Progressing'],
    ['succeeded', { status: { phase: 'Succeeded' } }, 'Healthy'],
    ['in error', { status: { phase: 'Error' } }, 'Degraded'],
    ['in another phase', { status: { phase: 'Odd' } }, 'Unknown'],
  ],
  'v1 Service': [
    ['inside the cluster', { spec: { type: 'ClusterIP' } }, 'Healthy'],
    ['without its load balancer', { spec: { type: 'LoadBalancer' } }, 'Progressing'],
    ['with its load balancer', { spec: { type: 'LoadBalancer' }, status: hasAddress }, 'Healthy'],
  ],
  'networking.k8s.io/v1 Ingress': [
    ['without an address', { status: { loadBalancer: {} } }, 'Progressing'],
    ['with an address', { status: hasAddress }, 'Healthy'],
  ],
  'v1 PersistentVolumeClaim': [
    ['bound', { status: { phase: 'Bound' } }, 'Healthy'],
    ['pending', { status: { phase: 'Pending' } }, 'Progressing'],
    ['lost', { status: { phase: 'Lost' } }, 'Degraded'],
    ['without a phase', {}, 'Unknown'],
  ],
  'autoscaling/v2 HorizontalPodAutoscaler': [
    ['new', {}, 'Progressing'],
    ['able to scale', withConditions('AbleToScale=True'), 'Healthy'],
    ['without metrics', withConditions('AbleToScale=True', 'ScalingActive=False/FailedGetResourceMetric'), 'Degraded'],
  ],
  'autoscaling/v1 HorizontalPodAutoscaler': [
    ['new', {}, 'Progressing'],
    ['able to scale', v1Conditions('[{"type":"AbleToScale","status":"True"}]'), 'Healthy'],
    ['with broken conditions', v1Conditions('[{'), 'Unknown'],
  ],
  'policy/v1 PodDisruptionBudget': [
    ['new', {}, 'Progressing'],
    ['that allows no disruption', withConditions('DisruptionAllowed=False/InsufficientPods'), 'Healthy'],
    ['that cannot be computed', withConditions('DisruptionAllowed=False/SyncFailed'), 'Degraded'],
  ],
  'apiextensions.k8s.io/v1 CustomResourceDefinition': [
    ['new', { status: { conditions: null } }, 'Progressing'],
    ['only approved so far', withConditions('KubernetesAPIApprovalPolicyConformant=True'), 'Progressing'],
    ['installing', withConditions('NamesAccepted=True', 'Established=False/Installing'), 'Progressing'],
    ['established', withConditions('NamesAccepted=True', 'Established=True'), 'Healthy'],
    ['with a name that is taken', withConditions('NamesAccepted=False', 'Established=True'), 'Degraded'],
    ['not structural', withConditions('Established=True', 'NonStructuralSchema=True'), 'Degraded'],
    ['not established', withConditions('Established=False/NotAccepted'), 'Degraded'],
    ['terminating', withConditions('Established=True', 'Terminating=True'), 'Progressing'],
  ],
  'apiregistration.k8s.io/v1 APIService': [
    ['available', withConditions('Available=True'), 'Healthy'],
    ['without endpoints', withConditions('Available=False/MissingEndpoints'), 'Progressing'],
  ],
};

describe.each(Object.entries(CASES))('%s', (type, cases) => {
  const [apiVersion = '', kind = ''] = type.split(' ');

  it.each(cases)('%s', (_, parts, expected) => {
    expect(healthOf(object(apiVersion, kind, parts))?.status).toBe(expected);
  });

  it('gives a verdict and a message whatever is in its spec and status', () => {
    const damaged = fc
      .constantFrom(...cases)
      .chain(([, { spec, status }]) => fc.record({ spec: damage(spec), status: damage(status) }));
    const pods = fc.array(fc.record({ spec: fc.jsonValue(), status: damage(restarted) }), { maxLength: 2 });
    fc.assert(
      fc.property(damaged, pods, (parts, podParts) => {
        const subject = object(apiVersion, kind, parts);
        const health = healthOf(
          subject,
          podParts.map((part) => object('v1', 'Pod', part)),
        );
        expect(health).toEqual({ status: healthOf(subject)?.status, message: expect.stringMatching(/\S/) });
      }),
      { seed: 1 },
    );
  });
});

/** The value, with any of its parts swapped for arbitrary JSON. */
function damage(value: unknown): fc.Arbitrary<unknown> {
  const junk = fc.jsonValue({ maxDepth: 1 });
  if (typeof value !== 'object' || value === null) return fc.oneof(fc.constant(value), junk);
  const parts = Array.isArray(value)
    ? fc.tuple(...value.map(damage))
    : fc.record(Object.fromEntries(Object.entries(value).map(([key, part]) => [key, damage(part)])));
  return fc.oneof({ arbitrary: parts, weight: 4 }, junk);
}

it('checks nothing for a kind without a rule, even one named like a built-in kind', () => {
  expect(healthOf(object('v1', 'ConfigMap'))).toBeUndefined();
  expect(healthOf(object('example.com/v1', 'Service'))).toBeUndefined();
});

it('names the finalizers that hold a deleted object of any kind', () => {
  const metadata = { deletionTimestamp: later, finalizers: ['example.com/backup'] };
  expect(healthOf(object('v1', 'ConfigMap', { metadata }))).toEqual({
    status: 'Progressing',
    message: 'Being deleted: waiting for example.com/backup',
  });
});

it('still judges a deleted hook whose result has not been read', () => {
  const metadata = { deletionTimestamp: later, finalizers: ['argocd.argoproj.io/hook-finalizer'] };
  expect(healthOf(object('batch/v1', 'Job', { metadata, ...withConditions('Failed=True') }))?.status).toBe('Degraded');
});

it.each<[HealthStatus[], HealthStatus]>([
  [[], 'Healthy'],
  [['Suspended', 'Healthy'], 'Suspended'],
  [['Suspended', 'Progressing'], 'Progressing'],
  [['Missing', 'Progressing'], 'Missing'],
  [['Missing', 'Degraded'], 'Degraded'],
  [['Unknown', 'Degraded'], 'Unknown'],
])('the worst of %j is %s', (statuses, expected) => {
  expect(worst(statuses)).toBe(expected);
});
