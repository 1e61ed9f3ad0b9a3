import { ApiError } from './api-error.ts';
import { backoff, jittered, type Timing } from './timing.ts';
import { Unreachable } from './transport/unreachable.ts';

export interface Circumstances {
  /** How often this request has failed, counting this time. */
  failures: number;
  /** Whether carrying the request out twice does no more than once. */
  repeatable: boolean;
  /** A cluster that has never answered is more likely misnamed than restarting, and the user should hear so at once. */
  hasAnswered: boolean;
}

const MOST_ATTEMPTS = 5;
const MOST_THROTTLED_ATTEMPTS = 10;
const LONGEST_RETRY_AFTER_MS = 60_000;

/** How long to wait before another attempt, or undefined if there should be none. */
export function retryDelay(error: unknown, circumstances: Circumstances, timing: Timing): number | undefined {
  const { failures } = circumstances;
  if (failures >= attemptsAllowed(error, circumstances)) return undefined;
  if (error instanceof Unreachable && error.stage === 'refused' && failures === 1) return 0;
  const asked = error instanceof ApiError ? error.retryAfterMs : undefined;
  if (!asked) return backoff(timing, failures);
  return asked <= LONGEST_RETRY_AFTER_MS ? jittered(asked) : undefined;
}

function attemptsAllowed(error: unknown, { repeatable, hasAnswered }: Circumstances): number {
  if (error instanceof ApiError) {
    if (error.code === 429) return MOST_THROTTLED_ATTEMPTS;
    // A plain 500 is how the server answers a malformed apply or a failed webhook. It would only say so again.
    const passing = error.code === 502 || error.code === 503 || (error.code >= 500 && error.retryAfterMs !== undefined);
    return passing && repeatable ? MOST_ATTEMPTS : 1;
  }
  if (!(error instanceof Unreachable) || !error.passing) return 1;
  const worthIt = { connecting: hasAnswered, refused: true, lost: repeatable, silent: false }[error.stage];
  return worthIt ? MOST_ATTEMPTS : 1;
}

/** The header holds seconds or a date. */
export function parseRetryAfter(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}
