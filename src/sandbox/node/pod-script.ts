import { annotationOf, type LiveObject } from '../../model/object.ts';
import { parseDuration } from '../../model/time.ts';

export interface Container {
  name: string;
  image: string;
  /** `Always` marks an init container as a sidecar. */
  restartPolicy?: string;
}

export interface Pod extends LiveObject {
  metadata: LiveObject['metadata'] & { deletionGracePeriodSeconds?: number };
  spec: { restartPolicy: string; containers: Container[]; initContainers?: Container[] };
  status: {
    phase: string;
    podIP?: string;
    startTime?: string;
    conditions?: { type: string; status: string; lastTransitionTime?: string }[];
  };
}

export type Stage =
  | { is: 'creating' | 'ready' | 'never-ready' | 'crash' | 'image-pull-error' | 'succeed' | 'fail' }
  | { is: 'misconfigured'; why: string };

/** A pod is in its first stage for `delayMs`, and then stays in its last. */
export interface PodScript {
  first: Stage;
  delayMs: number;
  last: Stage;
}

const DELAY = 'sandbox.davit.dev/delay';
const OUTCOME = 'sandbox.davit.dev/outcome';
const OUTCOMES = ['crash', 'fail', 'image-pull-error', 'never-ready'] as const;
const LONGEST_DELAY_MS = 24 * 3_600_000;

/** What a pod will seem to do, going by its annotations and its restart policy. */
export function scriptOf(pod: Pod): PodScript {
  const delay = annotationOf(pod, DELAY) ?? '0s';
  const delayMs = parseDelay(delay);
  if (delayMs === undefined) {
    return misconfigured(`${DELAY} is "${delay}". Write a time of up to 24h, such as 500ms, 5s or 2m.`);
  }
  const written = annotationOf(pod, OUTCOME);
  const outcome = OUTCOMES.find((known) => known === written);
  if (written !== undefined && !outcome) {
    return misconfigured(`${OUTCOME} is "${written}". Write one of ${OUTCOMES.join(', ')}.`);
  }
  const last = lastStage(pod, outcome);
  const worksThenExits = last.is === 'succeed' || last.is === 'fail';
  return { first: { is: worksThenExits ? 'ready' : 'creating' }, delayMs, last };
}

function lastStage({ metadata, spec }: Pod, outcome: (typeof OUTCOMES)[number] | undefined): Stage {
  const restartsAlways = spec.restartPolicy === 'Always';
  if (!outcome) return { is: restartsAlways ? 'ready' : 'succeed' };
  if (outcome === 'crash' && spec.restartPolicy === 'Never') return { is: 'fail' };
  // A ReplicaSet replaces a failed pod at once, so it would make pods without end.
  if (outcome === 'fail' && restartsAlways && metadata.ownerReferences) return { is: 'crash' };
  return { is: outcome };
}

/** A bare number is refused: it could as well mean milliseconds. */
function parseDelay(text: string): number | undefined {
  const ms = /\d$/.test(text) ? undefined : parseDuration(text);
  return ms !== undefined && ms <= LONGEST_DELAY_MS ? ms : undefined;
}

function misconfigured(why: string): PodScript {
  const stage = { is: 'misconfigured', why } as const;
  return { first: stage, delayMs: 0, last: stage };
}
