import { expect, it } from 'vitest';
import { fieldLines } from '../../src/cli/report/field-text.ts';
import { BRIEF, planLines, WHOLE } from '../../src/cli/report/plan-text.ts';
import type { PlannedChange } from '../../src/cli/report/report.ts';
import type { Line } from '../../src/cli/terminal/line.ts';
import { Screen } from '../../src/cli/terminal/screen.ts';

process.env.NO_COLOR = '1';
const screen = new Screen(process.stdout);
const textOf = (lines: Iterable<Line>) => [...lines].map((line) => screen.format(line));
const numbered = (count: number, word: string) =>
  Array.from({ length: count }, (_, at) => `${word}${at + 1}\n`).join('');

it.each([
  ['a number that becomes a string', 80, '80', ['~ f: 80 → "80"']],
  ['a value that becomes empty', 'a', '', ['~ f: a → ""']],
  ['a new map', undefined, { a: [1] }, ['+ f:', '    + a:', '    +   - 1']],
  ['a removed value', false, undefined, ['- f: false']],
  ['a list', ['a'], ['a', 'b'], ['~ f:', '      - a', '    + - b']],
  ['long values', 'a'.repeat(70), 'b', ['~ f:', `    - ${'a'.repeat(70)}`, '    + b']],
  ['a hidden value in a text', 'a\n(hidden)', 'a\n(hidden)', ['~ f:', '    Only a hidden value changes.']],
  ['a line ending', 'a\r\n', 'a\n', ['~ f:', '    - a\\r', '    + a']],
  ['a last line ending', 'a', 'a\n', ['~ f:', '    - a', '    \\  No newline at end of file', '    + a']],
  ['escape sequences', undefined, '\x1b[2J\n\u202e', ['+ f:', '    + \\u001b[2J', '    + \\u202e']],
  [
    'one line of many',
    numbered(50, 'a'),
    numbered(50, 'a').replace('a20', 'b'),
    ['~ f:', '    … line 18', '      a18', '      a19', '    - a20', '    + b', '      a21', '      a22'],
  ],
])('shows %s', (_, before, after, lines) => {
  expect(textOf(fieldLines({ path: 'f', before, after }))).toEqual(lines);
});

it('shows a long text that has nothing in common as replaced', () => {
  const lines = textOf(fieldLines({ path: 'f', before: numbered(50_000, 'a'), after: numbered(50_000, 'b') }));
  expect(lines.slice(50_000, 50_002)).toEqual(['    - a50000', '    + b1']);
  expect(lines).toHaveLength(100_001);
});

it('summarises a long plan, and lists all of it when asked', () => {
  const changes = Array.from({ length: 20_000 }, (_, at): PlannedChange => {
    const ref = { group: '', kind: at % 2 ? 'Service' : 'ConfigMap', namespace: 'n', name: `o${at}` };
    return at > 0
      ? { action: 'delete', ...ref }
      : { action: 'update', ...ref, fields: [{ path: 'f', after: numbered(40, 'a') }] };
  });
  const report = { app: 'shop', namespace: 'n', context: 'prod', changes, unchanged: 3 };
  const brief = textOf(planLines(report, BRIEF));
  expect(brief).toContain('    … 11 more lines with --verbose');
  expect(brief.slice(-3)).toEqual([
    '- delete   19,974 more, which --verbose lists: 9,987 ConfigMap, 9,987 Service',
    '',
    'Plan: 1 to update, 19,999 to delete, 3 unchanged.',
  ]);
  expect(textOf(planLines(report, WHOLE)).filter((line) => line.startsWith('- delete'))).toHaveLength(19_999);
});
