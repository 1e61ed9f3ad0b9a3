export interface Explanation {
  /** A stable CamelCase code. Branch on this, never on the text. */
  readonly reason: string;
  /** The cause, as a sentence. */
  readonly message: string;
  /** What the user can do about it, as a sentence. */
  readonly fix?: string;
}

/** An error that a user can act on. Anything else that is thrown is a bug in Davit. */
export class Problem extends Error implements Explanation {
  readonly reason: string;
  readonly fix: string | undefined;

  constructor({ reason, message, fix }: Explanation, options?: ErrorOptions) {
    super(message, options);
    this.name = 'Problem';
    this.reason = reason;
    this.fix = fix;
  }
}

/** Several faults found in one pass, reported together so that one edit can mend them all. */
export class Problems extends Problem {
  readonly all: readonly Explanation[];

  constructor(all: readonly Explanation[]) {
    super({ reason: all[0]?.reason ?? 'Unexpected', message: summarize(all) });
    this.all = all;
  }
}

const MOST_LISTED = 20;

function summarize(all: readonly Explanation[]): string {
  const lines = all.slice(0, MOST_LISTED).map(sentence);
  if (all.length > MOST_LISTED) lines.push(`And ${all.length - MOST_LISTED} more.`);
  return lines.join('\n');
}

export function throwIfAny(faults: readonly Explanation[]): void {
  const [first] = faults;
  if (first) throw faults.length === 1 ? new Problem(first) : new Problems(faults);
}

/** Plain data for any thrown value, fit to store or to pass between threads. */
export function explain(error: unknown): Explanation {
  if (error instanceof Problem) return { reason: error.reason, message: error.message, fix: error.fix };
  return { reason: 'Unexpected', message: error instanceof Error ? error.message : String(error) };
}

export function sentence({ message, fix }: Explanation): string {
  if (!fix) return message;
  return message.includes('\n') ? `${message}\n${fix}` : `${message} ${fix}`;
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
