import { inspect } from 'node:util';
import { groupBy } from '../../model/collections.ts';
import { explain, type Explanation, Problems } from '../../model/problem.ts';
import { BLANK, counted, hanging, type Line, type Tone, toned } from '../terminal/line.ts';

const MOST_LISTED = 20;

export function explanationsOf(error: unknown): readonly Explanation[] {
  if (!(error instanceof Problems)) return [explain(error)];
  return error.all.map(({ reason, message, fix }) => ({ reason, message, fix }));
}

export function errorLines(error: unknown): Line[] {
  const problems = explanationsOf(error).map((why) => (why.reason === 'Unexpected' ? asBug(why) : why));
  const stack = process.env.DAVIT_DEBUG ? hanging('Debug: ', 'dim', stacksOf(error)) : [];
  return [...listed('Error', 'red', problems), ...stack];
}

export function warningLines(warnings: readonly Explanation[]): Line[] {
  return listed('Warning', 'yellow', warnings);
}

function asBug({ reason, message }: Explanation): Explanation {
  return {
    reason,
    message: `This is a bug in Davit: ${message}`,
    fix: 'Run it again with DAVIT_DEBUG=1, and report what that prints.',
  };
}

/** Not the errors' other properties, which may hold whole objects. */
function stacksOf(error: unknown): string {
  if (!(error instanceof Error)) return inspect(error);
  return error.cause ? `${error.stack}\nCaused by ${stacksOf(error.cause)}` : String(error.stack);
}

/** Causes that share a fix are printed together, with the fix once. */
function listed(label: string, tone: Tone, all: readonly Explanation[]): Line[] {
  const groups = [...groupBy(all.slice(0, MOST_LISTED), ({ fix }) => fix)];
  const lines = groups.flatMap(([fix, group], index) => [
    ...(index > 0 ? [BLANK] : []),
    ...group.flatMap(({ message }) => paragraph(`${label}: `, tone, message)),
    ...(fix ? paragraph('Fix: '.padStart(label.length + 2), 'cyan', fix) : []),
  ]);
  if (all.length <= MOST_LISTED) return lines;
  return [...lines, [toned(tone, `And ${counted(all.length - MOST_LISTED, `more ${label.toLowerCase()}`)}.`)]];
}

/** A terminal would break its lines in the middle of words. In a log, a message stays whole, to be searched for. */
function paragraph(label: string, tone: Tone, text: string): Line[] {
  const width = process.stderr.isTTY ? process.stderr.columns - label.length : 0;
  if (width <= 0) return hanging(label, tone, text);
  const overlong = new RegExp(`(?=.{${width + 1}})(.{1,${width}}) `, 'g');
  return hanging(label, tone, text.replace(overlong, '$1\n'));
}
