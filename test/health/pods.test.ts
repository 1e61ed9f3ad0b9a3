import { describe, expect, it } from 'vitest';
import { healthOf } from '../../src/health/health.ts';
import { podSelectorOf } from '../../src/health/pods.ts';
import type { KubeObject } from '../../src/model/object.ts';
import { conditions, object, type Parts } from './objects.ts';

// No kubelet runs here. These statuses are written by hand, in the shapes that it reports.

const [BEFORE, STARTED, AFTER] = ['2025-01-01T10:00:00Z', '2025-01-01T10:05:00Z', '2025-01-01T18:00:00Z'];
const app = { name: 'app', image: 'shop:2', resources: { limits: { memory: '64Mi' } }, readinessProbe: {} };
const running = { running: { startedAt: STARTED } };
const waiting = (reason: string, message = '') => ({ waiting: { reason, message } });
const exited = (exitCode: number, reason = 'Error') => ({ terminated: { exitCode, reason, message: 'token=hunter2' } });
const unreadySince = (lastTransitionTime: string) => ({
  conditions: [{ type: 'Ready', status: 'False', lastTransitionTime }],
});
const ownedBy = (kind: string, name: string) => ({ ownerReferences: [{ kind, name, controller: true }] });

function pod(container: object, more: { metadata?: object; spec?: object; status?: object } = {}): KubeObject {
  return object('v1', 'Pod', {
    metadata: { name: 'web-7f-a', ...ownedBy('ReplicaSet', 'web-7f'), ...more.metadata },
    spec: { restartPolicy: 'Always', containers: [app], ...more.spec },
    status: {
      phase: 'Running',
      ...unreadySince(BEFORE),
      containerStatuses: [{ name: 'app', ...container }],
      ...more.status,
    },
  });
}

function withInit(status: object, spec: object = {}): KubeObject {
  return pod(
    { state: waiting('PodInitializing') },
    {
      spec: { initContainers: [{ name: 'migrate', ...spec }] },
      status: { phase: 'Pending', initContainerStatuses: [{ name: 'migrate', ...status }] },
    },
  );
}

function unschedulable(message: string): KubeObject {
  const scheduled = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message };
  return pod({}, { status: { phase: 'Pending', conditions: [scheduled], containerStatuses: undefined } });
}

function messageOf(pods: KubeObject[], status: object = {}): string | undefined {
  const counts = { replicas: 3, updatedReplicas: 3, availableReplicas: 2 };
  const deployment = object('apps/v1', 'Deployment', { spec: { replicas: 3 }, status: { ...counts, ...status } });
  return healthOf(deployment, pods)?.message;
}

describe('one fault gives one message, in each state that it passes through', () => {
  it.each<[string, KubeObject[]]>([
    [
      'cannot pull its image shop:2',
      [
        pod({ state: waiting('ErrImagePull', 'rpc error: code = NotFound') }),
        pod({ state: waiting('ImagePullBackOff', 'Back-off pulling image "shop:2"') }),
      ],
    ],
    [
      'keeps crashing (last exit code 3)',
      [
        pod({ state: exited(3) }),
        pod({ state: waiting('CrashLoopBackOff', 'back-off 10s'), lastState: exited(3), restartCount: 1 }),
        pod({ state: running, lastState: exited(3), restartCount: 2 }),
        pod({ state: waiting('CrashLoopBackOff', 'back-off 5m0s'), lastState: exited(3), restartCount: 9 }),
      ],
    ],
    ['keeps exiting (last exit code 0)', [pod({ state: waiting('CrashLoopBackOff'), lastState: exited(0) })]],
    [
      'keeps running out of memory (limit 64Mi)',
      [pod({ state: exited(137, 'OOMKilled') }), pod({ state: running, lastState: exited(137, 'OOMKilled') })],
    ],
    [
      'cannot run its command',
      [
        pod({ state: waiting('RunContainerError', 'failed to create containerd task') }),
        pod({ state: waiting('CrashLoopBackOff'), lastState: exited(128, 'StartError') }),
      ],
    ],
    [
      'cannot start: secret "db" not found',
      [pod({ state: waiting('CreateContainerConfigError', 'secret "db" not found') })],
    ],
    [
      'cannot be scheduled: Insufficient cpu, node(s) had untolerated taint {node.kubernetes.io/not-ready: }',
      [
        unschedulable(
          '0/3 nodes are available: 1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }, 2 Insufficient cpu. preemption: 0/3 nodes are available: 3 No preemption victims found for incoming pod.',
        ),
        unschedulable(
          '0/9 nodes are available: 4 Insufficient cpu, 5 node(s) had untolerated taint {node.kubernetes.io/not-ready: }.',
        ),
      ],
    ],
    [
      'has not passed its readiness probe',
      [
        pod({ state: running }),
        // It crashed once, ran well for hours, and only then stopped being ready.
        pod({ state: running, lastState: exited(1) }, { status: unreadySince(AFTER) }),
      ],
    ],
    [
      'has not passed its startup probe',
      [pod({ state: running, started: false }, { spec: { containers: [{ ...app, startupProbe: {} }] } })],
    ],
    [
      'waits for a readiness gate',
      [pod({ state: running, ready: true }, { status: conditions('Ready=False/ReadinessGatesNotReady') })],
    ],
    ['is held by a scheduling gate', [pod({}, { status: conditions('PodScheduled=False/SchedulingGated') })]],
    ['(init container migrate) has not finished', [withInit({ state: running })]],
    [
      '(init container migrate) keeps crashing (last exit code 2)',
      [withInit({ state: exited(2) }), withInit({ state: waiting('CrashLoopBackOff'), lastState: exited(2) })],
    ],
    [
      '(init container migrate) has not passed its readiness probe',
      [withInit({ state: running }, { restartPolicy: 'Always', readinessProbe: {} })],
    ],
    ['is starting', [withInit({ state: exited(0, 'Completed') })]],
    [
      'is starting, and needs ConfigMap settings, Secret tls to exist',
      [
        pod(
          { state: waiting('ContainerCreating') },
          {
            spec: {
              volumes: [
                { configMap: { name: 'settings' } },
                { configMap: { name: 'extras', optional: true } },
                { secret: { secretName: 'tls' } },
                { emptyDir: {} },
              ],
            },
            status: { phase: 'Pending' },
          },
        ),
      ],
    ],
    ['is shutting down', [pod({ state: exited(143) }, { metadata: { deletionTimestamp: AFTER } })]],
  ])('%s', (expected, states) => {
    for (const state of states) expect(messageOf([state])).toBe(`2 of 3 ready: web-7f-a ${expected}`);
  });
});

