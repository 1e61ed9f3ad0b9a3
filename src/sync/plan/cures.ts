import type { ApiError } from '../../kube/api-error.ts';
import { formatKind, kindOf } from '../../model/identity.ts';
import { dig, stringifyJson } from '../../model/json.ts';
import type { KubeObject, LiveObject } from '../../model/object.ts';
import { resourcesDefinedBy } from '../desired/kinds.ts';
import { type Change, isWrite, type Removal } from './plan.ts';
import { isWebhookDown } from './rejections.ts';

/** Why a rejection will pass once the sync has got further. */
export type Cure =
  /** An object that it refers to, or its kind's new schema, is about to be written. */
  | { by: 'write' }
  /** The app brings the backend of the webhook that was not answering. */
  | { by: 'webhook' }
  /** Objects that are about to be deleted hold its port, host or quota. */
  | { by: 'deletion'; of: Removal[] };

/** Judges rejections against the changes that go with them, the deletions that follow, and the app as a whole. */
export function cureFinder(
  changes: readonly Change[],
  deletions: readonly Removal[],
  wholeApp: readonly Change[] = changes,
): (change: Change, error: ApiError) => Cure | undefined {
  const objects = wholeApp.map(({ target }) => target.object);
  const created = new Set(changes.filter(({ live }) => !live).map(({ target }) => target.object.metadata.name));
  const written = changes.filter(isWrite).map(({ target }) => target.object);
  const backends = objects.filter((object) => kindOf(object) === 'Service').map(hostOf);
  const hasNewQuota = written.some((object) => kindOf(object) === 'ResourceQuota');

  return (change, error) => {
    const message = error.serverMessage;
    if (isWebhookDown(error)) return backends.some((host) => message.includes(host)) ? { by: 'webhook' } : undefined;
    const missing = /"([^"]+)" not found|no PriorityClass with name (\S+) was found/.exec(message);
    if (missing && !message.startsWith('namespaces ') && created.has(missing[1] ?? missing[2] ?? ''))
      return { by: 'write' };
    // Kubernetes itself fills a new namespace and a new quota, a moment after they are made.
    if (/serviceaccount "default" not found|status unknown for quota/.test(message)) return { by: 'write' };
    if (hasNewQuota && message.includes('exceeded quota')) return { by: 'write' };
    if (change.action === 'recreate' && change.live && standsInTheWay(change.live, change, error))
      return { by: 'write' };
    const inTheWay = deletions.filter(({ live }) => standsInTheWay(live, change, error));
    return inTheWay.length > 0 ? { by: 'deletion', of: inTheWay } : undefined;
  };
}

/** The kinds whose CRD these changes write. A dry run of such a kind has met the old schema, or none. */
export function kindsRedefinedBy(changes: readonly Change[]): Set<string> {
  return new Set(changes.filter(isWrite).flatMap(({ target }) => resourcesDefinedBy(target.object).map(formatKind)));
}

function hostOf({ metadata }: KubeObject): string {
  return `//${metadata.name}.${metadata.namespace}.svc`;
}

function standsInTheWay(old: LiveObject, { target: { object } }: Change, { serverMessage, causes }: ApiError): boolean {
  if (kindOf(old) !== kindOf(object)) return false;
  const isNeighbour = old.metadata.namespace === object.metadata.namespace;
  if (serverMessage.includes('exceeded quota')) return isNeighbour;
  if (causes.length > 0 && causes.every(({ message }) => message.includes('already allocated'))) {
    const held = new Set(wordsOf(stringifyJson([dig(old, 'spec', 'clusterIPs'), nodePortsOf(old)])));
    return causes.some(({ message }) => wordsOf(message).some((word) => held.has(word)));
  }
  const namesIt = old.metadata.name !== object.metadata.name && wordsOf(serverMessage).includes(old.metadata.name);
  return namesIt && /already|conflicts with/i.test(serverMessage);
}

function nodePortsOf(service: LiveObject): unknown[] {
  const ports = dig(service, 'spec', 'ports');
  return Array.isArray(ports) ? ports.map((port) => dig(port, 'nodePort')) : [];
}

function wordsOf(text: string): string[] {
  return text.match(/\w([\w.-]*\w)?/g)?.filter((word) => word !== 'null') ?? [];
}
