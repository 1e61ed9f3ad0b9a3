import { hasCode } from '../../kube/api-error.ts';
import { CONFIG_MAPS } from '../../kube/resource.ts';
import type { LiveObject } from '../../model/object.ts';
import { Problem } from '../../model/problem.ts';
import { planSync } from '../../sync/plan/planner.ts';
import { DEFAULT_POLICY, type Policy } from '../../sync/policy.ts';
import type { AppFlags, RunFlags } from '../sync-flags.ts';
import { showing } from '../terminal/live-area.ts';
import { getConsent, unapproved } from './consent.ts';
import { Operation } from './operation.ts';
import { type Session, withSession } from './session.ts';

export interface DestroyFlags extends AppFlags, RunFlags {
  name: string;
  pruneCrds?: boolean;
}

const INVENTORY_NAME = /^davit-(.+)/;
const MOST_APPS_LISTED = 20;

export function destroy(flags: DestroyFlags): Promise<void> {
  return withSession(flags.name, flags, async (session) => {
    const { inventory, heading } = session;
    if (!inventory.record) throw await unknownApp(session);
    const nothing = { manifests: [], namespace: heading.namespace, tool: inventory.record.tool };
    const policy: Policy = { ...DEFAULT_POLICY, occasion: 'Delete', pruneCrds: flags.pruneCrds ?? false };
    const plan = await showing('Planning', () => planSync(nothing, policy, session));

    const operation = new Operation(plan, flags, session);
    operation.showPlan({ hooks: false });
    const hold = await getConsent(plan, flags, session);
    if (hold) throw unapproved(hold);

    const result = await operation.execute({ hooks: false, approved: true });
    if (!result.failure) await inventory.remove();
    operation.conclude(result, `${heading.app} is destroyed`);
  });
}

async function unknownApp(session: Session): Promise<Problem> {
  const { app, namespace, context } = session.heading;
  const apps = (await inventoriesInReach(session)).flatMap(({ metadata }) => {
    const [, name] = INVENTORY_NAME.exec(metadata.name) ?? [];
    return name ? { name, namespace: metadata.namespace } : [];
  });
  const near = apps.filter((other) => other.namespace === namespace).map(({ name }) => name);
  const elsewhere = apps.filter(({ name }) => name === app).map((other) => `-n ${other.namespace}`);
  const more = near.length > MOST_APPS_LISTED ? ` and ${near.length - MOST_APPS_LISTED} more` : '';
  const there =
    near.length > 0 ? `The apps there: ${near.slice(0, MOST_APPS_LISTED).join(', ')}${more}.` : 'It has no apps.';
  return new Problem({
    reason: 'UnknownApp',
    message: `There is no app "${app}" in namespace ${namespace} on ${context}. ${there}`,
    fix:
      elsewhere.length > 0
        ? `Another namespace has an app of that name. For that one, pass ${elsewhere.slice(0, MOST_APPS_LISTED).join(' or ')}.`
        : 'Check --name, -n and --context.',
  });
}

/** Those of the whole cluster, or of the one namespace for a user who may see no more. */
async function inventoriesInReach({ client, heading: { namespace }, signal }: Session): Promise<LiveObject[]> {
  const query = { labelSelector: 'applyset.kubernetes.io/id', metadataOnly: true, signal };
  try {
    return await client.list(CONFIG_MAPS, query);
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    return client.list(CONFIG_MAPS, { ...query, namespace });
  }
}
