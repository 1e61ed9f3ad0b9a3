import pLimit from 'p-limit';
import { BEST_TO_WORST, type Health } from '../health/verdict.ts';
import { idOf, type ObjectId } from '../model/identity.ts';
import type { KubeObject } from '../model/object.ts';
import { type LuaOutcome, type LuaResult, type LuaTask, MEMORY_LIMIT_MEBIBYTES, TIME_LIMIT_MS } from './lua/task.ts';
import { ScriptWorkers } from './script-workers.ts';
import type { HealthScript } from './script.ts';

/** One object may be at fault. When this many in a row run into a limit, the script is. */
const MOST_OVERRUNS = 3;
/** How long a verdict holds if it depends on the clock, or on a limit, which a starved machine can also run into. */
const RECHECK_MS = 60_000;

const workers = new ScriptWorkers<LuaTask, LuaResult>('lua');

/** One script at work on one kind. It takes one object at a time, so it never holds more than one thread. */
export class ScriptedCheck {
  readonly script: HealthScript;
  readonly #inTurn = pLimit(1);
  /** Each version of an object is a value of its own, so its verdict is dropped along with it. */
  readonly #verdicts = new WeakMap<KubeObject, { health: Promise<Health | undefined>; expiresAt?: number }>();
  /** The objects that have run into a limit since the last run that did not. */
  readonly #overruns = new Set<ObjectId>();
  #lastOverrun: Health | undefined;

  constructor(script: HealthScript) {
    this.script = script;
  }

  judge(object: KubeObject): Promise<Health | undefined> {
    const known = this.#verdicts.get(object);
    if (known && !hasExpired(known)) return known.health;
    const health = this.#inTurn(async () => {
      const verdict = await this.#run(object);
      this.#verdicts.set(object, { health, expiresAt: verdict?.expiresAt });
      return verdict;
    });
    this.#verdicts.set(object, { health });
    return health;
  }

  async #run(object: KubeObject): Promise<Health | undefined> {
    if (this.#lastOverrun && this.#overruns.size >= MOST_OVERRUNS && !hasExpired(this.#lastOverrun))
      return this.#lastOverrun;
    const { source, openLibs } = this.script;
    const outcome = await workers.run({ source, openLibs, object });
    const health = verdictOf(outcome, this.script);
    const isOverrun = outcome.ended === 'out of time' || outcome.ended === 'out of memory';
    if (isOverrun) this.#overruns.add(idOf(object));
    else this.#overruns.clear();
    this.#lastOverrun = isOverrun ? health : undefined;
    return health;
  }
}

function hasExpired({ expiresAt = Infinity }: { expiresAt?: number }): boolean {
  return Date.now() >= expiresAt;
}

function verdictOf(outcome: LuaOutcome, { origin, openLibs }: HealthScript): Health | undefined {
  const expiresAt = Date.now() + RECHECK_MS;
  const failed = (cause: string, fix: string): Health => {
    const message = `The health script ${origin} ${cause.replace(/\.$/, '')}. ${fix}`;
    return { status: 'Unknown', message, checkFailed: true };
  };
  switch (outcome.ended) {
    case 'out of time': {
      const cause = `ran for longer than the limit of ${TIME_LIMIT_MS / 1000} s`;
      return { ...failed(cause, 'Look in it for a loop that does not end.'), expiresAt };
    }
    case 'out of memory': {
      const cause = `took more than the limit of ${MEMORY_LIMIT_MEBIBYTES} MiB of memory`;
      return { ...failed(cause, 'Look in it for a table or text that keeps growing.'), expiresAt };
    }
    case 'error': {
      const needsLibs =
        !openLibs && /global '(string|math)'|index a string|module '(string|math)'/.test(outcome.message);
      const fix = needsLibs ? 'Set useOpenLibs for the kind, to give it string and math.' : 'Correct the script.';
      return failed(`failed: ${outcome.message.replace(/^line:/, 'line ')}`, fix);
    }
    case 'returned': {
      if (outcome.type === 'nil') return undefined;
      const status = BEST_TO_WORST.find((known) => known === outcome.status);
      if (status) return { status, message: outcome.message, ...(outcome.readClock && { expiresAt }) };
      const cause = outcome.type === 'table' ? `returned the status ${outcome.status}` : `returned a ${outcome.type}`;
      return failed(cause, `Return a table whose status is one of ${BEST_TO_WORST.join(', ')}.`);
    }
  }
}
