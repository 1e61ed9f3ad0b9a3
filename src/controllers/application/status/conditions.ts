import type { ApplicationCondition } from '../../../model/argo/application-status.ts';
import { type Explanation, sentence } from '../../../model/problem.ts';
import { timestamp } from '../../../model/time.ts';

/** Argo CD's clients take a type that ends in `Error` as an error, and one that ends in `Warning` as a warning. */
export type ConditionType =
  | 'InvalidSpecError'
  | 'ComparisonError'
  | 'SyncError'
  | 'DeletionError'
  | 'SharedResourceWarning'
  | 'ExcludedResourceWarning'
  | 'DeletionHeldWarning'
  | 'SyncHeldWarning'
  | 'OrphanedResourceWarning'
  | 'HealthCheckWarning'
  | 'RepeatedResourceWarning'
  | 'GeneratedValueWarning'
  | 'UnsupportedWarning';

export interface Finding {
  type: ConditionType;
  why: Explanation;
}

const MOST_OF_A_TYPE = 10;
const LONGEST_MESSAGE = 4000;
const SPEC_FAULTS = new Set(['InvalidSpec', 'NotPermitted', 'ProjectMissing', 'UnknownCluster', 'Unsupported']);

const WARNINGS: Record<string, ConditionType> = {
  RepeatedResource: 'RepeatedResourceWarning',
  Excluded: 'ExcludedResourceWarning',
  GeneratedValueKept: 'GeneratedValueWarning',
};

export function warningFinding(why: Explanation): Finding {
  return { type: WARNINGS[why.reason] ?? 'UnsupportedWarning', why };
}

export function failureFinding(why: Explanation): Finding {
  return { type: SPEC_FAULTS.has(why.reason) ? 'InvalidSpecError' : 'ComparisonError', why };
}

export function clipped(message: string): string {
  return message.length > LONGEST_MESSAGE ? `${message.slice(0, LONGEST_MESSAGE)}…` : message;
}

/** A condition that still holds keeps its time, so that it costs no write. */
export function conditionsFor(
  findings: readonly Finding[],
  before: readonly ApplicationCondition[] = [],
): ApplicationCondition[] | undefined {
  const counts = new Map<ConditionType, number>();
  const conditions = findings.flatMap(({ type, why }) => {
    counts.set(type, (counts.get(type) ?? 0) + 1);
    if ((counts.get(type) ?? 0) > MOST_OF_A_TYPE) return [];
    const message = clipped(sentence(why));
    return (
      before.find((old) => old.type === type && old.message === message) ?? {
        type,
        message,
        lastTransitionTime: timestamp(),
      }
    );
  });
  return conditions.length > 0 ? conditions : undefined;
}
