import type { KubeClient } from '../../kube/client.ts';
import { PODS } from '../../kube/resource.ts';
import { dig, type JsonObject } from '../../model/json.ts';
import type { Simulation } from './follow.ts';
import { type Pod, scriptOf, type Stage } from './pod-script.ts';
import { podStatus } from './pod-status.ts';
import { patchStatus } from './resources.ts';

/** Does what a kubelet does to the API's pods, and runs nothing. */
export function simulatePods(client: KubeClient, nodeName: string): Simulation<Pod> {
  let addresses = 0;
  const nextIp = (): string => `10.244.${Math.floor(addresses / 250) % 256}.${(addresses++ % 250) + 1}`;

  const show = async (pod: Pod, stage: Stage): Promise<void> => {
    const now = new Date().toISOString();
    const status = podStatus(pod, stage, {
      ip: pod.status.podIP ?? nextIp(),
      startTime: pod.status.startTime ?? now,
      now,
    });
    if (gist(status) !== gist(pod.status)) await patchStatus(client, PODS, pod, status);
  };

  const terminate = async (pod: Pod): Promise<void> => {
    const { metadata } = pod;
    // A finalizer's owner, such as a Job, waits to see how the pod ended. That write brings the pod back here.
    if (metadata.finalizers && !hasEnded(pod)) {
      await show(pod, { is: pod.spec.restartPolicy === 'Always' ? 'succeed' : 'fail' });
    } else if (metadata.deletionGracePeriodSeconds !== 0) {
      await client.delete(PODS, metadata, { uid: metadata.uid, gracePeriodSeconds: 0 });
    }
  };

  return {
    resource: PODS,
    fieldSelector: `spec.nodeName=${nodeName}`,
    async act(pod, ageMs) {
      if (pod.metadata.deletionTimestamp) await terminate(pod);
      else if (!hasEnded(pod)) {
        const { first, delayMs, last } = scriptOf(pod);
        await show(pod, ageMs < delayMs ? first : last);
        if (ageMs < delayMs) return { againInMs: delayMs - ageMs };
      }
      return undefined;
    },
  };
}

function hasEnded({ status }: Pod): boolean {
  return status.phase === 'Succeeded' || status.phase === 'Failed';
}

/** What tells one stage from another, with no times in it. All of a pod's containers are in the same state. */
function gist({ observedGeneration, phase, containerStatuses }: JsonObject): string {
  const first: unknown = Array.isArray(containerStatuses) ? containerStatuses[0] : undefined;
  return JSON.stringify([
    observedGeneration,
    phase,
    dig(first, 'ready'),
    dig(first, 'state', 'waiting', 'reason'),
    dig(first, 'state', 'waiting', 'message'),
  ]);
}
