import type { ApiError } from '../../kube/api-error.ts';
import { formatKind, kindOf } from '../../model/identity.ts';
import { dig } from '../../model/json.ts';
import type { KubeObject, LiveObject } from '../../model/object.ts';
import { resourcesDefinedBy } from '../desired/kinds.ts';
import type { Target } from '../desired/targets.ts';
import { type Change, isWrite, type Rejected, type Removal } from './plan.ts';
import { isAllocated, isWebhookDown } from './rejections.ts';

/** Why a rejection will pass once the sync has got further. */
export type Cure =
  /** Something that it depends on is about to be written. */
  | { by: 'write' }
  /** The app brings the backend of the webhook that was not answering. */
  | { by: 'webhook' }
  /** Objects that are about to be deleted hold its port, host or quota. */
  | { by: 'deletion'; of: Removal[] };

/** Judges a rejection against the changes up to and including its wave, and the deletions that follow. */
export function cureOf(change: Rejected, soFar: readonly Change[], deletions: readonly Removal[]): Cure | undefined {
  const { error } = change.check;
  if (!error) return undefined;
  if (isWebhookDown(error)) return soFar.some(({ target }) => isBackend(target, error)) ? { by: 'webhook' } : undefined;
  if (awaitsWrite(change, error, soFar)) return { by: 'write' };
  const inTheWay = deletions.filter(({ live }) => standsInTheWay(live, change.body, error));
  return inTheWay.length > 0 ? { by: 'deletion', of: inTheWay } : undefined;
}

/** The kinds whose CRD these changes write. A dry run of such a kind has met the old schema, or none. */
export function kindsRedefinedBy(changes: readonly Change[]): Set<string> {
  return new Set(changes.filter(isWrite).flatMap(({ target }) => resourcesDefinedBy(target.object).map(formatKind)));
}

function isBackend({ object: { kind, metadata } }: Target, { serverMessage }: ApiError): boolean {
  return kind === 'Service' && serverMessage.includes(`//${metadata.name}.${metadata.namespace}.svc`);
}

function awaitsWrite({ action, live, body }: Change, error: ApiError, soFar: readonly Change[]): boolean {
  const message = error.serverMessage;
  // Kubernetes itself fills a new namespace and a new quota, a moment after they are made.
  if (/serviceaccount "default" not found|status unknown for quota/.test(message)) return true;
  if (action === 'recreate' && live && standsInTheWay(live, body, error)) return true;

  const needed = neededBy(body, message);
  if (!needed) return false;
  return soFar.some((other) => {
    const { name, namespace } = other.body.metadata;
    if (name !== needed.name || !isWrite(other)) return false;
    const { kind, plural } = other.target.resource;
    const isInReach = namespace === undefined || namespace === body.metadata.namespace;
    return isInReach && [kind.toLowerCase(), plural].includes(needed.kind.toLowerCase());
  });
}

/** The object that a refusal says is missing or too small. Its kind may be a plural, and in any case. */
function neededBy(object: KubeObject, message: string): { kind: string; name: string } | undefined {
  const [, quota] = /exceeded quota: ([^,]+),/.exec(message) ?? [];
  if (quota) return { kind: 'ResourceQuota', name: quota };
  const [, priority] = /no PriorityClass with name (\S+) was found/.exec(message) ?? [];
  if (priority) return { kind: 'PriorityClass', name: priority };
  const [, kind, name] = /(\w+)[\w.-]* "([^"]+)" not found/.exec(message) ?? [];
  if (!kind || !name) return undefined;
  // For a binding's missing role, the server gives the binding's kind and the role's name.
  const roleKind = dig(object, 'roleRef', 'kind');
  return { kind: typeof roleKind === 'string' ? roleKind : kind, name };
}

function standsInTheWay(old: LiveObject, wanted: KubeObject, error: ApiError): boolean {
  if (kindOf(old) !== kindOf(wanted)) return false;
  const { serverMessage, causes } = error;
  if (serverMessage.includes('exceeded quota')) return old.metadata.namespace === wanted.metadata.namespace;
  if (isAllocated(error)) {
    const held = allocationsOf(old);
    return causes.some(({ message }) => wordsOf(message).some((word) => held.includes(word)));
  }
  // As an ingress controller's webhook says that another Ingress has the host.
  const namesIt = old.metadata.name !== wanted.metadata.name && wordsOf(serverMessage).includes(old.metadata.name);
  return namesIt && /already|conflicts with/i.test(serverMessage);
}

function allocationsOf({ spec }: LiveObject): string[] {
  const nodePorts = [dig(spec, 'ports')].flat().map((port) => dig(port, 'nodePort'));
  return [dig(spec, 'clusterIPs'), dig(spec, 'healthCheckNodePort'), nodePorts].flat().filter(Boolean).map(String);
}

function wordsOf(text: string): string[] {
  return text.match(/\w([\w.-]*\w)?/g) ?? [];
}
