import { annotationOf, type LiveObject } from '../../model/object.ts';
import type { Target } from '../desired/targets.ts';
import { type DeletePolicy, hasDeletePolicy, HOOK_RUN } from '../hooks.ts';
import { keepMarkOf } from '../keep-marks.ts';
import { isFoundation } from '../order.ts';
import { inParallel } from '../parallel.ts';
import { draftChange } from '../plan/draft.ts';
import { vetoOf } from '../plan/guards.ts';
import type { Change, Found } from '../plan/plan.ts';
import { deleteGuarded } from './delete.ts';
import type { Run } from './run.ts';

/** Reads the hook's last instance and decides whether to replace it, or to pick it up where this operation left off. */
export async function draftHook(hook: Target, { context: { client, owner, signal }, id }: Run): Promise<Change> {
  const { metadata } = hook.object;
  const mark = `${id}/${hook.phase}`;
  const object = {
    ...hook.object,
    metadata: { ...metadata, annotations: { ...metadata.annotations, [HOOK_RUN]: mark } },
  };
  const live = await client.get(hook.resource, metadata, { signal });
  const change = draftChange({ ...hook, object }, live, owner);
  if (!live || change.check.state === 'rejected') return change;
  if (annotationOf(live, HOOK_RUN) === mark) return { ...change, action: 'unchanged', check: { state: 'passed' } };
  if (!hasDeletePolicy(object, 'BeforeHookCreation') || !isDisposable(live)) return change;
  return { ...draftChange({ ...hook, object }, undefined, owner), live, action: 'recreate' };
}

/** A Namespace or CRD is applied in place even as a hook, since all that it holds would go with it. */
function isDisposable(live: LiveObject): boolean {
  return !isFoundation(live) && keepMarkOf(live, 'Delete', []) === undefined;
}

export async function deleteHooks(hooks: readonly Found[], policy: DeletePolicy, run: Run): Promise<void> {
  const rules = { owner: run.context.owner, policy: { ...run.policy, occasion: 'Delete' as const, options: [] } };
  const due = hooks.filter(({ live }) => hasDeletePolicy(live, policy) && isDisposable(live));
  await inParallel(due, (hook) => deleteGuarded(hook, (live) => vetoOf(live, rules), run));
}
