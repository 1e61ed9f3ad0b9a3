import { hasCode } from '../../kube/api-error.ts';
import { NAMESPACES } from '../../kube/resource.ts';
import { kindOf, refOf } from '../../model/identity.ts';
import { annotationOf, type KubeObject, type LiveObject, type Manifest } from '../../model/object.ts';
import { pauseOf } from '../../model/pause.ts';
import { type Explanation, Problem } from '../../model/problem.ts';
import type { SyncContext } from '../context.ts';
import { nodeAt } from '../fields/field-set.ts';
import { NAMESPACE } from '../order.ts';
import { claimOn, isTracked, type Owner, remarked, TRACKING_ID } from '../ownership.ts';
import type { Policy } from '../policy.ts';
import { optionOf, SYNC_OPTIONS } from '../sync-options.ts';
import type { Change, NamespaceUpdate, Plan } from './plan.ts';

export const FROM_SPEC = { file: 'managedNamespaceMetadata' };
const MAPS = ['labels', 'annotations'] as const;

/** The destination namespace with the metadata that the app manages on it. A Namespace in the source wins over that. */
export function managedNamespace(name: string, manifests: readonly Manifest[], policy: Policy): KubeObject | undefined {
  const { namespaceMetadata, occasion } = policy;
  if (!name || !namespaceMetadata || occasion !== 'Prune' || !isCreateAsked(policy)) return undefined;
  if (manifests.some(({ object }) => isNamespace(object, name))) return undefined;
  const { labels, annotations } = namespaceMetadata;
  return { ...bareNamespace(name), metadata: { name, labels, annotations } };
}

/** As in Argo CD, the app's tracking id among the annotations makes the namespace one of its objects. */
export function claimsNamespace(namespace: KubeObject, { app }: Owner): boolean {
  return isTracked(namespace) && annotationOf(namespace, TRACKING_ID)?.startsWith(`${app}:`) === true;
}

export function bareNamespace(name: string): KubeObject {
  return { apiVersion: 'v1', kind: NAMESPACE, metadata: { name } };
}

/** What a sync does first to the destination namespace. */
export async function planNamespace(
  { name, managed }: { name: string; managed: KubeObject | undefined },
  drafts: readonly Change[],
  policy: Policy,
  context: SyncContext,
): Promise<Pick<Plan, 'createNamespace' | 'namespaceUpdate'>> {
  const own = drafts.find(({ target }) => isNamespace(target.object, name));
  if (own) return { createNamespace: !own.live && context.inventory.home?.namespace === name ? name : undefined };
  if (policy.occasion !== 'Prune' || !name || !isCreateAsked(policy)) return { createNamespace: undefined };

  const namespaceUpdate = managed && (await updateOf(remarked(managed), context));
  const isMissing = managed ? namespaceUpdate && !namespaceUpdate.live : await isAbsent(name, drafts, context);
  const refusal = (isMissing || namespaceUpdate) && policy.refusalOf?.(refOf(bareNamespace(name)));
  if (refusal) {
    const what = isMissing ? 'CreateNamespace cannot create' : 'managedNamespaceMetadata cannot be set on';
    throw new Problem({ ...refusal, message: `${what} "${name}". ${refusal.message}` });
  }
  return { createNamespace: isMissing ? name : undefined, namespaceUpdate };
}

function isCreateAsked({ options }: Policy): boolean {
  return optionOf('CreateNamespace', undefined, options) === 'true';
}

function isNamespace(object: KubeObject, name: string): boolean {
  return kindOf(object) === NAMESPACE && object.metadata.name === name;
}

async function isAbsent(name: string, drafts: readonly Change[], { client, signal }: SyncContext): Promise<boolean> {
  if (drafts.some(({ live }) => live?.metadata.namespace === name)) return false;
  try {
    return !(await client.get(NAMESPACES, { name }, { signal }));
  } catch (error) {
    // Whoever may not read a namespace may not create it, and the dry runs will tell if it is missing.
    if (hasCode(error, 403)) return false;
    throw error;
  }
}

async function updateOf(
  body: KubeObject,
  { client, owner, signal }: SyncContext,
): Promise<NamespaceUpdate | undefined> {
  // One for each app, so that apps that share a namespace do not remove each other's keys.
  const fieldManager = `davit-namespace-${owner.label.value}`;
  const live = await client.get(NAMESPACES, body.metadata, { signal });
  if (!live) return { body, live, fieldManager, leftovers: undefined };

  // On a namespace that no app tracks, what Argo CD has applied was this same metadata.
  const leftovers = isTracked(live) ? undefined : unwantedKeys(body, live, 'argocd-controller');
  const isSet = MAPS.every((map) =>
    Object.entries(body.metadata[map] ?? {}).every(([key, value]) => live.metadata[map]?.[key] === value),
  );
  if ((isSet && !leftovers && !unwantedKeys(body, live, fieldManager)) || pauseOf(live)) return undefined;
  const claim = claimOn(live, owner);
  if (claim.by === 'another') throw new Problem(ownedByAnother(live, claim.owner));
  return { body, live, fieldManager, leftovers };
}

/** The keys that one manager alone has applied and that are not wanted, as a merge patch that removes them. */
function unwantedKeys(body: KubeObject, live: LiveObject, manager: string): NamespaceUpdate['leftovers'] {
  const entries = live.metadata.managedFields ?? [];
  const [labels = [], annotations = []] = MAPS.map((map) =>
    Object.keys(live.metadata[map] ?? {}).filter((key) => {
      const owners = entries.filter(({ fieldsV1 }) => nodeAt(fieldsV1, ['f:metadata', `f:${map}`, `f:${key}`]));
      const isTheirs =
        owners.length > 0 && owners.every((entry) => entry.manager === manager && entry.operation === 'Apply');
      return isTheirs && body.metadata[map]?.[key] === undefined && key !== SYNC_OPTIONS;
    }),
  );
  const removing = (keys: string[]): Record<string, null> => Object.fromEntries(keys.map((key) => [key, null]));
  return labels.length + annotations.length > 0
    ? { labels: removing(labels), annotations: removing(annotations) }
    : undefined;
}

function ownedByAnother({ metadata }: LiveObject, owner: string): Explanation {
  return {
    reason: 'OwnedByAnother',
    message: `managedNamespaceMetadata cannot be set on "${metadata.name}". It belongs to ${owner}.`,
    fix: "Move the labels and annotations to that app's Namespace.",
  };
}
