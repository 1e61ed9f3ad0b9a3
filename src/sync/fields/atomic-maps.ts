import { kindOf } from '../../model/identity.ts';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import { annotationOf, type KubeObject, type LiveObject } from '../../model/object.ts';
import { type FieldPath, nodeAt, pathsOf, valueAt, withValueAt } from './field-set.ts';
import { entriesOf } from './managers.ts';

/**
 * An atomic map has one owner, so an apply would strip the keys that a controller added to it. Davit sends those keys
 * along. To tell them from keys that Git has dropped, it notes Git's keys in this annotation.
 */
export const MAP_KEYS = 'davit.dev/map-keys';

type Note = [path: FieldPath, keys: string[]];

/** Noted from the start, since a controller may take them over before Davit's next write, as Argo Rollouts does. */
const SERVICE_SELECTOR: FieldPath = ['f:spec', 'f:selector'];
const NODE_SELECTOR: FieldPath = ['f:spec', 'f:template', 'f:spec', 'f:nodeSelector'];
/** Survives even a person's edit of the same map, after which the other keys can no longer be told apart. */
const ROLLOUTS_HASH = 'rollouts-pod-template-hash';

export function withControllersKeys(desired: KubeObject, live: LiveObject | undefined): KubeObject {
  const noted = live ? readNotes(live) : [];
  const paths = new Map(
    [
      kindOf(desired) === 'Service' ? SERVICE_SELECTOR : NODE_SELECTOR,
      ...noted.map(([path]) => path),
      ...(live ? mapsHeldByControllers(live) : []),
    ].map((path) => [path.join(), path]),
  );
  const notes: Note[] = [];
  let result = desired;
  for (const [name, path] of paths) {
    const declared = valueAt(desired, path);
    if (!isJsonObject(declared)) continue;
    notes.push([path, Object.keys(declared).sort()]);
    const gitKeys = noted.find(([other]) => other.join() === name)?.[1];
    if (live) result = withValueAt(result, path, { ...controllersKeys(live, path, gitKeys), ...declared });
  }
  if (notes.length === 0) return desired;
  const annotations = { ...result.metadata.annotations, [MAP_KEYS]: JSON.stringify(notes) };
  return { ...result, metadata: { ...result.metadata, annotations } };
}

function controllersKeys(live: LiveObject, path: FieldPath, gitKeys: string[] | undefined): JsonObject {
  const map = valueAt(live, path);
  if (!isJsonObject(map)) return {};
  const heldBy = (role: 'davit' | 'controller'): boolean =>
    entriesOf(live, role).some((entry) => nodeAt(entry.fieldsV1, path));
  const extrasAreTheirs = heldBy('controller') || (heldBy('davit') && gitKeys !== undefined);
  const isTheirs = (key: string): boolean => !gitKeys?.includes(key) && (extrasAreTheirs || key === ROLLOUTS_HASH);
  return Object.fromEntries(Object.entries(map).filter(([key]) => isTheirs(key)));
}

/** A map is atomic when it has keys, yet no manager owns any one of them. */
function mapsHeldByControllers(live: LiveObject): FieldPath[] {
  const isAtomicMap = (path: FieldPath): boolean => {
    const value = valueAt(live, path);
    if (!isJsonObject(value) || !Object.values(value).every((item) => typeof item === 'string')) return false;
    const isWhole = (live.metadata.managedFields ?? []).every(
      (entry) => Object.keys(nodeAt(entry.fieldsV1, path) ?? {}).length === 0,
    );
    return isWhole && Object.keys(value).length > 0;
  };
  return entriesOf(live, 'controller')
    .filter((entry) => !entry.subresource)
    .flatMap((entry) => pathsOf(entry.fieldsV1))
    .filter(isAtomicMap);
}

function readNotes(live: LiveObject): Note[] {
  const isStrings = (value: unknown): boolean =>
    Array.isArray(value) && value.every((item) => typeof item === 'string');
  try {
    const notes: unknown = JSON.parse(annotationOf(live, MAP_KEYS) ?? '[]');
    return Array.isArray(notes) ? notes.filter((note): note is Note => isStrings(note?.[0]) && isStrings(note[1])) : [];
  } catch {
    return []; // Someone edited the note. The next write replaces it.
  }
}
