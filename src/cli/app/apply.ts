import { throwIfAny } from '../../model/problem.ts';
import { blockersOf } from '../../sync/plan/waves.ts';
import { type CustomizationsFlag, judgeFor } from '../customizations-flag.ts';
import type { PlanFlags, RunFlags } from '../sync-flags.ts';
import { getConsent, unapproved } from './consent.ts';
import { Operation } from './operation.ts';
import { hasWork, withPlan } from './plan-source.ts';

export interface ApplyFlags extends PlanFlags, RunFlags, CustomizationsFlag {}

export async function apply(path: string, flags: ApplyFlags): Promise<void> {
  const health = await judgeFor(flags);
  return withPlan(path, flags, async (plan, session) => {
    throwIfAny(blockersOf(plan));
    const operation = new Operation(plan, flags, { ...session, health });
    const differs = hasWork(plan, session);
    operation.showPlan({ hooks: differs });

    const hold = differs ? await getConsent(plan, flags, session) : undefined;
    const hooks = hold ? hasWork({ ...plan, removals: [] }, session) : differs;
    const { outcomes, failure } = await operation.execute({ hooks, approved: differs && !hold });

    const state = `${differs ? 'applied' : 'up to date'}${flags.wait ? ' and healthy' : ''}`;
    operation.conclude(
      { outcomes, failure: failure ?? (hold && unapproved(hold)) },
      `${session.owner.app} is ${state}`,
    );
  });
}
