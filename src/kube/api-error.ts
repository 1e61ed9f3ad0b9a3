import { STATUS_CODES } from 'node:http';
import { dig } from '../model/json.ts';
import { Problem } from '../model/problem.ts';
import { jsonOrNothing } from './json-or-nothing.ts';

export interface StatusCause {
  field?: string;
  message: string;
  reason?: string;
}

/** The parts of Kubernetes' `Status` that tell what went wrong. */
export interface Status {
  code: number;
  reason?: string;
  message?: string;
  details?: { causes?: Partial<StatusCause>[] };
}

const FIXES: Record<number, string> = {
  401: 'Sign in again, or renew the token or client certificate that Davit uses for this cluster.',
  403: 'Ask an administrator of the cluster to allow it, or use credentials that are allowed to.',
  429: 'Try again later, or give Davit a larger share in API Priority and Fairness.',
};

/** The API server answered, and the answer was no. */
export class ApiError extends Problem {
  readonly code: number;
  /** Such as `NotFound` or `Invalid`. Empty when the server gave none. */
  readonly statusReason: string;
  /** The server's own words. They can quote the values that were sent. */
  readonly serverMessage: string;
  readonly causes: StatusCause[];
  readonly retryAfterMs: number | undefined;

  constructor({ code, reason = '', message, details }: Status, retryAfterMs?: number) {
    const phrase = STATUS_CODES[code] ?? `HTTP ${code}`;
    const serverMessage = message || phrase;
    const lead = code === 401 ? 'The cluster did not accept the credentials' : `The cluster answered ${code}`;
    super({
      reason: reason || phrase.replace(/\W/g, ''),
      message: `${lead}: ${serverMessage.trim().replace(/\.?$/, '.')}`,
      fix: FIXES[code],
    });
    this.code = code;
    this.statusReason = reason;
    this.serverMessage = serverMessage;
    this.causes = (details?.causes ?? []).map((cause) => ({ ...cause, message: cause.message ?? '' }));
    this.retryAfterMs = retryAfterMs;
  }
}

export function hasCode(error: unknown, ...codes: number[]): error is ApiError {
  return error instanceof ApiError && codes.includes(error.code);
}

/** The body of an error is a `Status`, unless a proxy or the server's router wrote it. */
export function parseStatus(body: string): Status | undefined {
  const parsed = jsonOrNothing(body);
  return dig(parsed, 'kind') === 'Status' ? (parsed as Status) : undefined;
}

const QUOTED_CHARACTERS = 200;

export function excerpt(body: string): string {
  return body
    .slice(0, QUOTED_CHARACTERS)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}
