import { randomUUID } from 'node:crypto';
import { hasCode } from '../../kube/api-error.ts';
import { NAMESPACES } from '../../kube/resource.ts';
import type { ObjectId } from '../../model/identity.ts';
import { explain, Problem, throwIfAny } from '../../model/problem.ts';
import type { SyncContext } from '../context.ts';
import { isHook, type Phase } from '../hooks.ts';
import { inParallel } from '../parallel.ts';
import { deletionsOf, type Found, isWrite, type Plan } from '../plan/plan.ts';
import { narrowedRecord } from '../plan/removals.ts';
import { blockersOf, inWaves, type Wave } from '../plan/waves.ts';
import { deleteHooks } from './hooks.ts';
import { checkRightToDelete, keep, prune } from './prune.ts';
import { type Outcome, type Progress, report, type Run } from './run.ts';
import { Unhealthy, waitUntilHealthy } from './wait.ts';
import { runWave } from './wave.ts';

export interface ExecuteOptions {
  /** Also wait for the last wave to be healthy and the last deletions to end. Earlier ones are always awaited. */
  wait: boolean;
  hooks: boolean;
  /** A person has approved the plan's hold. */
  approved: boolean;
  /** Limits the run to some of the plan's objects. */
  only?: (id: ObjectId) => boolean;
  operationId?: string;
  onProgress?: (progress: Progress) => void;
}

export interface SyncResult {
  /** All that was done, even when it ended in failure. */
  outcomes: Outcome[];
  failure?: Problem;
}

/** Carries out a plan: records, applies wave by wave, prunes, narrows the record. A failure prunes nothing further. */
export async function execute(plan: Plan, context: SyncContext, options: ExecuteOptions): Promise<SyncResult> {
  const { only = () => true, operationId: id = randomUUID(), onProgress } = options;
  const { policy, redactor } = plan;
  const changes = plan.changes.filter(({ target }) => only(target.id) && (options.hooks || !target.hook));
  const deletions = plan.hold && !options.approved ? [] : deletionsOf(plan).filter((removal) => only(removal.id));
  const run: Run = {
    id,
    plan,
    policy,
    redactor,
    context,
    deletions,
    gone: new Set(),
    hasWritten: false,
    outcomes: [],
    onProgress,
  };
  try {
    throwIfAny(blockersOf({ ...plan, changes, removals: deletions }));
    await checkRightToDelete(run);
    await createNamespace(run);
    await context.inventory.save(plan.claim);
    await new Sequence(inWaves(changes), run, options).play();
    return { outcomes: run.outcomes };
  } catch (error) {
    return {
      outcomes: run.outcomes,
      failure: error instanceof Problem ? error : new Problem(explain(error), { cause: error }),
    };
  }
}

async function createNamespace({ plan, context: { client, signal } }: Run): Promise<void> {
  if (plan.createNamespace === undefined) return;
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: plan.createNamespace } };
  await client.create(NAMESPACES, namespace, { signal }).catch((error: unknown) => {
    if (!hasCode(error, 409)) throw error;
  });
}

/** The order of phases, and the waits between them. */
class Sequence {
  readonly #waves: readonly Wave[];
  readonly #run: Run;
  readonly #options: ExecuteOptions;
  readonly #hooks = new Map<ObjectId, Found>();
  /** Applied, and not yet seen healthy. */
  #unsettled: Found[] = [];

  constructor(waves: readonly Wave[], run: Run, options: ExecuteOptions) {
    this.#waves = waves;
    this.#run = run;
    this.#options = options;
  }

  async play(): Promise<void> {
    try {
      await (this.#run.policy.occasion === 'Delete' ? this.#tearDown() : this.#converge());
    } catch (error) {
      await this.#afterFailure(error);
      throw error;
    }
  }

  async #converge(): Promise<void> {
    const run = this.#run;
    await this.#playPhase('PreSync');
    await this.#playPhase('Sync');
    await this.#remove();
    await run.context.inventory.save(narrowedRecord(run.plan, run.gone));
    await this.#playPhase('PostSync');
    if (this.#options.wait || this.#unsettled.some(({ live }) => isHook(live))) await this.#settle();
    await deleteHooks([...this.#hooks.values()], 'HookSucceeded', run);
  }

  async #tearDown(): Promise<void> {
    await this.#playPhase('PreDelete');
    await this.#settle();
    await this.#remove();
    await this.#playPhase('PostDelete');
    await this.#settle();
    // Nothing would be left to own them.
    await prune([...this.#hooks.values()], this.#options.wait, this.#run);
  }

  async #playPhase(phase: Phase): Promise<void> {
    for (const wave of this.#waves.filter((candidate) => candidate.phase === phase)) {
      if (wave.changes.some(isWrite)) await this.#settle();
      const objects = await runWave(wave, this.#run);
      for (const found of objects) if (isHook(found.live)) this.#hooks.set(found.id, found);
      this.#unsettled = this.#unsettled.concat(objects);
    }
  }

  async #settle(): Promise<void> {
    await waitUntilHealthy(this.#unsettled, this.#run);
    this.#unsettled = [];
  }

  async #remove(): Promise<void> {
    const run = this.#run;
    const { removals, hold, policy } = run.plan;
    const { only = () => true, approved, wait } = this.#options;
    const chosen = removals.filter(({ id }) => only(id) && !this.#hooks.has(id));
    if (hold && !approved) {
      for (const { live, resource } of chosen.filter((removal) => !removal.keep)) {
        report(run, { object: live, resource }, { result: 'held', why: hold.why });
      }
      if (policy.occasion === 'Delete') return;
    }
    await inParallel(chosen, async (removal) => removal.keep && keep(removal, removal.keep, run));
    // A hook that fails must leave the old objects in place.
    if (run.deletions.length > 0 && this.#unsettled.some(({ live }) => isHook(live))) await this.#settle();
    const hasMore = this.#waves.some(({ phase }) => phase.startsWith('Post') || phase === 'PreDelete');
    await prune(
      run.deletions.filter(({ id }) => !this.#hooks.has(id)),
      wait || hasMore,
      run,
    );
  }

  /** Best effort: the first failure is the one to report. */
  async #afterFailure(error: unknown): Promise<void> {
    const run = this.#run;
    if (!run.hasWritten || run.context.signal.aborted) return;
    const failed = error instanceof Unhealthy && isHook(error.found.live) ? [error.found] : [];
    for (const { live, resource } of failed)
      report(run, { object: live, resource }, { result: 'failed', why: explain(error) });
    this.#unsettled = [];
    await this.#playPhase('SyncFail')
      .then(() => this.#settle())
      .catch(() => {});
    await deleteHooks(failed, 'HookFailed', run).catch(() => {});
  }
}
