import { describeObject } from '../../model/identity.ts';
import type { LiveObject } from '../../model/object.ts';
import { entriesOf } from '../../sync/fields/managers.ts';
import { type Change, deletionsOf, isWrite, lacksKinds, type Plan } from '../../sync/plan/plan.ts';

const MOST_OBJECTS = 3;
const MOST_FIELDS = 3;

/** What a repair undoes, and who did it. It names fields and never their values. */
export function describeDrift(plan: Plan): string {
  const all = [
    ...(plan.namespaceUpdate ? [`the metadata of ${describeObject(plan.namespaceUpdate.body)} was changed`] : []),
    ...plan.changes.filter((change) => isWrite(change) && !change.target.hook).map(describeChange),
    ...(lacksKinds(plan) ? [] : deletionsOf(plan)).map(({ live }) => `${describeObject(live)} is not in the source`),
  ];
  return listed(all, MOST_OBJECTS, '; ');
}

function describeChange({ target, live, differences }: Change): string {
  const name = describeObject(target.object);
  if (!live || live.metadata.deletionTimestamp) return `${name} was deleted`;
  const editor = lastEditorOf(live);
  const fields = listed(
    differences.map(({ path }) => path),
    MOST_FIELDS,
    ', ',
  );
  return `${name} was changed${editor ? ` by ${editor}` : ''}${fields ? ` (${fields})` : ''}`;
}

/** Kubernetes records the client, such as `kubectl-edit`, and only for fields that were set. Its audit log has the user. */
function lastEditorOf(live: LiveObject): string | undefined {
  const newest = (...roles: Parameters<typeof entriesOf>[1][]): string | undefined =>
    entriesOf(live, ...roles)
      .filter(({ subresource }) => subresource !== 'status')
      .sort((one, other) => (one.time ?? '').localeCompare(other.time ?? ''))
      .at(-1)?.manager;
  return newest('person', 'deployer') ?? newest('controller');
}

function listed(items: readonly string[], most: number, separator: string): string {
  return items.slice(0, most).join(separator) + (items.length > most ? ` and ${items.length - most} more` : '');
}
