import { sortedUnique } from '../model/collections.ts';
import { dig, type JsonObject } from '../model/json.ts';
import type { KubeObject } from '../model/object.ts';
import { conditionOf, numberAt, objectsAt, textAt, trueConditionOf } from './fields.ts';

/** Worst first. */
export const SEVERITIES = ['failing', 'waiting', 'leaving'] as const;

export interface Trouble {
  severity: (typeof SEVERITIES)[number];
  /** A clause that starts with the pod's name. */
  text: string;
}

interface Container {
  spec: JsonObject;
  status: JsonObject;
  /** The pod's name, and the container's too when the pod has several. */
  subject: string;
  /** Whether it is meant to end, and whether it is started again when it does. */
  restartPolicy: string;
  isInit: boolean;
}

const failing = (text: string): Trouble => ({ severity: 'failing', text });
const waiting = (text: string): Trouble => ({ severity: 'waiting', text });

/** Why a pod is neither ready nor done. */
export function troubleOf(pod: KubeObject): Trouble | undefined {
  const { name, deletionTimestamp } = pod.metadata;
  const phase = textAt(pod, 'status', 'phase');
  if (phase === 'Failed') return whyFailed(pod);
  if (phase === 'Succeeded') return undefined;
  if (deletionTimestamp) return { severity: 'leaving', text: `${name} is shutting down` };
  if (trueConditionOf(pod, 'Ready')) return undefined;
  return whyUnscheduled(pod) ?? whyContainersFail(pod) ?? waiting(whatIsAwaited(pod));
}

function containersOf(pod: KubeObject): Container[] {
  const podPolicy = textAt(pod, 'spec', 'restartPolicy');
  const initPolicy = podPolicy === 'Never' ? 'Never' : 'OnFailure';
  const read = (specs: JsonObject[], statuses: JsonObject[], isInit: boolean): Container[] =>
    statuses.map((status) => {
      const spec = specs.find(({ name }) => name === status.name) ?? {};
      const label = `${isInit ? 'init container' : 'container'} ${textAt(status, 'name')}`;
      const subject = isInit || statuses.length > 1 ? `${pod.metadata.name} (${label})` : pod.metadata.name;
      const restartPolicy = textAt(spec, 'restartPolicy') || (isInit ? initPolicy : podPolicy);
      return { spec, status, subject, restartPolicy, isInit };
    });
  return [
    ...read(objectsAt(pod, 'spec', 'initContainers'), objectsAt(pod, 'status', 'initContainerStatuses'), true),
    ...read(objectsAt(pod, 'spec', 'containers'), objectsAt(pod, 'status', 'containerStatuses'), false),
  ];
}

function whyFailed(pod: KubeObject): Trouble {
  const { name } = pod.metadata;
  const podCause = textAt(pod, 'status', 'message') || textAt(pod, 'status', 'reason');
  if (podCause) return failing(`${name} failed: ${podCause.trim()}`);
  for (const container of containersOf(pod)) {
    const exit = dig(container.status, 'state', 'terminated');
    if (numberAt(exit, 'exitCode') !== 0) return failing(describeFailure(container, exit));
  }
  return failing(`${name} failed`);
}

function whyUnscheduled(pod: KubeObject): Trouble | undefined {
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (scheduled?.status !== 'False') return undefined;
  if (scheduled.reason === 'SchedulingGated') return waiting(`${pod.metadata.name} is held by a scheduling gate`);
  return failing(
    `${pod.metadata.name} cannot be scheduled: ${withoutNodeCounts(scheduled.message || scheduled.reason)}`,
  );
}

/** The scheduler writes `0/5 nodes are available: 2 Insufficient cpu, 3 node(s) were unschedulable. preemption: …`. */
function withoutNodeCounts(message: string): string {
  const [reasons = ''] = message.replace(/^\d+\/\d+ nodes are available: /, '').split(/\.(?: |$)/);
  return sortedUnique(reasons.split(/(?:^|, )\d+ /).filter(Boolean)).join(', ');
}

function whyContainersFail(pod: KubeObject): Trouble | undefined {
  const unreadySince = conditionOf(pod, 'Ready')?.lastTransitionTime ?? '';
  const text = containersOf(pod)
    .filter(({ status }) => status.ready !== true)
    .map((container) => whyNotStarted(container) ?? whyExited(container, unreadySince))
    .find(Boolean);
  return text ? failing(text) : undefined;
}

