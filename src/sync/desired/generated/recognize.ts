import { commonPlaces, fixedAt, type Line, linesOf, type Part, partsOf, widened, WORD } from './parts.ts';

type Values = Map<Part, string>;

const WORD_HERE = new RegExp(WORD, 'y');
const WORDS = /[A-Za-z\d]+/g;
const MAX_EDITS = 1000;

/** The lines, each in the reading that the live text bears out. */
export function fitted(lines: readonly Line[], liveText: string): Line[] {
  const live = linesOf(liveText);
  const isLive = (line: Line, length?: number): boolean =>
    live.some((text) => text.length === (length ?? text.length) && match(line, text));
  return lines.map((line) => {
    if (line.length === 1 || isLive(line)) return line;
    const length = line.reduce((sum, piece) => sum + (typeof piece === 'string' ? piece : piece.fresh).length, 0);
    return isLive(widened(line), length) ? widened(line) : line;
  });
}

/** What stands in the live text where the render has its generated parts. A part that is new has no entry. */
export function recognize(lines: readonly Line[], liveText: string): Values {
  const [only] = lines.length === 1 ? lines : [];
  if (only?.length === 3 && only[0] === '' && only[2] === '') {
    return new Map(liveText ? partsOf(lines).map((part) => [part, liveText]) : []);
  }
  // Without the line breaks, which are all alike and would pair lines that have nothing else in common.
  const wanted = lines.filter(([first]) => first !== '\n' && first !== '\0');
  const live = linesOf(liveText).filter((line) => line !== '\n' && line !== '\0');
  const fixed = new Set(wanted.flatMap((line) => (line.length === 1 ? line : [])));
  const fits = (line: Line, text: string): boolean =>
    line.length === 1 ? line[0] === text : !fixed.has(text) && match(line, text) !== undefined;

  // In order first, so that of two lines that look alike each keeps its own value.
  const places = commonPlaces<Line | string>(wanted, live, (a, b) => fits(a as Line, b as string), MAX_EDITS);
  const taken = new Set(places.values());
  const left = new Set(live.filter((text, index) => !taken.has(index) && !fixed.has(text)));
  const values: Values = new Map();
  const edited: Line[] = [];
  for (const [index, line] of wanted.entries()) {
    if (line.length === 1) continue;
    const text = live[places.get(index) ?? -1] ?? [...left].find((moved) => fits(line, moved));
    if (text === undefined) edited.push(line);
    else for (const [part, value] of match(line, text) ?? []) values.set(part, value);
    left.delete(text ?? '');
  }
  for (const line of edited) {
    const text = mostAlike(line, left);
    left.delete(text);
    for (const [part, value] of matchEdited(line, text)) values.set(part, value);
  }
  return values;
}

/** The values that make a line read exactly as the text does. */
function match(line: Line, text: string): Values | undefined {
  if (!text.startsWith(fixedAt(line, 0))) return undefined;
  const values: Values = new Map();
  let at = 0;
  for (const [index, piece] of line.entries()) {
    const value = typeof piece === 'string' ? piece : valueAt(text, at, piece, fixedAt(line, index + 1));
    if (value === undefined || !text.startsWith(value, at)) return undefined;
    if (typeof piece !== 'string') values.set(piece, value);
    at += value.length;
  }
  return at === text.length ? values : undefined;
}

/** As long as the part, or else one word. Anything more could be text that Git has dropped. */
function valueAt(text: string, at: number, part: Part, next: string): string | undefined {
  const ends = [at + part.fresh.length, at + wordAt(text, at).length];
  if (!part.hasFixedLength && wordAt(part.fresh, 0) !== part.fresh)
    ends.push(next ? text.indexOf(next, at + 1) : text.length);
  const end = ends.find((each) => each > at && (next ? text.startsWith(next, each) : each === text.length));
  return end === undefined ? undefined : text.slice(at, end);
}

/** The line that Git edited into this one. Empty if none has a word in common with it. */
function mostAlike(line: Line, texts: Iterable<string>): string {
  const words = wordsOf(line);
  let best = { text: '', shared: 0 };
  for (const text of texts) {
    const shared = new Set(text.match(WORDS)?.filter((word) => words.has(word))).size;
    if (shared > best.shared) best = { text, shared };
  }
  return best.text;
}

/** Takes for each part the text of its size that has the most of the part's surroundings. */
function matchEdited(line: Line, text: string): Values {
  const words = wordsOf(line);
  const values: Values = new Map();
  let from = 0;
  for (const [index, part] of line.entries()) {
    if (typeof part === 'string') continue;
    const [before, after] = [fixedAt(line, index - 1), fixedAt(line, index + 1)];
    const isWord = wordAt(part.fresh, 0) === part.fresh;
    let best = { at: 0, value: '', score: 0 };
    for (let at = from; at < text.length; at += wordAt(text, at).length || 1) {
      const value = isWord && !part.hasFixedLength ? wordAt(text, at) : text.slice(at, at + part.fresh.length);
      const end = at + value.length;
      const isWhole = /^[^A-Za-z\d]?$/.test(text.charAt(end)) && !/["'\s]/.test(value.replace(/^-----[^]*/, ''));
      if (!isWhole || words.has(value) || (part.hasFixedLength && value.length < part.fresh.length)) continue;
      const score =
        countAlike((step) => [before.at(-1 - step), text[at - 1 - step]]) +
        countAlike((step) => [after[step], text[end + step]]);
      if (value && score > best.score) best = { at, value, score };
    }
    if (best.score === 0) continue;
    values.set(part, best.value);
    from = best.at + best.value.length;
  }
  return values;
}

/** How many characters two texts have in common, plus one if they then both end. */
function countAlike(charactersAt: (step: number) => [string | undefined, string | undefined]): number {
  for (let step = 0; ; step++) {
    const [one, other] = charactersAt(step);
    if (one !== other) return step;
    if (one === undefined) return step + 1;
  }
}

function wordAt(text: string, at: number): string {
  WORD_HERE.lastIndex = at;
  return WORD_HERE.exec(text)?.[0] ?? '';
}

function wordsOf(line: Line): Set<string> {
  return new Set(line.flatMap((_, index) => fixedAt(line, index).match(WORDS) ?? []));
}
