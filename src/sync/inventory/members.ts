import { hasCode } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { ApiResource } from '../../kube/resource.ts';
import type { LiveObject } from '../../model/object.ts';
import type { SyncContext } from '../context.ts';
import { isOwnedBy, memberSelector, type Owner } from '../ownership.ts';
import { inParallel } from '../parallel.ts';

const FEW_NAMESPACES = 4;

interface Query {
  labelSelector?: string;
  metadataOnly?: boolean;
  signal: AbortSignal;
}

/** Lists a kind in some namespaces. Past a few, one list of the cluster is quicker, for those who may make it. */
export async function listAcross(
  client: KubeClient,
  resource: ApiResource,
  namespaces: readonly string[],
  query: Query,
): Promise<LiveObject[]> {
  if (!resource.namespaced) return client.list(resource, query);
  if (namespaces.length > FEW_NAMESPACES) {
    const wanted = new Set(namespaces);
    try {
      return (await client.list(resource, query)).filter(({ metadata }) => wanted.has(metadata.namespace ?? ''));
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
    }
  }
  return (await inParallel(namespaces, (namespace) => client.list(resource, { ...query, namespace }))).flat();
}

/** Reads an app's objects straight from the server, including any whose member label someone has removed. */
export function listedMembers(client: KubeClient, owner: Owner, signal: AbortSignal): SyncContext['members'] {
  const unlabelled = `${owner.label.key}!=${owner.label.value}`;
  return async (resource, namespaces) => {
    const [labelled, others] = await Promise.all([
      listAcross(client, resource, namespaces, { labelSelector: memberSelector(owner), signal }),
      listAcross(client, resource, namespaces, { labelSelector: unlabelled, metadataOnly: true, signal }),
    ]);
    const strayed = others.filter((object) => isOwnedBy(object, owner));
    const reread = await inParallel(strayed, ({ metadata }) => client.get(resource, metadata, { signal }));
    return [...labelled, ...reread.filter((object) => object !== undefined)];
  };
}