function whyNotStarted({ spec, status, subject }: Container): string | undefined {
  const reason = textAt(status, 'state', 'waiting', 'reason');
  const image = textAt(spec, 'image') || textAt(status, 'image');
  switch (reason) {
    case '':
    case 'ContainerCreating':
    case 'PodInitializing':
    case 'CrashLoopBackOff':
      return undefined;
    // The kubelet flips between these on each try, and its message flips with them.
    case 'ErrImagePull':
    case 'ImagePullBackOff':
    case 'RegistryUnavailable':
      return `${subject} cannot pull its image ${image}`;
    // A command that cannot be run gives this and CrashLoopBackOff in turn.
    case 'RunContainerError':
      return `${subject} cannot run its command`;
    default:
      return `${subject} cannot start: ${textAt(status, 'state', 'waiting', 'message') || reason}`;
  }
}

/** A crash loop goes round running, terminated and waiting. All three give the same text. */
function whyExited(container: Container, unreadySince: string): string | undefined {
  const { status, subject, restartPolicy } = container;
  const exit = dig(status, 'state', 'terminated') ?? dig(status, 'lastState', 'terminated');
  if (!exit)
    return textAt(status, 'state', 'waiting', 'reason') === 'CrashLoopBackOff'
      ? `${subject} keeps crashing`
      : undefined;

  const runningSince = textAt(status, 'state', 'running', 'startedAt');
  const wasReadySinceExit = runningSince !== '' && unreadySince > runningSince;
  if (wasReadySinceExit) return undefined;

  const exitCode = numberAt(exit, 'exitCode');
  if (exitCode === 0 && restartPolicy !== 'Always') return undefined;
  if (restartPolicy === 'Never') return describeFailure(container, exit);
  switch (textAt(exit, 'reason')) {
    case 'OOMKilled':
      return `${subject} keeps running out of memory${memoryLimit(container)}`;
    case 'StartError':
      return `${subject} cannot run its command`;
    default:
      return `${subject} keeps ${exitCode === 0 ? 'exiting' : 'crashing'} (last exit code ${exitCode})`;
  }
}

// The termination message is left out: it can be the tail of the log, which may hold secrets.
function describeFailure(container: Container, exit: unknown): string {
  return textAt(exit, 'reason') === 'OOMKilled'
    ? `${container.subject} ran out of memory${memoryLimit(container)}`
    : `${container.subject} failed with exit code ${numberAt(exit, 'exitCode')}`;
}

function memoryLimit({ spec }: Container): string {
  const limit = textAt(spec, 'resources', 'limits', 'memory');
  return limit && ` (limit ${limit})`;
}

function whatIsAwaited(pod: KubeObject): string {
  const { name } = pod.metadata;
  const running = containersOf(pod).find(({ status }) => status.ready !== true && dig(status, 'state', 'running'));
  if (running) return `${running.subject} ${whatRunningContainerAwaits(running)}`;
  if (conditionOf(pod, 'Ready')?.reason === 'ReadinessGatesNotReady') return `${name} waits for a readiness gate`;
  if (textAt(pod, 'status', 'phase') === 'Running') return `${name} is not ready`;
  const mounts = requiredMounts(pod);
  return mounts.length > 0 ? `${name} is starting, and needs ${mounts.join(', ')} to exist` : `${name} is starting`;
}

function whatRunningContainerAwaits({ spec, status, isInit, restartPolicy }: Container): string {
  if (isInit && restartPolicy !== 'Always') return 'has not finished';
  if (spec.startupProbe && status.started !== true) return 'has not passed its startup probe';
  return spec.readinessProbe ? 'has not passed its readiness probe' : 'is not ready';
}

/** A missing volume shows only in Events. The pod just stays in ContainerCreating, so name the suspects. */
function requiredMounts(pod: KubeObject): string[] {
  const hasSandbox = trueConditionOf(pod, 'PodReadyToStartContainers');
  if (hasSandbox) return [];
  return objectsAt(pod, 'spec', 'volumes').flatMap(({ configMap, secret }) => {
    if (dig(configMap ?? secret, 'optional') === true) return [];
    if (configMap) return `ConfigMap ${textAt(configMap, 'name')}`;
    return secret ? `Secret ${textAt(secret, 'secretName')}` : [];
  });
}
