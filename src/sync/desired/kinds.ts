import type { Apis } from '../../kube/discovery.ts';
import type { ApiResource } from '../../kube/resource.ts';
import { formatKind, kindOf, splitApiVersion } from '../../model/identity.ts';
import { dig } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { Problem } from '../../model/problem.ts';
import { CRD } from '../order.ts';

/** The versions that a CRD will serve, so that its resources can be planned before it exists. */
export function resourcesDefinedBy(crd: KubeObject): ApiResource[] {
  if (kindOf(crd) !== CRD) return [];
  const versions = dig(crd, 'spec', 'versions');
  const served = Array.isArray(versions) ? versions.filter((version) => dig(version, 'served') === true) : [];
  return served.map((version) => ({
    group: String(dig(crd, 'spec', 'group')),
    version: String(dig(version, 'name')),
    kind: String(dig(crd, 'spec', 'names', 'kind')),
    plural: String(dig(crd, 'spec', 'names', 'plural')),
    namespaced: dig(crd, 'spec', 'scope') === 'Namespaced',
    verbs: [],
  }));
}

/** Finds an object's kind on the cluster, or else among the CRDs that come with it. */
export function kindResolver(apis: Apis, objects: readonly KubeObject[]): (object: KubeObject) => ApiResource {
  const key = (resource: Pick<ApiResource, 'group' | 'kind' | 'version'>): string =>
    `${formatKind(resource)}/${resource.version}`;
  const coming = new Map(objects.flatMap(resourcesDefinedBy).map((resource) => [key(resource), resource]));
  return (object) => {
    const wanted = { ...splitApiVersion(object.apiVersion), kind: object.kind };
    const resource = apis.find(wanted, wanted.version) ?? coming.get(key(wanted));
    if (!resource) throw unknownKind(object, apis);
    return resource;
  };
}

function unknownKind({ apiVersion, kind }: KubeObject, apis: Apis): Problem {
  const { group } = splitApiVersion(apiVersion);
  const broken = apis.broken.get(group);
  if (broken !== undefined) return brokenGroup(group, broken);
  const namesakes = apis.resources.filter((resource) => resource.kind.toLowerCase() === kind.toLowerCase());
  const near = namesakes.find((resource) => resource.group === group) ?? namesakes[0];
  return new Problem({
    reason: 'UnknownKind',
    message: `The cluster does not serve the kind ${kind} in ${apiVersion}.`,
    fix: near
      ? `It serves ${near.kind} in ${near.group ? `${near.group}/` : ''}${near.version}: use that if it is the one that you mean.`
      : 'Check the spelling, or add its CustomResourceDefinition to the app or the cluster.',
  });
}

export function brokenGroup(group: string, why: string): Problem {
  return new Problem({
    reason: 'ApiUnavailable',
    message: `The API group ${group} is not answering (${why}), so its objects cannot be read.`,
    fix: 'Find the failing service with "kubectl get apiservices", and repair it.',
  });
}
