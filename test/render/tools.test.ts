// These look at how a tool is started, so a script that records its arguments and environment stands in for Helm.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { TOOLS_AT_ONCE } from '../../src/render/run-tool.ts';
import { scratchFolder, writeScript } from '../programs/scratch.ts';
import { chart, problemOf, workspace } from './workspace.ts';

async function withHelm(script: (records: string) => string) {
  const [bin, records] = [await scratchFolder(), await scratchFolder()];
  await writeScript(bin, 'helm', script(records));
  vi.stubEnv('PATH', [bin, process.env.PATH].join(delimiter));
  return { records, app: await workspace({ 'app/Chart.yaml': chart('web') }) };
}

afterEach(() => vi.unstubAllEnvs());

it("gives an untrusted render none of the controller's environment", async () => {
  const { app, records } = await withHelm((folder) => `env > ${folder}/env`);
  for (const name of ['AWS_SECRET_ACCESS_KEY', 'HELM_KUBETOKEN', 'KUBECONFIG', 'HOME']) vi.stubEnv(name, 'hunter2');
  await app.untrusted();
  expect(await readFile(join(records, 'env'), 'utf8')).not.toContain('hunter2');
  expect(await readFile(join(records, 'env'), 'utf8')).toContain(`KUBECONFIG=${devNull}`);
  await app.trusted();
  expect(await readFile(join(records, 'env'), 'utf8')).toContain('AWS_SECRET_ACCESS_KEY=hunter2');
});

it('keeps values out of the command line', async () => {
  const { app, records } = await withHelm((folder) => `echo "$@" > ${folder}/args`);
  const parameters = [
    { name: 'text', value: 'hunter2' },
    { name: 'list', value: '{hunter2,1}' },
    { name: 'pin', value: '271828', forceString: true },
  ];
  await app.untrusted({ helm: { valuesObject: { key: 'hunter2' }, parameters } });
  const args = await readFile(join(records, 'args'), 'utf8');
  expect(args).toContain('--set-file=pin=');
  expect(args).not.toMatch(/hunter2|271828/);
});

it('takes nothing from a tool that prints objects and then fails or is killed', async () => {
  for (const end of ['exit 1', 'kill -9 $$']) {
    const { app } = await withHelm(() => `echo '{apiVersion: v1, kind: Pod, metadata: {name: a}}'; ${end}`);
    expect((await problemOf(app.untrusted())).reason).toBe('HelmFailed');
  }
});

it('runs only so many tools at once, and lets a waiting render be aborted', async () => {
  const { app, records } = await withHelm(
    (folder) => `touch ${folder}/$$; until [ -e ${folder}/go ]; do sleep 0.1; done`,
  );
  const running = Array.from({ length: TOOLS_AT_ONCE + 2 }, () => app.trusted());
  try {
    await expect.poll(() => readdir(records)).toHaveLength(TOOLS_AT_ONCE);
    await expect(app.trusted({ signal: AbortSignal.timeout(300) })).rejects.toThrow(/timeout/);
    expect(await readdir(records)).toHaveLength(TOOLS_AT_ONCE);
  } finally {
    await writeFile(join(records, 'go'), '');
    await Promise.all(running);
  }
  expect(await readdir(records)).toHaveLength(TOOLS_AT_ONCE + 2 + ['go'].length);
});
