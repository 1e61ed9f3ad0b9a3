// The library's index loads twenty files.
import { structuredPatch } from 'diff/lib/patch/create.js';
import { stringifyYaml } from '../../model/yaml.ts';
import type { Difference } from '../../sync/diff.ts';
import { type Line, type Tone, toned } from '../terminal/line.ts';

const TONES: Record<string, Tone> = { '+': 'green', '-': 'red' };
const CONTEXT_LINES = 2;
/** The search for the shortest diff takes the square of this. Past it, the text is shown as replaced whole. */
const MOST_EDITS = 1000;
/** Longer values are easier to compare one above the other. */
const SIDE_BY_SIDE_CHARACTERS = 70;

export function fieldLines({ path, before, after }: Difference): Line[] {
  if (before === undefined) return wholeField('+', path, after);
  if (after === undefined) return wholeField('-', path, before);
  const heading = [toned('yellow', '~ '), `${path}:`];
  if (isBlock(before) || isBlock(after)) return [heading, ...indented(changedLines(textOf(before), textOf(after)))];
  const [was, becomes] = [scalarOf(before), scalarOf(after)];
  if (was.length + becomes.length > SIDE_BY_SIDE_CHARACTERS) {
    return [heading, ...indented([signed('-', was), signed('+', becomes)])];
  }
  return [[...heading, ' ', toned('red', was), ' → ', toned('green', becomes)]];
}

export function addedLines(value: unknown): Line[] {
  return signedText('+', textOf(value));
}

export function indented(lines: readonly Line[]): Line[] {
  return lines.map((line) => ['    ', ...line]);
}

function wholeField(sign: string, path: string, value: unknown): Line[] {
  if (!isBlock(value)) return [signed(sign, `${path}: ${scalarOf(value)}`)];
  return [signed(sign, `${path}:`), ...indented(signedText(sign, textOf(value)))];
}

function changedLines(before: string, after: string): Line[] {
  const patch = structuredPatch('', '', before, after, '', '', { context: CONTEXT_LINES, maxEditLength: MOST_EDITS });
  if (!patch) return [...signedText('-', before), ...signedText('+', after)];
  if (patch.hunks.length === 0) return [[toned('dim', 'Only a hidden value changes.')]];
  const endsDiffer = before.endsWith('\n') !== after.endsWith('\n');
  return patch.hunks.flatMap(({ newStart, lines }) => [
    ...(newStart > 1 ? [[toned('dim', `… line ${newStart}`)]] : []),
    ...lines
      .filter((line) => endsDiffer || !line.startsWith('\\'))
      .map((line) => signed(line.charAt(0), line.slice(1))),
  ]);
}

function signedText(sign: string, text: string): Line[] {
  return text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => signed(sign, line));
}

function signed(sign: string, text: string): Line {
  return [toned(TONES[sign] ?? 'dim', `${sign} ${text}`)];
}

function isBlock(value: unknown): boolean {
  if (typeof value === 'string') return value.includes('\n');
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : stringifyYaml(value);
}

/** As YAML writes it, so that 80 and "80" differ. */
function scalarOf(value: unknown): string {
  return stringifyYaml(value).replace(/\n$/, '');
}
