import type { Health } from '../../../health/verdict.ts';
import { sortedUnique } from '../../../model/collections.ts';
import type { Finding } from './conditions.ts';

/** One finding for each way in which a health script fails, however many objects it fails on. */
export function failedChecks(judged: readonly { health: Health | undefined }[]): Finding[] {
  const messages = judged.flatMap(({ health }) => (health?.checkFailed ? health.message : []));
  return sortedUnique(messages).map((message) => ({
    type: 'HealthCheckWarning',
    why: { reason: 'HealthScriptFailed', message },
  }));
}
