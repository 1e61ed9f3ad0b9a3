import { type ApiError, hasCode } from '../../kube/api-error.ts';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import type { KubeObject, LiveObject } from '../../model/object.ts';
import type { Redactor } from '../../model/redactor.ts';
import type { SyncContext } from '../context.ts';
import { about } from '../desired/targets.ts';
import { differences, hasSameContent } from '../diff.ts';
import { estimate } from '../fields/estimate.ts';
import { keepMarkOf } from '../keep-marks.ts';
import { isFoundation, isVolume } from '../order.ts';
import type { Policy } from '../policy.ts';
import { optionOf } from '../sync-options.ts';
import { draftChange, redraft, unchanged } from './draft.ts';
import type { Change } from './plan.ts';
import { predict } from './predict.ts';
import { isAllocated, isImmutable, isRefusal, rejectionOf } from './rejections.ts';

export interface Checker {
  context: SyncContext;
  policy: Policy;
  redactor: Redactor;
}

const REREADS = 3;

/** Asks the server what a change would do, with the verb that will be used. A refusal is an answer, not an error. */
export async function dryRun(change: Change, checker: Checker, rereads = REREADS): Promise<Change> {
  const { target, live, action } = change;
  const { context, redactor } = checker;
  let predicted: LiveObject | undefined;
  try {
    predicted = await ask(change, context);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return refused(change, await worseThan(error, change, context), checker);
  }
  if (!live || !predicted) return { ...change, check: { state: 'passed' } };

  const hasMoved = predicted.metadata.resourceVersion !== live.metadata.resourceVersion;
  if (hasMoved && rereads > 0 && !hasSameContent(predicted, live)) {
    // Someone has written since the object was read, and their changes would show as ours.
    const redrafted = await redraft(target, context);
    return redrafted.check.state === 'pending' ? dryRun(redrafted, checker, rereads - 1) : redrafted;
  }
  const found = differences(live, predicted, redactor);
  if (found.length > 0 || action === 'adopt') return { ...change, differences: found, check: { state: 'passed' } };
  context.verified?.add(target, live);
  return unchanged(change);
}

/** Shows a change that the server has not vouched for. */
export function estimated(change: Change, redactor: Redactor): Change {
  const { live, body, handover, action } = change;
  if (!live || action === 'recreate') return change;
  return { ...change, differences: differences(live, estimate(body, live, handover), redactor) };
}

/** The object as it would be stored, unless it is to be recreated. */
async function ask(change: Change, context: SyncContext): Promise<LiveObject | undefined> {
  if (change.action !== 'recreate') return predict(change, context);
  try {
    await context.client.create(change.target.resource, change.body, { dryRun: true, signal: context.signal });
  } catch (error) {
    // The server validates and admits a create before it finds that the name is taken.
    if (!hasCode(error, 409) || error.statusReason !== 'AlreadyExists') throw error;
  }
  return undefined;
}

async function refused(change: Change, error: ApiError, checker: Checker): Promise<Change> {
  const shown = estimated(change, checker.redactor);
  if (change.live && isImmutable(error) && isRecreateAsked(change, checker.policy))
    return recreating(shown, change.live, checker);
  return { ...shown, check: rejectionOf(change, error, checker.redactor) };
}

/** The server allocates before it validates. The Service that holds a port must not be deleted for an invalid one. */
async function worseThan(error: ApiError, change: Change, context: SyncContext): Promise<ApiError> {
  if (!isAllocated(error)) return error;
  try {
    await ask({ ...change, body: withoutAllocations(change.body) }, context);
    return error;
  } catch (hidden) {
    if (!isRefusal(hidden)) throw hidden;
    return hidden;
  }
}

function withoutAllocations(service: KubeObject): KubeObject {
  if (!isJsonObject(service.spec)) return service;
  const { clusterIP: _one, clusterIPs: _all, healthCheckNodePort: _port, ...spec } = service.spec;
  if (Array.isArray(spec.ports)) spec.ports = spec.ports.map(({ nodePort: _nodePort, ...port }: JsonObject) => port);
  return { ...service, spec };
}

function isRecreateAsked({ target: { object }, action }: Change, { recreate, options }: Policy): boolean {
  if (action === 'recreate' || isFoundation(object)) return false;
  if (isVolume(object)) return optionOf('Force', object, []) === 'true';
  return (optionOf('Force', object, options) ?? String(recreate)) === 'true';
}

async function recreating(change: Change, live: LiveObject, checker: Checker): Promise<Change> {
  const mark = keepMarkOf(live, 'Delete', []);
  if (mark === undefined) {
    const { body } = draftChange(change.target, undefined, checker.context.owner);
    return dryRun({ ...change, body, handover: undefined, action: 'recreate' }, checker);
  }
  const why = about(change.target, {
    reason: 'ImmutableField',
    message: `The change needs the object to be recreated, but it is marked "${mark}".`,
    fix: 'Remove that mark first, or undo the change.',
  });
  return { ...change, check: { state: 'rejected', why } };
}
