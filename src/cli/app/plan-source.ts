import { healthOf } from '../../health/health.ts';
import { describeObject } from '../../model/identity.ts';
import type { Manifest } from '../../model/object.ts';
import { type Explanation, Problem } from '../../model/problem.ts';
import { about } from '../../sync/desired/targets.ts';
import { hookPhasesOf } from '../../sync/hooks.ts';
import { hasDifferences, type Plan } from '../../sync/plan/plan.ts';
import { planSync } from '../../sync/plan/planner.ts';
import { DEFAULT_POLICY, type Policy } from '../../sync/policy.ts';
import { unsupportedOptions } from '../../sync/sync-options.ts';
import { STDIN } from '../source-flags.ts';
import type { PlanFlags } from '../sync-flags.ts';
import { showing } from '../terminal/live-area.ts';
import { identify } from './identity.ts';
import { type Session, withSession } from './session.ts';
import { openSource, renderSource, type Source } from './source.ts';
import { holdForUnseenApis } from './unseen-apis.ts';

/** Renders a path and compares it with the cluster, for `diff` and `apply` alike. */
export async function withPlan(
  path: string,
  flags: PlanFlags,
  use: (plan: Plan, session: Session) => Promise<void> | void,
): Promise<void> {
  const policy = policyOf(flags);
  const source = await openSource(path, flags);
  const identity = await identify(path, flags.name);
  await withSession(identity.name, flags, async (session) => {
    if (flags.name === undefined) refuseTakeover(identity.source, session);
    session.inventory.setSource(identity.source);
    await use(await planSource(source, policy, session), session);
  });
}

/** Hooks run along with a change. An app of nothing but hooks has no other occasion than its first apply. */
export function hasWork(plan: Plan, { inventory }: Session): boolean {
  const isFirstRunOfHooks = !inventory.record && plan.changes.some(({ target }) => target.hook);
  return hasDifferences(plan) || plan.createNamespace !== undefined || isFirstRunOfHooks;
}

async function planSource(source: Source, policy: Policy, session: Session): Promise<Plan> {
  const { client, signal, heading } = session;
  const { app: name, namespace } = heading;
  const cluster = await client.discovery.current(signal);
  const rendering = (): ReturnType<typeof renderSource> => renderSource(source, { name, namespace, cluster, signal });
  // Whatever writes to stdin may be using the terminal too.
  const { manifests, tool } = await (source.path === STDIN ? rendering() : showing('Rendering', rendering));
  const plan = await showing('Planning', () => planSync({ manifests, namespace, tool }, policy, session));
  return {
    ...plan,
    hold: plan.hold ?? holdForUnseenApis(plan, cluster),
    warnings: [...plan.warnings, ...manifests.flatMap(deleteHookWarning), ...failedHookWarnings(plan, session)],
  };
}

function policyOf(flags: PlanFlags): Policy {
  const { prune, pruneCrds = false, allowEmpty = false, recreate = false, syncOption = [] } = flags;
  const unsupported = unsupportedOptions(syncOption);
  if (unsupported.length > 0) {
    throw new Problem({
      reason: 'InvalidOption',
      message: `Davit does not support the sync option ${unsupported.join(' or ')}.`,
      fix: 'Check its spelling and case, as in Prune=false, or leave it out.',
    });
  }
  return {
    ...DEFAULT_POLICY,
    prune,
    pruneCrds,
    allowEmpty,
    recreate,
    options: flags.createNamespace ? ['CreateNamespace=true', ...syncOption] : syncOption,
    massDeletion: { share: flags.massDeleteShare, objects: flags.massDeleteObjects },
  };
}

/** Two folders called `prod` would otherwise prune each other's objects. */
function refuseTakeover(source: string, { inventory, heading: { app, namespace } }: Session): void {
  if (!inventory.record || inventory.source === source) return;
  throw new Problem({
    reason: 'AnotherSource',
    message: `The app "${app}" in namespace ${namespace} was applied from ${inventory.source ?? 'another source'}, and this is ${source}.`,
    fix: `If it is the same app, pass --name ${app}. If not, give this one a name of its own with --name.`,
  });
}

function deleteHookWarning(manifest: Manifest): Explanation[] {
  const phase = hookPhasesOf(manifest.object)?.find((candidate) => candidate.endsWith('Delete'));
  const message = `Its ${phase} hook will not run, since "davit destroy" reads no source.`;
  return phase ? [about(manifest, { reason: 'Unsupported', message })] : [];
}

function failedHookWarnings(plan: Plan, session: Session): Explanation[] {
  if (hasWork(plan, session)) return [];
  return plan.pastHooks
    .filter(({ live }) => healthOf(live)?.status === 'Degraded')
    .map(({ live }) => ({
      reason: 'HookFailed',
      message: `The hook ${describeObject(live)} failed in an earlier apply. Hooks run again only along with a change.`,
    }));
}
