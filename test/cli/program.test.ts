import { existsSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { errorLines } from '../../src/cli/report/problem-text.ts';
import { Problems } from '../../src/model/problem.ts';
import { DAVIT, davit, startProgram } from '../support/davit.ts';
import { expectProblem } from './files.ts';

it.each(['', 'render', 'diff', 'apply', 'destroy', 'crds'])('has examples in "davit %s --help"', async (command) => {
  expect(await davit([command, '--help'].filter(Boolean))).toEqual({
    exitCode: 0,
    stdout: expect.stringMatching(new RegExp(`Examples:\n  davit ${command}`)),
    stderr: '',
  });
});

it('prints its help as an error when given no command', async () => {
  expect(await davit([])).toEqual({ exitCode: 2, stdout: '', stderr: expect.stringContaining('Commands:') });
});

it.each([
  [['aply'], "Unknown command 'aply'", 'Did you mean apply?'],
  [['apply', '-f', 'shop'], "Missing required argument 'path'", 'davit apply [options] <path>'],
  [['apply', ''], 'It is empty', '--help'],
  [['apply', '.', '--name', ''], 'It is empty', '--help'],
  [['apply', '.', '--timeout', 'soon'], 'such as 90s', '--help'],
  [['diff', '.', '--mass-delete-share', '50'], 'from 0 to 1', '--help'],
  [['diff', '.', '--sync-option', 'Prune=flase'], 'Prune=flase', 'spelling'],
  [['crds', '-o', 'xml'], 'json or yaml', '--help'],
  [['destroy'], '--name', 'davit destroy --name <app>'],
  [['sandbox', 'up', '--big'], "Unknown option '--big'", 'davit sandbox up --help'],
])('refuses %j', async (args, cause, fix) => {
  const ended = await davit(args);
  expectProblem(ended, cause, fix);
  expect(ended.stdout).toBe('');
});

it('colours a pipe only when forced, and never under NO_COLOR', async () => {
  const isColoured = async (env: NodeJS.ProcessEnv) => (await davit(['aply'], { env })).stderr.includes('\x1b[31m');
  expect(await isColoured({ CI: 'true' })).toBe(false);
  expect(await isColoured({ FORCE_COLOR: '1' })).toBe(true);
  expect(await isColoured({ FORCE_COLOR: '1', NO_COLOR: '1' })).toBe(false);
});

it.runIf(existsSync('/dev/full'))('fails when its output cannot be written (needs /dev/full)', async () => {
  const { ended } = startProgram(['sh', '-c', '"$@" >/dev/full', 'sh', ...DAVIT, 'crds']);
  expectProblem(await ended, 'ENOSPC', 'Free some space');
});

describe('an error', () => {
  const textOf = (error: unknown) =>
    errorLines(error).map((line) => line.map((span) => (typeof span === 'string' ? span : span.text)).join(''));

  it('that is no Problem is called a bug, with its stack only under DAVIT_DEBUG', () => {
    const error = new TypeError('x is not a function');
    vi.stubEnv('DAVIT_DEBUG', '');
    expect(textOf(error)).toEqual([
      'Error: This is a bug in Davit: x is not a function',
      '  Fix: Run it again with DAVIT_DEBUG=1, and report what that prints.',
    ]);
    vi.stubEnv('DAVIT_DEBUG', '1');
    expect(textOf(error).join('\n')).toMatch(/at .*program\.test\.ts/);
    vi.unstubAllEnvs();
  });

  it('of many causes gives each fix once, and counts those past the first twenty', () => {
    const causes = Array.from({ length: 23 }, (_, index) => ({ reason: 'Bad', message: `${index}`, fix: 'Mend it.' }));
    expect(textOf(new Problems(causes)).slice(19)).toEqual(['Error: 19', '  Fix: Mend it.', 'And 3 more errors.']);
  });
});
