import type { Apis } from '../../kube/discovery.ts';
import { type ApiResource, apiVersionOf } from '../../kube/resource.ts';
import { formatKind, kindOf, splitApiVersion } from '../../model/identity.ts';
import { dig } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { Problem } from '../../model/problem.ts';
import { CRD } from '../order.ts';

/** The groups under k8s.io that Kubernetes itself serves. Others there, such as gateway.networking, come with CRDs. */
const BUILT_IN_GROUP =
  /^(admissionregistration|apiextensions|apiregistration|(internal|flowcontrol)\.apiserver|authentication|(rbac\.)?authorization|certificates|coordination|discovery|events|networking|node|resource|scheduling|storage|storagemigration)\.k8s\.io$/;

const ADD_CRD = 'Check the spelling, or add its CustomResourceDefinition to the app or the cluster.';
const CHECK_SPELLING = 'Check the spelling. "kubectl api-resources" lists the kinds.';

/** A kind that a CRD may yet bring. */
export class MissingKind extends Problem {}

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
    if (!resource) throw unknownKind(object, apis, [...coming.values()]);
    return resource;
  };
}

function unknownKind({ apiVersion, kind }: KubeObject, apis: Apis, coming: readonly ApiResource[]): Problem {
  const { group } = splitApiVersion(apiVersion);
  const broken = apis.broken.get(group);
  if (broken !== undefined) return brokenGroup(group, broken);
  const namesakes = [...apis.resources, ...coming].filter(
    (resource) => resource.kind.toLowerCase() === kind.toLowerCase(),
  );
  const near = namesakes.find((resource) => resource.group === group) ?? namesakes[0];
  const hint = near && `It serves ${near.kind} in ${apiVersionOf(near)}: use that if it is the one that you mean.`;
  // The group of a CRD has a dot.
  const mayCome = near?.group !== group && group.includes('.') && !BUILT_IN_GROUP.test(group);
  return new (mayCome ? MissingKind : Problem)({
    reason: 'UnknownKind',
    message: `The cluster does not serve the kind ${kind} in ${apiVersion}.`,
    fix: (mayCome ? [ADD_CRD, hint] : [hint ?? CHECK_SPELLING]).filter(Boolean).join(' '),
  });
}

export function brokenGroup(group: string, why: string): Problem {
  return new Problem({
    reason: 'ApiUnavailable',
    message: `The API group ${group} is not answering (${why}), so its objects cannot be read.`,
    fix: 'Find the failing service with "kubectl get apiservices", and repair it.',
  });
}
