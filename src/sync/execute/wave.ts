import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiError } from '../../kube/api-error.ts';
import { groupBy } from '../../model/collections.ts';
import { formatKind, kindOf } from '../../model/identity.ts';
import type { LiveObject } from '../../model/object.ts';
import { explain, type Explanation, Problem, throwIfAny } from '../../model/problem.ts';
import { CRD, isFoundation, rankOf } from '../order.ts';
import { inParallel } from '../parallel.ts';
import { type Cure, cureFinder, kindsRedefinedBy } from '../plan/cures.ts';
import { dryRun, isRefusal } from '../plan/dry-run.ts';
import { type Action, type Change, type Found, isWrite } from '../plan/plan.ts';
import { explainRejection } from '../plan/rejections.ts';
import type { Wave } from '../plan/waves.ts';
import { draftHook } from './hooks.ts';
import { prune } from './prune.ts';
import { report, type Result, type Run } from './run.ts';
import { waitUntilHealthy } from './wait.ts';
import { write } from './write.ts';

const RESULTS: Record<Action, Result> = {
  create: 'created',
  update: 'updated',
  adopt: 'adopted',
  recreate: 'recreated',
  unchanged: 'unchanged',
};
/** The server takes a moment to serve a CRD's new schema, and says nothing when it does. */
const SCHEMA_DELAYS_MS = [50, 200, 750, 2000];
/** For a cure that is quick if it comes at all. A webhook's backend may take as long as the sync is allowed. */
const PATIENCE_MS = 20_000;

/** Checks one wave, then writes it. Returns its objects as they now stand. */
export async function runWave({ phase, wave, changes: planned }: Wave, run: Run): Promise<Found[]> {
  run.onProgress?.({ type: 'wave', phase, wave });
  const changes = await inParallel(planned, async (change) =>
    change.target.hook ? draftHook(change.target, run) : change,
  );
  const writer = new WaveWriter(changes, run);
  const foundations = await writer.checkAndWrite(changes.filter(({ target }) => isFoundation(target.object)));
  await waitUntilHealthy(
    foundations.filter(({ live }) => kindOf(live) === CRD),
    run,
  );
  return [
    ...foundations,
    ...(await writer.checkAndWrite(changes.filter(({ target }) => !isFoundation(target.object)))),
  ];
}

class WaveWriter {
  readonly #run: Run;
  readonly #cureFor: (change: Change, error: ApiError) => Cure | undefined;
  readonly #redefined: ReadonlySet<string>;
  readonly #followsWrites: boolean;

  constructor(changes: readonly Change[], run: Run) {
    this.#run = run;
    this.#cureFor = cureFinder(changes, run.deletions, run.plan.changes);
    this.#redefined = kindsRedefinedBy(run.plan.changes);
    this.#followsWrites = run.hasWritten;
  }

  async checkAndWrite(unchecked: readonly Change[]): Promise<Found[]> {
    const changes = await inParallel(unchecked, (change) => this.#check(change));
    this.#stopOn(changes.filter((change) => change.check.state === 'rejected' && !this.#cureOf(change)));

    const done: Found[] = [];
    const later = changes.filter(mustWait);
    const ready = changes.filter((change) => !mustWait(change));
    for (const ofKind of groupBy(ready, ({ target }) => rankOf(target.object)).values()) {
      const refused = (await inParallel(ofKind, (change) => this.#attempt(change, done))).flat();
      this.#stopOn(refused.filter((change) => !this.#cureOf(change)));
      later.push(...refused);
    }
    const cures = later.map((change) => this.#cureOf(change));
    await prune([...new Set(cures.flatMap((cure) => (cure?.by === 'deletion' ? cure.of : [])))], true, this.#run);
    this.#stopOn((await inParallel(later, (change) => this.#persist(change, done))).flat());
    return done;
  }

  async #check(change: Change): Promise<Change> {
    const { check, target } = change;
    const isRedefined = this.#redefined.has(formatKind(target.resource));
    const isCurrent = check.state === 'passed' && !this.#followsWrites && !isRedefined;
    if (!isWrite(change) || isCurrent || (check.state === 'rejected' && !check.error)) return change;
    let checked = await dryRun(change, this.#run);
    for (const delay of isRedefined ? SCHEMA_DELAYS_MS : []) {
      if (checked.check.state !== 'rejected' || this.#cureOf(checked)) break;
      await sleep(delay);
      checked = await dryRun(change, this.#run);
    }
    return checked;
  }

  /** Returns the change again, as rejected, if the server refused it. */
  async #attempt(change: Change, done: Found[]): Promise<Change[]> {
    const { target, action } = change;
    let live: LiveObject;
    try {
      live = !isWrite(change) && change.live ? change.live : await write(change, this.#run);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return [
        { ...change, check: { state: 'rejected', why: explainRejection(error, target, this.#run.redactor), error } },
      ];
    }
    done.push({ id: target.id, resource: target.resource, live });
    report(this.#run, target, { result: RESULTS[action], hook: target.hook ? target.phase : undefined });
    return [];
  }

  /** Tries again for as long as the refusal is one that time will cure. */
  async #persist(change: Change, done: Found[]): Promise<Change[]> {
    const { signal } = this.#run.context;
    const started = performance.now();
    for (let delay = 100; ; delay = Math.min(delay * 2, 2000)) {
      const [refused] = await this.#attempt(change, done);
      if (refused?.check.state !== 'rejected') return [];
      const cure = this.#cureOf(refused);
      if (!cure || (cure.by !== 'webhook' && performance.now() - started > PATIENCE_MS)) return [refused];
      const { why } = refused.check;
      await sleep(delay, undefined, { signal }).catch(() => {
        const stop = explain(signal.reason);
        throw new Problem({ ...why, reason: stop.reason, message: `${stop.message} ${why.message}` });
      });
    }
  }

  #cureOf(change: Change): Cure | undefined {
    return change.check.state === 'rejected' && change.check.error
      ? this.#cureFor(change, change.check.error)
      : undefined;
  }

  #stopOn(rejected: readonly Change[]): void {
    const reasons: Explanation[] = [];
    for (const { check, target } of rejected) {
      if (check.state !== 'rejected') continue;
      reasons.push(check.why);
      report(this.#run, target, { result: 'failed', why: check.why, hook: target.hook ? target.phase : undefined });
    }
    throwIfAny(reasons);
  }
}

/** These go last, so that they hold up nothing that they are waiting for. */
function mustWait({ check, live, target }: Change): boolean {
  return check.state === 'rejected' || (live?.metadata.deletionTimestamp !== undefined && !target.hook);
}
