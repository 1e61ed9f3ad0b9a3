import { ApiError, hasCode } from '../../kube/api-error.ts';
import { NAMESPACES } from '../../kube/resource.ts';
import { kindOf } from '../../model/identity.ts';
import { explain, Problem } from '../../model/problem.ts';
import type { SyncContext } from '../context.ts';
import { NAMESPACE } from '../order.ts';
import { remarked } from '../ownership.ts';
import { isWrite, type Plan } from '../plan/plan.ts';
import { preflight } from './preflight.ts';
import { type ExecuteOptions, type Outcome, type Run, startRun } from './run.ts';
import { Sequence } from './sequence.ts';

export type { ExecuteOptions };

export interface SyncResult {
  /** All that was done, even when it ended in failure. */
  outcomes: Outcome[];
  failure?: Problem;
}

/** Carries out a plan: records, applies wave by wave, prunes, narrows the record. A failure prunes nothing further. */
export async function execute(plan: Plan, context: SyncContext, options: ExecuteOptions): Promise<SyncResult> {
  const run = startRun(plan, context, options);
  try {
    await preflight(run);
    await createNamespace(run);
    const fence = run.deletions.length > 0 || run.waves.some(({ changes }) => changes.some(isWrite));
    await context.inventory.save(plan.claim, { fence });
    await new Sequence(run).play();
    return { outcomes: run.outcomes };
  } catch (error) {
    return { outcomes: run.outcomes, failure: fitToShow(error, run) };
  }
}

/** It may have to hold the record, so it cannot wait for that. It has no marks until the record covers it. */
async function createNamespace({ plan, context: { client, signal } }: Run): Promise<void> {
  const name = plan.createNamespace;
  if (name === undefined) return;
  const own = plan.changes.find(({ body }) => kindOf(body) === NAMESPACE && body.metadata.name === name);
  const namespace = own ? remarked(own.body) : { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
  await client.create(NAMESPACES, namespace, { signal }).catch((error: unknown) => {
    if (!hasCode(error, 409)) throw error;
  });
}

/** The server's own words can quote what was sent. */
function fitToShow(error: unknown, { redactor }: Run): Problem {
  if (error instanceof Problem && !(error instanceof ApiError)) return error;
  const why = explain(error);
  const cause = error instanceof ApiError ? undefined : error;
  return new Problem({ ...why, message: redactor.text(why.message) }, { cause });
}
