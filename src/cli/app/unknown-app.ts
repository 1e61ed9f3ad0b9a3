import { hasCode } from '../../kube/api-error.ts';
import { CONFIG_MAPS } from '../../kube/resource.ts';
import type { LiveObject } from '../../model/object.ts';
import { Problem } from '../../model/problem.ts';
import type { Session } from './session.ts';

const INVENTORY_NAME = /^davit-(.+)/;
const MOST_APPS_LISTED = 20;

/** Says where Davit looked, and what it found there. */
export async function unknownApp(session: Session): Promise<Problem> {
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
