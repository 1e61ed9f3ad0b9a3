// What `-o json` and `-o yaml` print, and what the text is made from. Scripts depend on these shapes: see docs/cli.md.
import type { ObjectRef } from '../../model/identity.ts';
import type { Explanation } from '../../model/problem.ts';
import type { Difference } from '../../sync/diff.ts';
import type { Outcome, Result } from '../../sync/execute/run.ts';
import type { Phase } from '../../sync/hooks.ts';

export interface AppHeading {
  app: string;
  namespace: string;
  context: string;
}

export type PlannedAction = 'create' | 'update' | 'adopt' | 'recreate' | 'run' | 'paused' | 'keep' | 'delete';

/** It holds no secret value. */
export interface PlannedChange extends ObjectRef {
  action: PlannedAction;
  /** All of an object that is new. */
  object?: unknown;
  fields?: Difference[];
  /** Added by hand before the adoption. */
  keptFields?: string[];
  hook?: Phase;
  why?: Explanation;
}

export interface PlanReport extends AppHeading {
  changes: PlannedChange[];
  unchanged: number;
  /** Why the deletions wait for approval. */
  hold?: Explanation;
}

export interface ObjectResult extends ObjectRef {
  result: Result;
  hook?: Phase;
  why?: Explanation;
}

export function resultOf({ result, group, kind, namespace, name, hook, why }: Outcome): ObjectResult {
  return { result, group, kind, namespace, name, hook, why };
}
