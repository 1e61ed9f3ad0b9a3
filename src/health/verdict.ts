import type { KubeObject } from '../model/object.ts';

export const BEST_TO_WORST = ['Healthy', 'Suspended', 'Progressing', 'Missing', 'Degraded', 'Unknown'] as const;

export type HealthStatus = (typeof BEST_TO_WORST)[number];

export interface Health {
  status: HealthStatus;
  /** Written to an app's status, so it holds nothing that ticks: no restart counts, ages or back-off times. */
  message: string;
  /** The status is Unknown because the check itself failed. The message says how. */
  checkFailed?: boolean;
  /** When to judge again even if the object stays as it is, in milliseconds since 1970. */
  expiresAt?: number;
}

/** Judges one kind. Pods may add to the message, but never change the status. */
export type HealthRule = (object: KubeObject, pods: readonly KubeObject[]) => Health;

export function worst(statuses: Iterable<HealthStatus>): HealthStatus {
  const present = new Set(statuses);
  return BEST_TO_WORST.findLast((status) => present.has(status)) ?? 'Healthy';
}

/** The first of the verdicts that has the worst status. */
export function worstAmong(verdicts: readonly (Health | undefined)[]): Health | undefined {
  const status = worst(verdicts.flatMap((health) => health?.status ?? []));
  return verdicts.find((health) => health?.status === status);
}

export type Verdict = (summary: string, cause?: string) => Health;

const verdict =
  (status: HealthStatus): Verdict =>
  (summary, cause) => ({ status, message: cause ? `${summary}: ${cause}` : summary });

export const healthy = verdict('Healthy');
export const suspended = verdict('Suspended');
export const progressing = verdict('Progressing');
export const degraded = verdict('Degraded');
export const unknown = verdict('Unknown');

export const NOT_SEEN = 'Waiting for its controller to see the latest change';
