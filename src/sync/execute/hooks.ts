import { type DeletePolicy, hasDeletePolicy, isDisposable } from '../hooks.ts';
import { inParallel } from '../parallel.ts';
import { vetoOf } from '../plan/guards.ts';
import type { Found } from '../plan/plan.ts';
import { deleteGuarded } from './delete.ts';
import type { Run } from './run.ts';
import { healthIn } from './watch-until.ts';

/** As in Argo CD, the policy is that of the whole operation's ending. A hook that is still running is left alone. */
export async function deleteHooks(hooks: readonly Found[], ending: DeletePolicy, run: Run): Promise<void> {
  const { client, owner, signal } = run.context;
  const rules = { owner, policy: { ...run.policy, occasion: 'Delete' as const, options: [] } };
  const due = hooks.filter(({ live }) => hasDeletePolicy(live, ending) && isDisposable(live));
  await inParallel(due, async (hook) => {
    const live = await client.get(hook.resource, hook.live.metadata, { signal });
    if (live?.metadata.uid !== hook.live.metadata.uid || (await healthIn(run, live))?.status === 'Progressing') return;
    const { state } = await deleteGuarded({ ...hook, live }, (current) => vetoOf(current, rules), run);
    if (state === 'gone') run.context.onDelete?.(hook.resource, live);
  });
}
