import type { KubeObject, LiveObject } from '../../model/object.ts';
import type { SyncContext } from '../context.ts';
import { isAsked, type Target } from '../desired/targets.ts';
import { droppedBy, pathsOf, without } from '../fields/field-set.ts';
import type { Terms } from '../fields/handover.ts';
import { entriesOf } from '../fields/managers.ts';
import { ignoring, migrating, replacing } from '../fields/terms.ts';
import { withRunOf } from '../hooks.ts';
import { carried, type Winner } from '../ignore/carry.ts';
import { isSelected, selectIn } from '../ignore/selection.ts';
import { isVolume } from '../order.ts';
import { draftChange, unchanged } from './draft.ts';
import type { Change } from './plan.ts';
import { withoutFields } from './unknown-fields.ts';

/** Drafts a change with regard to the object's sync options and ignored fields. */
export async function tailorChange(
  target: Target,
  live: LiveObject | undefined,
  { owner, verified }: SyncContext,
): Promise<Change> {
  const replaces = isAsked('Replace', target, live);
  const known = withoutFields(target.object, target.unknownFields);
  const object = replaces && live && !target.hook ? withRunOf(live, known) : known;
  const draft = (body: KubeObject, terms: Terms): Change => ({
    ...draftChange({ ...target, object: body }, live, owner, terms),
    target,
  });

  const plain = draft(object, migrating(target.rules));
  if (!live || plain.check.state !== 'pending' || plain.action === 'recreate') return plain;
  if (plain.action === 'update' && verified?.has(target, live)) return unchanged(plain);

  const { terms, bodyFor } = await regardIgnored(target, object, live);
  const compared = target.rules.ignored ? draft(bodyFor('live'), terms) : plain;
  // An adoption is no reason to reset a field: Argo CD would not have written at all.
  if (compared.action !== 'update') return compared;

  const resets = target.rules.ignored !== undefined && !isAsked('RespectIgnoreDifferences', target);
  // What controllers add to a volume binds it.
  const clears = replaces && !isVolume(object);
  if (!resets && !clears) return compared;
  const { body, handover } = draft(bodyFor(resets ? 'git' : 'live'), clears ? replacing(terms) : terms);
  return { ...compared, body, handover, compared: { body: compared.body, handover: compared.handover } };
}

/** Drafts from the object as it stands now. */
export async function redraft(target: Target, context: SyncContext): Promise<Change> {
  const { client, signal } = context;
  return tailorChange(target, await client.get(target.resource, target.object.metadata, { signal }), context);
}

async function regardIgnored(
  { rules }: Target,
  object: KubeObject,
  live: LiveObject,
): Promise<{ terms: Terms; bodyFor: (winner: Winner) => KubeObject }> {
  if (!rules.ignored) return { terms: migrating(rules), bodyFor: () => object };
  const [inGit, inLive] = await selectIn(object, live, rules.ignored);
  // An apply leaves these alone. To send them would make Davit an owner, with whom their managers conflict.
  const others = entriesOf(live, 'controller', 'person', 'deployer', 'kept').flatMap(({ fieldsV1 }) =>
    pathsOf(fieldsV1),
  );
  const theirs = droppedBy(object, others, entriesOf(live, 'davit'));
  return {
    terms: ignoring(migrating(rules), rules.ignored.managedFieldsManagers, (path) => isSelected(inLive, path)),
    bodyFor: (winner) => without(carried(inGit, inLive, winner), theirs),
  };
}
