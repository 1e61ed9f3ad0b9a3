import { ApiError } from '../../kube/api-error.ts';
import { explain, type Explanation, Problem } from '../../model/problem.ts';
import { execute, type ExecuteOptions, type SyncResult } from '../../sync/execute/execute.ts';
import { deletionsOf, isWrite, type Plan } from '../../sync/plan/plan.ts';
import { runsAgain } from '../../sync/plan/recreation.ts';
import { planReport, warningsOf } from '../report/plan-report.ts';
import { BRIEF, planLines, WHOLE } from '../report/plan-text.ts';
import { explanationsOf, warningLines } from '../report/problem-text.ts';
import { openProgress, tally } from '../report/progress.ts';
import { resultOf } from '../report/report.ts';
import type { RunFlags } from '../sync-flags.ts';
import { printDocument } from '../terminal/documents.ts';
import { toned } from '../terminal/line.ts';
import { canAsk } from '../terminal/prompt.ts';
import { stderr, stdout } from '../terminal/screen.ts';
import { executeAwaitingKinds } from './await-kinds.ts';
import type { Session } from './session.ts';

/** What `apply` and `destroy` show before, while and after they carry out a plan. */
export class Operation {
  readonly #plan: Plan;
  readonly #flags: RunFlags;
  readonly #session: Session;
  #warningsShown = 0;

  constructor(plan: Plan, flags: RunFlags, session: Session) {
    this.#plan = plan;
    this.#flags = flags;
    this.#session = session;
  }

  showPlan({ hooks }: { hooks: boolean }): void {
    const { output, yes, verbose = false, allowMassDelete } = this.#flags;
    const report = planReport(this.#session.heading, this.#plan, { hooks, wholeObjects: verbose });
    // Whoever is asked must see the plan, even with stdout sent to a file.
    const screen = output || (!yes && canAsk() && !process.stdout.isTTY) ? stderr : stdout;
    screen.print(planLines(allowMassDelete ? { ...report, hold: undefined } : report, verbose ? WHOLE : BRIEF));
    this.#showNewWarnings();
  }

  async execute(
    options: Pick<ExecuteOptions, 'hooks' | 'approved'>,
    planAgain?: () => Promise<Plan>,
  ): Promise<SyncResult> {
    const plan = this.#plan;
    const writes = plan.changes.filter((change) =>
      change.target.hook || runsAgain(change, plan.policy) ? options.hooks : isWrite(change),
    );
    const steps = writes.length + plan.awaited.length + (options.approved ? deletionsOf(plan).length : 0);
    const view = await openProgress(steps, this.#flags.verbose ?? false);
    try {
      const onProgress: ExecuteOptions['onProgress'] = (progress) => view.show(progress);
      const settings = { ...options, wait: this.#flags.wait, onProgress };
      const { outcomes, failure } = await (planAgain
        ? executeAwaitingKinds(plan, this.#session, settings, planAgain)
        : execute(plan, this.#session, settings));
      if (!(failure instanceof ApiError)) return { outcomes, failure };
      // These are the server's own words, which can quote what was sent.
      return { outcomes, failure: new Problem({ ...explain(failure), message: plan.redactor.text(failure.message) }) };
    } finally {
      view.close();
    }
  }

  /** Prints what was done, and then throws the failure if there is one. */
  conclude({ outcomes, failure }: SyncResult, success: string): void {
    const { output } = this.#flags;
    this.#showNewWarnings();
    if (output) {
      const results = outcomes.map(resultOf);
      const errors = failure ? explanationsOf(failure) : [];
      printDocument({ ...this.#session.heading, results, warnings: this.#warnings(), errors }, output);
    } else if (!failure) stdout.print([[toned('green', success), `: ${tally(outcomes)}.`]]);
    else if (outcomes.length > 0) stdout.print([[toned('red', 'Not finished'), `: ${tally(outcomes)}.`]]);
    if (failure) throw failure;
  }

  #warnings(): Explanation[] {
    return warningsOf(this.#plan, this.#session.serverWarnings);
  }

  #showNewWarnings(): void {
    const warnings = this.#warnings();
    stderr.print(warningLines(warnings.slice(this.#warningsShown)));
    this.#warningsShown = warnings.length;
  }
}
