import { dig } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { type Condition, conditionsOf, numberAt, textAt } from '../fields.ts';
import {
  degraded,
  type Health,
  healthy,
  NOT_SEEN,
  progressing,
  suspended,
  type Verdict,
  worstAmong,
} from '../verdict.ts';

/** One thing that a status may say. Undefined if this status does not say it. */
export type Clause = (object: KubeObject) => Health | undefined;

/** Verdicts by pattern, tried in the order written. A pattern is a regular expression for the whole text, in any case. */
export type Table = Readonly<Record<string, Verdict>>;

export function firstOf(...clauses: readonly Clause[]): Clause {
  return (object) => {
    for (const clause of clauses) {
      const health = clause(object);
      if (health) return health;
    }
    return undefined;
  };
}

export function worstOf(...clauses: readonly Clause[]): Clause {
  return (object) => worstAmong(clauses.map((clause) => clause(object)));
}

/** The rule of a kind whose controller always reports. Until it has, the object is Progressing. */
export function contract(...clauses: readonly Clause[]): Clause {
  return firstOf(pausedInSpec, generationNotSeen, ...clauses, () => progressing('Waiting for its controller'));
}

/** The rule of a kind that leaves one condition out or Unknown while it works, so that False is a failure. */
export function decidedBy(type: string): Clause {
  return contract(conditions({ [`${type}=True`]: healthy, [`${type}=False`]: degraded, [`${type}=.*`]: progressing }));
}

/** Patterns are `Type=Status` or `Type=Status/Reason`. */
export function conditions(table: Table, read: (object: KubeObject) => Condition[] = conditionsOf): Clause {
  const rows = compile(table, '(?:/.*)?');
  return (object) => {
    const all = read(object);
    for (const [pattern, verdict] of rows) {
      const found = all.find(({ type, status, reason }) => pattern.test(`${type}=${status}/${reason}`));
      if (found) return judgeCondition(found, verdict, object);
    }
    return undefined;
  };
}

export function judgeCondition(condition: Condition, verdict: Verdict, object: KubeObject): Health {
  const { type, status, reason, message, observedGeneration } = condition;
  if (isBehind(observedGeneration, object)) return progressing(NOT_SEEN);
  return verdict(status === 'True' ? type : reason || `Not ${type}`, message || undefined);
}

/** Patterns are for the text, number or boolean at a path such as `status.phase`. */
export function field(path: string, table: Table): Clause {
  const keys = path.split('.');
  const rows = compile(table, '');
  return (object) => {
    const value = dig(object, ...keys);
    if (value === '' || (typeof value !== 'string' && typeof value !== 'boolean' && typeof value !== 'number')) {
      return undefined;
    }
    const [, verdict] = rows.find(([pattern]) => pattern.test(String(value))) ?? [];
    return verdict?.(typeof value === 'string' ? value : `${keys.at(-1)} is ${value}`, explanationIn(object));
  };
}

/** For a field that is set only when something is wrong, or only when all is done. */
export function present(path: string, verdict: Verdict): Clause {
  return field(path, { '.+': verdict });
}

/** Compares counts in the status, such as `readyReplicas`, with `spec.replicas`. It speaks only when one is short. */
export function replicasShort(...counts: readonly string[]): Clause {
  return ({ spec, status }) => {
    const wanted = numberAt(spec, 'replicas');
    const short = counts.find((count) => numberAt(status, count) < wanted);
    return short === undefined ? undefined : progressing(`${short} is ${numberAt(status, short)} of ${wanted}`);
  };
}

export function isPausedInSpec({ spec }: KubeObject): boolean {
  return ['suspend', 'suspended', 'paused', 'pause'].some((key) => dig(spec, key) === true);
}

export function pausedInSpec(object: KubeObject): Health | undefined {
  return isPausedInSpec(object) ? suspended('Paused in its spec') : undefined;
}

export function generationNotSeen(object: KubeObject): Health | undefined {
  // Some controllers write the number as text.
  return isBehind(Number(dig(object, 'status', 'observedGeneration')), object) ? progressing(NOT_SEEN) : undefined;
}

/** A controller that does not keep count leaves 0. */
function isBehind(observedGeneration: number, { metadata }: KubeObject): boolean {
  return observedGeneration !== 0 && observedGeneration < (metadata.generation ?? 0);
}

function explanationIn({ status }: KubeObject): string | undefined {
  return ['message', 'phaseReason', 'reason', 'error'].map((key) => textAt(status, key)).find(Boolean);
}

function compile(table: Table, suffix: string): [RegExp, Verdict][] {
  return Object.entries(table).map(([pattern, verdict]) => [new RegExp(`^(?:${pattern})${suffix}$`, 'is'), verdict]);
}
