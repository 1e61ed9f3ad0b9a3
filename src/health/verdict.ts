import type { KubeObject } from '../model/object.ts';

const BEST_TO_WORST = ['Healthy', 'Suspended', 'Progressing', 'Missing', 'Degraded', 'Unknown'] as const;

export type HealthStatus = (typeof BEST_TO_WORST)[number];

export interface Health {
  status: HealthStatus;
  /** Written to an app's status, so it holds nothing that ticks: no restart counts, ages or back-off times. */
  message: string;
}

/** Judges one kind. Pods may add to the message, but never change the status. */
export type HealthRule = (object: KubeObject, pods: readonly KubeObject[]) => Health;

export function worst(statuses: Iterable<HealthStatus>): HealthStatus {
  const present = new Set(statuses);
  return BEST_TO_WORST.findLast((status) => present.has(status)) ?? 'Healthy';
}

const verdict =
  (status: HealthStatus) =>
  (summary: string, cause?: string): Health => ({ status, message: cause ? `${summary}: ${cause}` : summary });

export const healthy = verdict('Healthy');
export const suspended = verdict('Suspended');
export const progressing = verdict('Progressing');
export const degraded = verdict('Degraded');
export const unknown = verdict('Unknown');
