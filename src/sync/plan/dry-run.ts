import { ApiError, hasCode } from '../../kube/api-error.ts';
import { kindOf } from '../../model/identity.ts';
import { isJsonObject } from '../../model/json.ts';
import type { KubeObject, LiveObject } from '../../model/object.ts';
import type { Redactor } from '../../model/redactor.ts';
import type { SyncContext } from '../context.ts';
import { about } from '../desired/targets.ts';
import { differences, hasSameContent } from '../diff.ts';
import { formatPath, withValueAt } from '../fields/field-set.ts';
import { keepMarkOf } from '../keep-marks.ts';
import { isFoundation } from '../order.ts';
import type { Policy } from '../policy.ts';
import { optionOf } from '../sync-options.ts';
import { draftChange } from './draft.ts';
import type { Change } from './plan.ts';
import { explainRejection, isImmutable } from './rejections.ts';

export interface Checker {
  context: SyncContext;
  policy: Policy;
  redactor: Redactor;
}

const HOLDS_DATA = new Set(['PersistentVolume', 'PersistentVolumeClaim']);
const REREADS = 3;

/** Asks the server what a change would do, with the verb that will be used. A refusal is an answer, not an error. */
export async function dryRun(change: Change, checker: Checker, rereads = REREADS): Promise<Change> {
  const { target, live, body } = change;
  const { client, owner, signal } = checker.context;
  try {
    if (change.action === 'recreate') return await tryCreating(change, checker);
    const applied = await client.apply(target.resource, body, { dryRun: true, signal });
    if (!live) return { ...change, check: { state: 'passed' } };
    if (
      applied.metadata.resourceVersion !== live.metadata.resourceVersion &&
      rereads > 0 &&
      !hasSameContent(applied, live)
    ) {
      // The object moved on since it was read, and its writer's changes would show as ours.
      const redrafted = draftChange(target, await client.get(target.resource, body.metadata, { signal }), owner);
      return redrafted.check.state === 'pending' ? await dryRun(redrafted, checker, rereads - 1) : redrafted;
    }
    return compared(change, live, await withoutStrays(change, applied, checker), checker);
  } catch (error) {
    if (!isRefusal(error)) throw error;
    if (live && isImmutable(error) && isRecreateAsked(change, checker.policy)) return recreating(change, live, checker);
    if (live && isCuredByHandover(error, change))
      return { ...estimated(change, checker.redactor), check: { state: 'passed' } };
    const why = explainRejection(error, target, checker.redactor);
    return { ...estimated(change, checker.redactor), check: { state: 'rejected', why, error } };
  }
}

export function isRefusal(error: unknown): error is ApiError {
  return error instanceof ApiError && error.code !== 401 && error.code !== 429 && error.code <= 500;
}

function compared(change: Change, live: LiveObject, predicted: KubeObject, { context, redactor }: Checker): Change {
  const found = differences(live, predicted, redactor);
  if (found.length > 0 || change.action === 'adopt')
    return { ...change, differences: found, check: { state: 'passed' } };
  context.verified?.add(change.target, live);
  return { ...change, action: 'unchanged', check: { state: 'passed' } };
}

/** A dry run cannot see a handover, so the strays are removed here, and the server puts back those that are defaults. */
async function withoutStrays(
  { handover, target }: Change,
  applied: LiveObject,
  { context }: Checker,
): Promise<KubeObject> {
  if (!handover?.strays.length) return applied;
  const stripped = handover.strays.reduce((object, path) => withValueAt(object, path, undefined), applied);
  // Unconditional: only the content matters here, and a status may be written at any moment.
  const { resourceVersion: _version, managedFields: _fields, ...metadata } = stripped.metadata;
  const body = Object.entries({ ...stripped, metadata }).map(([key, value]) => ({ op: 'add', path: `/${key}`, value }));
  const removed = Object.keys(stripped).filter((key) => stripped[key] === undefined);
  const patch = [
    ...body.filter(({ value }) => value !== undefined),
    ...removed.map((key) => ({ op: 'remove', path: `/${key}` })),
  ];
  return context.client.patch(target.resource, metadata, {
    type: 'json',
    body: patch,
    dryRun: true,
    signal: context.signal,
  });
}

/** Git's field and a stray one exclude each other, as two probe handlers or two volume sources do. */
function isCuredByHandover({ code, causes }: ApiError, { handover }: Change): boolean {
  const plain = (path: string): string => path.replaceAll(/\[[^\]]*\]/g, '');
  const parentOf = (path: string): string => plain(path).replace(/\.?[^.]*$/, '');
  const strayParents = new Set(handover?.strays.map((path) => parentOf(formatPath(path))));
  const isCured = ({ field = '', message }: ApiError['causes'][number]): boolean =>
    /may not (specify|be specified|be used|have more)|Duplicate value/.test(message) &&
    [parentOf(field), plain(field)].some((parent) => strayParents.has(parent));
  return code === 422 && causes.length > 0 && causes.every(isCured);
}

/** Shows a change that the server has not vouched for, by laying the manifest over the live object. */
export function estimated(change: Change, redactor: Redactor): Change {
  const { live, body, handover, action } = change;
  if (!live || action === 'recreate') return change;
  const stripped = (handover?.strays ?? []).reduce((object, path) => withValueAt(object, path, undefined), live);
  return { ...change, differences: differences(live, overlay(stripped, body) as KubeObject, redactor) };
}

function overlay(below: unknown, above: unknown): unknown {
  if (Array.isArray(below) && Array.isArray(above)) return above.map((item, index) => overlay(below[index], item));
  if (!isJsonObject(below) || !isJsonObject(above)) return above;
  return {
    ...below,
    ...Object.fromEntries(Object.entries(above).map(([key, value]) => [key, overlay(below[key], value)])),
  };
}

function isRecreateAsked({ target: { object }, action }: Change, { recreate, options }: Policy): boolean {
  if (action === 'recreate' || isFoundation(object)) return false;
  if (HOLDS_DATA.has(kindOf(object))) return optionOf('Force', object, []) === 'true';
  return (optionOf('Force', object, options) ?? String(recreate)) === 'true';
}

async function recreating(change: Change, live: LiveObject, checker: Checker): Promise<Change> {
  const shown = estimated(change, checker.redactor);
  const mark = keepMarkOf(live, 'Delete', []);
  if (mark === undefined) {
    const { body } = draftChange(change.target, undefined, checker.context.owner);
    return dryRun({ ...shown, body, handover: undefined, action: 'recreate' }, checker);
  }
  const why = about(change.target, {
    reason: 'ImmutableField',
    message: `The change needs the object to be recreated, but it is marked "${mark}".`,
    fix: 'Remove that mark first, or undo the change.',
  });
  return { ...shown, check: { state: 'rejected', why } };
}

/** The server validates and admits a create before it finds that the name is taken. */
async function tryCreating(change: Change, { context: { client, signal } }: Checker): Promise<Change> {
  try {
    await client.create(change.target.resource, change.body, { dryRun: true, signal });
  } catch (error) {
    if (!hasCode(error, 409) || error.statusReason !== 'AlreadyExists') throw error;
  }
  return { ...change, check: { state: 'passed' } };
}
