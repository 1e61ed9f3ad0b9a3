import { stripVTControlCharacters } from 'node:util';
import { describe, expect, it } from 'vitest';
import { findOnPath } from '../../src/programs/find.ts';
import { DAVIT, startProgram } from '../support/davit.ts';
import { configMap, configMaps, deployment } from './files.ts';
import { appliedWorkspace, workspace } from './workspace.ts';

const hasScript = process.platform === 'linux' && (await findOnPath('script')) !== undefined;

/** Runs Davit on a pseudo-terminal. */
function onTerminal({ namespace, options }: Awaited<ReturnType<typeof workspace>>, words: string) {
  const command = `stty cols 160 rows 40; exec "$NODE" "$DAVIT" ${words} -n ${namespace}`;
  const env = { ...options.env, NODE: DAVIT[0], DAVIT: DAVIT[1], SHELL: '/bin/sh', TERM: 'xterm' };
  const { child, printed, ended } = startProgram(['script', '-qec', command, '/dev/null'], { ...options, env });
  const expectShown = (text: string | RegExp) =>
    expect.poll(() => stripVTControlCharacters(printed.stdout)).toMatch(text);
  const answer = async (question: string, keys: string) => {
    await expectShown(question);
    child.stdin.write(keys);
  };
  return { expectShown, answer, ended };
}

describe.runIf(hasScript)("on a terminal (needs util-linux's script)", () => {
  it.each([
    ['Enter', '\n', 'Nothing was changed'],
    ['Ctrl-D', '\x04', 'Nothing was changed'],
    ['Ctrl-C', '\x03', 'Interrupted'],
  ])('%s at the question changes nothing', async (_, keys, said) => {
    const app = await workspace([configMap('a')]);
    const terminal = onTerminal(app, 'apply shop >/dev/null');
    await terminal.expectShown('Plan: 1 to create');
    await terminal.answer('Apply shop on davit-sandbox? [y/N]', keys);
    expect(await terminal.ended).toMatchObject({ exitCode: 2, stdout: expect.stringContaining(said) });
    expect(await app.configMaps()).toEqual([]);
  });

  it('applies after a yes, in colour, and shows what it waits for', async () => {
    const app = await workspace([deployment('web', {}, { 'sandbox.davit.dev/outcome': 'crash' })]);
    const terminal = onTerminal(app, 'apply shop');
    await terminal.answer('[y/N]', 'y\n');
    await terminal.expectShown(/Waiting for 1 object[^]*0 of 1 ready: web-/);
    await app.kubectl('annotate', 'pods', '--all', 'sandbox.davit.dev/outcome-');
    await terminal.expectShown('shop is applied and healthy: 1 created.');
    expect(await terminal.ended).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('\x1b[32m+ create') });
  });

  it.each([
    ['yes', 2, ['c0', 'c1', 'davit-shop', 'new']],
    ['shop', 0, ['davit-shop', 'new']],
  ])("takes only the app's name as approval of a mass deletion: %s", async (typed, exitCode, left) => {
    const app = await appliedWorkspace(configMaps(2));
    await app.want([configMap('new')]);
    const terminal = onTerminal(app, 'apply shop --mass-delete-objects 2');
    await terminal.answer('[y/N]', 'yes\n');
    await terminal.answer("To delete 2 objects, type the app's name", `${typed}\n`);
    expect(await terminal.ended).toMatchObject({ exitCode });
    expect(await app.configMaps()).toEqual(left);
  });

  it('keeps the inventory when the app grows while destroy waits for its answer', async () => {
    const app = await appliedWorkspace([configMap('a')]);
    const terminal = onTerminal(app, 'destroy --name shop');
    await terminal.expectShown('[y/N]');
    await app.want([configMap('a'), configMap('late')]);
    await app.run('apply', 'shop', '--yes');
    await terminal.answer('Destroy shop on davit-sandbox?', 'y\n');
    expect(await terminal.ended).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining('Another run changed the inventory'),
    });
    expect(await app.configMaps()).toEqual(['a', 'davit-shop', 'late']);
  });
});
