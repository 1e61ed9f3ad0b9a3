import { groupBy } from '../../../model/collections.ts';
import { annotationOf, type KubeObject } from '../../../model/object.ts';
import { explain, type Explanation, Problem } from '../../../model/problem.ts';
import { normalize } from '../normalize.ts';
import { about, type Target } from '../targets.ts';
import { certificatesToRenew } from './certificates.ts';
import { checksumFor, isChecksum } from './checksums.ts';
import { describePath, type Field, generatedFields, NUMBER, textIn, withText } from './fields.ts';
import { BCRYPT, type Part, partsOf } from './parts.ts';
import { fitted, recognize } from './recognize.ts';

/** When its value in Git changes, the object's generated values are made anew. */
const ROTATE = 'davit.dev/rotate';

/** An object that differs from render to render. */
interface Holder {
  target: Target;
  live: KubeObject | undefined;
  fields: Field[];
}

/** One place where a generated value is used. */
interface Use {
  holder: Holder;
  field: Field;
  part: Part;
  fresh: string;
  live: string | undefined;
}

/** A render is compared again and again. */
const analysed = new WeakMap<readonly KubeObject[], Field[]>();

/**
 * Puts the live values in place of those that a chart makes anew at each render, and leaves all else as Git has it.
 * It takes the whole app, since one value may be used in several objects, some of them new.
 */
export function keepGenerated(
  targets: readonly Target[],
  liveOf: (target: Target) => KubeObject | undefined,
): { targets: Target[]; warnings: Explanation[] } {
  const holders = targets.filter(({ samples }) => samples).map((target) => holderOf(target, liveOf(target)));
  const uses = holders.flatMap(usesIn);
  const kept = valuesToKeep(uses);

  const pairs = holders.map(({ target, live, fields }) => {
    const textOf = (piece: string | Part): string =>
      typeof piece === 'string' ? piece : (kept.get(piece) ?? piece.fresh);
    const fill = (object: KubeObject, field: Field): KubeObject =>
      withText(object, field, field.lines.flat().map(textOf).join(''));
    return { target, live, fields, object: fields.reduce(fill, target.object) };
  });
  const settled = new Map(
    pairs.map((pair) => {
      const sum = (object: KubeObject, field: Field): KubeObject => {
        const checksum = checksumFor(field, pair, pairs);
        return checksum === undefined ? object : withText(object, field, checksum);
      };
      return [pair.target, { ...pair.target, object: pair.fields.filter(isChecksum).reduce(sum, pair.object) }];
    }),
  );
  return {
    targets: targets.map((target) => settled.get(target) ?? target),
    warnings: uses.filter(({ part }) => kept.has(part)).flatMap(doubtsAbout),
  };
}

function holderOf(target: Target, live: KubeObject | undefined): Holder {
  const fields = fieldsOf(target).map((field) => ({ ...field, lines: fitted(field.lines, textIn(live, field) ?? '') }));
  return { target, live, fields };
}

function fieldsOf(target: Target): Field[] {
  const { samples = [], object, hook } = target;
  try {
    const fields = analysed.get(samples) ?? generatedFields(samples.map(normalize));
    analysed.set(samples, fields);
    const isAddress = ({ path }: Field): boolean => /^metadata\.name(?:space)?$/.test(describePath(path));
    if (!hook && fields.some(isAddress)) throw randomName();
    return fields.filter((field) => !isAddress(field) && textIn(object, field) === field.fresh);
  } catch (error) {
    // Under a fixed name, so that the message stays the same from one render to the next.
    const isNamed = samples.every(({ metadata }) => metadata.name === samples[0]?.metadata.name);
    const shown = isNamed ? object : { ...object, metadata: { ...object.metadata, name: '(random)' } };
    throw error instanceof Problem ? new Problem(about({ ...target, object: shown }, explain(error))) : error;
  }
}

function usesIn(holder: Holder): Use[] {
  const { target, live, fields } = holder;
  const mark = annotationOf(target.object, ROTATE);
  const isRotating = mark !== undefined && live !== undefined && mark !== annotationOf(live, ROTATE);
  return fields.flatMap((field) => {
    const values = recognize(field.lines, textIn(live, field) ?? '');
    return partsOf(field.lines).map((part) => ({
      holder,
      field,
      part,
      fresh: part.fresh,
      live: isRotating ? part.fresh : values.get(part),
    }));
  });
}

function valuesToKeep(uses: readonly Use[]): Map<Part, string> {
  const values = [...groupBy(uses, ({ part }) => part.id).values()].map((alike) => {
    const found = alike.filter(({ live }) => live !== undefined);
    const leader = found.find(({ holder }) => annotationOf(holder.target.object, ROTATE) !== undefined);
    const shared = leader ?? found.find(({ holder }) => holder.target.object.kind === 'Secret') ?? found[0];
    const fresh = alike[0]?.fresh ?? '';
    // Two calls of `now` can give one value by chance, so objects may disagree, except over a certificate.
    return { alike, fresh, live: shared?.live, mustAgree: leader !== undefined || fresh.startsWith('-----BEGIN') };
  });
  // A hook may be gone because it has run, which is no reason to renew what the others hold.
  const lasting = values.filter(
    ({ alike, live }) => live !== undefined || alike.some(({ holder }) => !holder.target.hook),
  );
  const renewed = certificatesToRenew(lasting);
  return new Map(
    values
      .filter((value) => !renewed.has(value))
      .flatMap(({ alike, live, mustAgree }) =>
        live === undefined ? [] : alike.map((use) => [use.part, mustAgree ? live : (use.live ?? live)] as const),
      ),
  );
}

/** Where keeping a value may hold back a change from Git. */
function doubtsAbout({ holder, field, part, live = part.fresh }: Use): Explanation[] {
  // A number has as many digits as chance gives it.
  const isResized =
    part.hasFixedLength &&
    field.codec !== NUMBER &&
    live.length !== part.fresh.length &&
    !live.startsWith('-----BEGIN');
  if (!isResized && !BCRYPT.test(part.fresh)) return [];
  const doubt = isResized
    ? 'though the chart now makes one of another length'
    : 'and since it is a salted hash, a change of the password behind it cannot be seen';
  return [
    about(holder.target, {
      reason: 'GeneratedValueKept',
      message: `The generated value in ${describePath(field.path)} stays as it is live, ${doubt}.`,
      fix: `To take a new one, remove it from the live object, or change the annotation ${ROTATE} in the chart.`,
    }),
  ];
}

function randomName(): Problem {
  return new Problem({
    reason: 'RandomName',
    message: 'Its name is different in each render, so each sync would make a new object and prune the last.',
    fix: 'Give it a fixed name. If it is to run at each sync, make it a hook.',
  });
}