describe('the pod that is named', () => {
  const crashing = (metadata: object) => pod({ state: exited(1) }, { metadata });

  it('is the oldest failing one, in whatever order they come', () => {
    const pods = [
      pod({ state: running }, { metadata: { name: 'slow', creationTimestamp: BEFORE } }),
      crashing({ name: 'second', creationTimestamp: STARTED }),
      crashing({ name: 'a-third', creationTimestamp: AFTER }),
    ];
    expect(messageOf(pods)).toContain('second keeps crashing');
    expect(messageOf(pods.toReversed())).toBe(messageOf(pods));
  });

  it("is never ready, evicted or another workload's", () => {
    const pods = [
      pod({ state: running, lastState: exited(1) }, { status: conditions('Ready=True') }),
      pod({}, { status: { phase: 'Failed', reason: 'Evicted' } }),
      crashing(ownedBy('Job', 'web-migrate')),
      crashing(ownedBy('ReplicaSet', 'web-canary-7f')),
    ];
    expect(messageOf(pods)).toBe('2 of 3 ready');
  });

  it('has its container named too, when there are several', () => {
    const containerStatuses = [
      { name: 'app', ready: true, state: running },
      { name: 'proxy', state: exited(1) },
    ];
    expect(messageOf([pod({}, { status: { containerStatuses } })])).toContain('web-7f-a (container proxy) keeps');
  });

  it('explains a failed Job, without the termination message', () => {
    const failed = pod(
      { state: exited(4) },
      {
        metadata: { name: 'web-x', ...ownedBy('Job', 'web') },
        spec: { restartPolicy: 'Never' },
        status: { phase: 'Failed' },
      },
    );
    const job = object('batch/v1', 'Job', { status: conditions('Failed=True') });
    expect(healthOf(job, [failed])).toEqual({ status: 'Degraded', message: 'Failed: web-x failed with exit code 4' });
  });
});

it("reports a quota without the refused pod's name or the present use", () => {
  const message =
    'pods "web-7f-x9k2p" is forbidden: exceeded quota: team, requested: cpu=1,pods=1, used: cpu=2,pods=2, limited: cpu=2,pods=2';
  expect(messageOf([], { conditions: [{ type: 'ReplicaFailure', status: 'True', message }] })).toBe(
    '2 of 3 ready: cannot create pods: exceeded quota: team, requested: cpu=1,pods=1, limited: cpu=2,pods=2',
  );
});

describe('podSelectorOf', () => {
  const selecting = (selector: unknown): Parts => ({ spec: { selector } });

  it('writes labels and every operator', () => {
    const matchExpressions = [
      { key: 'tier', operator: 'In', values: ['a', 'b'] },
      { key: 'zone', operator: 'NotIn', values: ['c'] },
      { key: 'live', operator: 'Exists' },
      { key: 'canary', operator: 'DoesNotExist' },
    ];
    const deployment = object('apps/v1', 'Deployment', selecting({ matchLabels: { app: 'web' }, matchExpressions }));
    expect(podSelectorOf(deployment)).toBe('app=web,tier in (a,b),zone notin (c),live,!canary');
  });

  it.each([undefined, {}, { matchLabels: { a: 'b' }, matchExpressions: [{ key: 'c', operator: 'Near' }] }])(
    'gives nothing for %j, which would select too much',
    (selector) => {
      expect(podSelectorOf(object('batch/v1', 'Job', selecting(selector)))).toBeUndefined();
    },
  );

  it('gives nothing for what is no workload', () => {
    expect(
      podSelectorOf(object('policy/v1', 'PodDisruptionBudget', selecting({ matchLabels: { a: 'b' } }))),
    ).toBeUndefined();
  });
});
