import type { Health } from '../../health/verdict.ts';
import type { ApiResource } from '../../kube/resource.ts';
import { type ObjectId, type ObjectRef, refOf } from '../../model/identity.ts';
import type { KubeObject } from '../../model/object.ts';
import type { Explanation } from '../../model/problem.ts';
import type { Phase } from '../hooks.ts';
import type { Checker } from '../plan/dry-run.ts';
import type { Plan, Removal } from '../plan/plan.ts';

export type Result =
  'created' | 'updated' | 'adopted' | 'recreated' | 'unchanged' | 'deleted' | 'kept' | 'held' | 'failed';

/** What became of one object. It holds no field values, so it is safe to show and to store. */
export interface Outcome extends ObjectRef {
  version: string;
  result: Result;
  hook?: Phase;
  why?: Explanation;
}

export interface Pending {
  ref: ObjectRef;
  health: Health;
}

export type Progress =
  | { type: 'wave'; phase: Phase; wave: number }
  | { type: 'outcome'; outcome: Outcome }
  /** Sent when the list changes, and empty when the wait is over. */
  | { type: 'waiting'; pending: Pending[] };

/** The state that the steps of one execution share. */
export interface Run extends Checker {
  /** Names the operation. A run with the same id resumes it, and repeats no hook. */
  id: string;
  plan: Plan;
  /** Those that this run may carry out. */
  deletions: readonly Removal[];
  /** Confirmed deleted, or released. Only these may leave the inventory. */
  gone: Set<ObjectId>;
  /** Once something is written, the plan's dry runs no longer vouch for later waves. */
  hasWritten: boolean;
  outcomes: Outcome[];
  onProgress?: (progress: Progress) => void;
}

export function report(
  run: Run,
  { object, resource }: { object: KubeObject; resource: ApiResource },
  details: Pick<Outcome, 'result' | 'hook' | 'why'>,
): void {
  const outcome = { ...refOf(object), version: resource.version, ...details };
  run.outcomes.push(outcome);
  run.onProgress?.({ type: 'outcome', outcome });
}
