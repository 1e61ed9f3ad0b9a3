import { annotationOf, type KubeObject } from './object.ts';
import type { Explanation } from './problem.ts';

export const PAUSE_UNTIL = 'davit.dev/pause-until';

const RFC_3339 = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/i;

export interface Pause {
  why: Explanation;
  /** Absent when the time cannot be read. */
  until?: number;
}

/** A time that cannot be read pauses too: whoever wrote it is in the middle of a repair. */
export function pauseOf(object: KubeObject, now: number = Date.now()): Pause | undefined {
  const text = annotationOf(object, PAUSE_UNTIL)?.trim();
  if (text === undefined) return undefined;
  const until = RFC_3339.test(text) ? Date.parse(text) : NaN;
  if (Number.isNaN(until)) {
    const message = `It is paused with no end, because "${text}" in ${PAUSE_UNTIL} is not a time.`;
    return {
      why: {
        reason: 'Paused',
        message,
        fix: 'Write one with its zone, such as 2030-01-31T18:00:00Z, or remove the annotation.',
      },
    };
  }
  if (until <= now) return undefined;
  return {
    until,
    why: { reason: 'Paused', message: `It is paused until ${text}.`, fix: `To resume sooner, remove ${PAUSE_UNTIL}.` },
  };
}
