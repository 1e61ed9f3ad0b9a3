import { ApiError } from '../../kube/api-error.ts';
import type { Explanation } from '../../model/problem.ts';
import type { Redactor } from '../../model/redactor.ts';
import { about, type Target } from '../desired/targets.ts';
import { roleOf } from '../fields/managers.ts';
import type { Change, Rejected } from './plan.ts';

// The API server gives these refusals no code of their own, so they are known by its wording.
const IMMUTABLE =
  /immutable|may not change once set|cannot change roleRef|may not be changed in an update|pod updates may not change|updates to .+ are forbidden/i;
const UNKNOWN_FIELD = /\.(\S+): field not declared in schema|unknown field "([^"]+)"/g;
const UNTYPED = /failed to create typed patch object \([^)]*\): /;
const WEBHOOK_DOWN = /failed calling webhook/;
const ADMISSION = /admission webhook|ValidatingAdmissionPolicy/;
const QUOTED = /"(\\.|[^"\\])*"/g;

/** An answer about the object, as against one about the session or the server's health. A failed webhook is a 500. */
export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.code !== 401 && error.code !== 429 && error.code <= 500;
}

export function isImmutable(error: ApiError): boolean {
  return allCausesSay(IMMUTABLE, error);
}

/** Another Service has the port or the address. */
export function isAllocated(error: ApiError): boolean {
  return allCausesSay(/already allocated/, error);
}

/** In the server's own words, and not in a value that it quotes. */
function allCausesSay(words: RegExp, { code, causes }: ApiError): boolean {
  return code === 422 && causes.length > 0 && causes.every(({ message }) => words.test(message.replaceAll(QUOTED, '')));
}

export function isWebhookDown({ serverMessage }: ApiError): boolean {
  return WEBHOOK_DOWN.test(serverMessage);
}

export function lacksRights({ code, serverMessage }: ApiError): boolean {
  return code === 403 && / cannot \w+ resource /.test(serverMessage);
}

/** Wrong in itself, whatever else the cluster holds. */
export function isMalformed(error: ApiError): boolean {
  const { code, serverMessage } = error;
  if (ADMISSION.test(serverMessage) || isAllocated(error)) return false;
  return code === 400 || code === 422 || UNTYPED.test(serverMessage);
}

export function rejectionOf(
  { target, live, handover }: Change,
  error: ApiError,
  redactor: Redactor,
): Rejected['check'] {
  const { reason, message, fix } = diagnose(error, target);
  const entries = handover?.managedFields ?? live?.metadata.managedFields ?? [];
  const mayClash = reason === 'InvalidObject' && entries.some((entry) => roleOf(entry) === 'kept');
  const why = about(target, {
    reason,
    message: `${redactor.text(message).replace(/\.$/, '')}.`,
    fix: mayClash ? `${fix} ${KEPT_FIELDS_CLASH}` : fix,
  });
  return { state: 'rejected', why, error };
}

const KEPT_FIELDS_CLASH =
  'If it clashes with a field that was set by hand before adoption, and so is kept, remove that one with "kubectl edit".';

function diagnose(error: ApiError, { object }: Target): Explanation {
  const { serverMessage, causes, code } = error;
  const unknown = [...serverMessage.matchAll(UNKNOWN_FIELD)].map((match) => match[1] ?? match[2]);
  const details = causes.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('; ');
  if (unknown.length > 0) {
    return {
      reason: 'UnknownField',
      message: `Unknown field ${unknown.join(', ')}`,
      fix: `Check its spelling and indentation, or remove it. "kubectl explain ${object.kind.toLowerCase()} --recursive" lists the fields.`,
    };
  }
  if (isImmutable(error)) {
    return {
      reason: 'ImmutableField',
      // The server quotes the whole of the new value, which for a pod template fills a screen.
      message: causes
        .map(({ field, message }) => `${field}: ${message.replace(/^Invalid value: .*: /s, '')}`)
        .join('; '),
      fix: 'Undo that change, or let Davit delete and recreate the object, with --recreate or the sync option Force=true.',
    };
  }
  if (isWebhookDown(error)) {
    return {
      reason: 'WebhookUnavailable',
      message: serverMessage,
      fix: "Repair the webhook's backend, then try again.",
    };
  }
  if (ADMISSION.test(serverMessage)) {
    return { reason: 'Denied', message: serverMessage, fix: 'Change the object to meet that policy.' };
  }
  if (isAllocated(error)) {
    return {
      reason: 'AlreadyAllocated',
      message: details,
      fix: 'Choose another, or first free it from the Service that has it.',
    };
  }
  if (isMalformed(error)) {
    const message = details || serverMessage.replace(UNTYPED, '').replaceAll(/&value\.\w+\{Value:(.*?)\}/g, '$1');
    return { reason: 'InvalidObject', message, fix: invalidFix(serverMessage) };
  }
  if (code === 404 && serverMessage.startsWith('namespaces ')) {
    return {
      reason: 'NamespaceMissing',
      message: `The namespace "${object.metadata.namespace}" does not exist`,
      fix: 'Add the Namespace to the app, or have it made with --create-namespace or the sync option CreateNamespace=true.',
    };
  }
  const fix = lacksRights(error) || code === 401 ? error.fix : 'Mend the object, or what it refers to, and try again.';
  return { reason: error.reason, message: serverMessage, fix };
}

function invalidFix(serverMessage: string): string {
  if (serverMessage.includes('duplicate entries for key'))
    return 'Keep one of the entries: server-side apply takes each key once.';
  if (serverMessage.includes('expected string')) return 'Put the value in quotes.';
  return 'Correct that field.';
}
