import { isDeepStrictEqual } from 'node:util';
import { dig, isJsonObject, type JsonObject } from '../../model/json.ts';
import type { FieldSet, KubeObject, LiveObject } from '../../model/object.ts';
import { matcherFor, pathsOf, setOf, valueAt } from './field-set.ts';
import { entriesOf } from './managers.ts';

/**
 * Proves, with no request, that an apply would change nothing: Davit owns no field that it would not send, and each that
 * it sends has an owner and that value. False means only "not proven". The server decides those cases, in a dry run.
 */
export function isProvablyUnchanged(desired: KubeObject, live: LiveObject): boolean {
  const [ours] = entriesOf(live, 'davit');
  if (ours?.apiVersion !== desired.apiVersion) return false;
  // The server records no ownership of an object's identity.
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...content } = desired;
  const { name: _name, namespace: _namespace, ...ownable } = metadata;
  const sent = { ...content, metadata: ownable };
  if (matches(sent, live, ours.fieldsV1 ?? {})) return true;
  // Another manager has taken a field over, as an autoscaler does with the replicas that an app ignores.
  const takenOver = (live.metadata.managedFields ?? [])
    .filter((entry) => entry !== ours && entry.apiVersion === ours.apiVersion && entry.subresource !== 'status')
    .flatMap(({ fieldsV1 }) => pathsOf(fieldsV1))
    .filter((path) => valueAt(sent, path) !== undefined && valueAt(live, path) !== undefined);
  return takenOver.length > 0 && matches(sent, live, setOf([...pathsOf(ours.fieldsV1), ...takenOver]));
}

function matches(desired: unknown, live: unknown, owned: FieldSet): boolean {
  const steps = Object.keys(owned).filter((step) => step !== '.');
  if (steps.length === 0) return isDeepStrictEqual(desired, live) || (live === undefined && isEmpty(desired));
  if (isJsonObject(desired)) return mapMatches(desired, live, owned, steps);
  return Array.isArray(desired) && Array.isArray(live) && listMatches(desired, live, owned, steps);
}

function mapMatches(desired: JsonObject, live: unknown, owned: FieldSet, steps: string[]): boolean {
  const fields = Object.entries(desired).filter(([, value]) => value !== undefined);
  return (
    fields.length === steps.length &&
    fields.every(([name, value]) => {
      const below = owned[`f:${name}`];
      return below !== undefined && matches(value, dig(live, name), below);
    })
  );
}

function listMatches(desired: unknown[], live: unknown[], owned: FieldSet, steps: string[]): boolean {
  if (desired.length !== steps.length) return false;
  const livePositions: number[] = [];
  for (const step of steps) {
    const isItem = matcherFor(step);
    const [wanted, found] = [desired.findIndex(isItem), live.findIndex(isItem)];
    if (wanted === -1 || found === -1 || wanted in livePositions) return false;
    if (!matches(desired[wanted], live[found], owned[step] ?? {})) return false;
    livePositions[wanted] = found;
  }
  return livePositions.every((position, index) => position > (livePositions[index - 1] ?? -1));
}

/** The server leaves these out when it stores a built-in kind. */
function isEmpty(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}
