import { diffArrays } from 'diff';

/** A stretch of text that a chart makes anew each time. */
export interface Part {
  /** What this render made. */
  fresh: string;
  /** What each render made, so it is the same wherever the chart uses this one value. */
  id: string;
  hasFixedLength: boolean;
}

/** Fixed text and parts in turn, starting and ending with fixed text, which may be empty. */
export type Line = (string | Part)[];

const PEM = /-----BEGIN [A-Z ]+-----[\w+/=\s]+-----END [A-Z ]+-----/.source;
export const BCRYPT = /\$2[aby]\$\d\d\$[./A-Za-z\d]{53}/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/.source;
const CLOCK = /[T _]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?[-+]\d\d:?\d\d(?: [-+\w]+ m=[+\d.]+)?)?/.source;
/** These are generated whole, though two of them may have much in common. */
export const WORD = `${PEM}|${BCRYPT.source}|${UUID}|\\d{4}-\\d\\d-\\d\\d(?:${CLOCK})?|[A-Za-z\\d]+`;

const TOKENS = new RegExp(`${WORD}|[^]`, 'g');
const LINES = new RegExp(`(?:${PEM}|[^\n\0])+|[\n\0]`, 'g');
/** Random punctuation can make this much alike by chance. */
const SHORTEST_FIXED = 4;
const MAX_EDITS = 500;

/** Line breaks are items of their own, so that joining the items gives the text back. A PEM block is not split. */
export function linesOf(text: string): string[] {
  return text.match(LINES) ?? [];
}

export function partsOf(lines: readonly Line[]): Part[] {
  return lines.flat().filter((piece) => typeof piece !== 'string');
}

/** The first of several renders of one text, split into what they all have and what differs. */
export function splitParts(samples: readonly string[]): Line[] {
  const [first = [], ...others] = samples.map(linesOf);
  if (others.some(({ length }) => length !== first.length)) return [['', partFrom(samples), '']];
  return first.map((line, index) => {
    const alike = others.map((lines) => lines[index] ?? '');
    return alike.every((other) => other === line) ? [line] : splitLine([line, ...alike]);
  });
}

function splitLine(samples: readonly string[]): Line {
  const tokens = samples.map((sample): string[] => sample.match(TOKENS) ?? []);
  const [first = []] = tokens;
  const isAligned = tokens.every((each) => skeletonOf(each) === skeletonOf(first));
  const isEven = samples.every(({ length }) => length === samples[0]?.length);
  const placesIn = isEven ? placesByOffset : isAligned ? placesByIndex : placesByDiff;
  const places = tokens.map((each) => placesIn(first, each));

  // Runs of tokens that stand together in every sample.
  const runs: { from: number; to: number }[] = [];
  for (const index of first.keys()) {
    if (!places.every((place) => place.has(index))) continue;
    const run = runs.at(-1);
    const follows = (place: Map<number, number>): boolean => place.get(index - 1) === (place.get(index) ?? 0) - 1;
    if (run?.to === index && places.every(follows)) run.to++;
    else runs.push({ from: index, to: index + 1 });
  }

  const line: Line = [];
  let starts = places.map(() => 0);
  const addPartUpTo = (ends: readonly number[]): void => {
    const texts = tokens.map((each, sample) => each.slice(starts[sample], ends[sample]).join(''));
    if (texts.some(Boolean)) line.push(...(line.length === 0 ? [''] : []), partFrom(texts));
  };
  for (const { from, to } of runs) {
    const text = first.slice(from, to).join('');
    const begins = places.map((place) => place.get(from) ?? 0);
    const ends = begins.map((begin) => begin + to - from);
    const isEdge = begins.every((begin) => begin === 0) || ends.every((end, at) => end === tokens[at]?.length);
    const isLong = text.length >= SHORTEST_FIXED && new Set(text).size > 1;
    const isSure = isEdge || isLong || (isAligned && /[A-Za-z\d]/.test(text));
    if (!isSure) continue;
    addPartUpTo(begins);
    line.push(text);
    starts = ends;
  }
  addPartUpTo(tokens.map(({ length }) => length));
  return typeof line.at(-1) === 'string' ? line : [...line, ''];
}

/**
 * Where a generator's alphabet has punctuation, all samples may begin or end alike by chance. This reading of a line
 * gives such parts the few characters beside them.
 */
export function widened(line: Line): Line {
  const result = [...line];
  for (const [index, part] of line.entries()) {
    if (typeof part === 'string' || part.id.split('\0').every((text) => text.match(TOKENS)?.length === 1)) continue;
    const [before, after] = [fixedAt(result, index - 1), fixedAt(result, index + 1)];
    const [head, tail] = [before.slice(1 - SHORTEST_FIXED), after.slice(0, SHORTEST_FIXED - 1)];
    const samples = part.id.split('\0').map((text) => head + text + tail);
    result.splice(index - 1, 3, before.slice(0, 1 - SHORTEST_FIXED), partFrom(samples), after.slice(tail.length));
  }
  return result;
}

export function fixedAt(line: Line, index: number): string {
  const piece = line[index];
  return typeof piece === 'string' ? piece : '';
}

function skeletonOf(tokens: readonly string[]): string {
  return tokens.map((token) => (/[A-Za-z\d]/.test(token) ? 'w' : token)).join('');
}

/** For each token of `one` that `other` has too, its index there. */
function placesByIndex(one: string[], other: string[]): Map<number, number> {
  return new Map(one.flatMap((token, index) => (token === other[index] ? [[index, index]] : [])));
}

function placesByOffset(one: string[], other: string[]): Map<number, number> {
  const keysOf = (tokens: string[]): string[] => {
    let offset = 0;
    return tokens.map((token) => `${(offset += token.length)} ${token}`);
  };
  const there = new Map(keysOf(other).map((key, index) => [key, index]));
  return new Map(keysOf(one).flatMap((key, index) => (there.has(key) ? [[index, there.get(key) ?? 0]] : [])));
}

function placesByDiff(one: string[], other: string[]): Map<number, number> {
  return commonPlaces(one, other, (a, b) => a === b, MAX_EDITS);
}

/** Pairs the items that two lists have in the same order, or none if the lists are more than `maxEdits` apart. */
export function commonPlaces<Item>(
  one: Item[],
  other: Item[],
  comparator: (a: Item, b: Item) => boolean,
  maxEdits: number,
): Map<number, number> {
  const places = new Map<number, number>();
  let [here, there] = [0, 0];
  for (const { added, removed, count } of diffArrays(one, other, { comparator, maxEditLength: maxEdits }) ?? []) {
    if (!added && !removed) for (let step = 0; step < count; step++) places.set(here + step, there + step);
    if (!added) here += count;
    if (!removed) there += count;
  }
  return places;
}

function partFrom(samples: readonly string[]): Part {
  const [fresh = ''] = samples;
  return { fresh, id: samples.join('\0'), hasFixedLength: samples.every(({ length }) => length === fresh.length) };
}
