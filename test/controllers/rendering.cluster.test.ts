import { describe, expect, it } from 'vitest';
import { freshNamespace, kubeconfig } from '../support/cluster.ts';
import { createApp, serve } from '../support/controller.ts';
import { davit } from '../support/davit.ts';
import { workspace, writeFiles } from '../render/workspace.ts';
import { CHART, jsonPath } from './fixtures.ts';

const RANDOM_SECRET = `apiVersion: v1
kind: Secret
metadata: {name: db}
stringData:
  password: {{ randAlphaNum 24 | quote }}
  settings: |
    tier = {{ .Values.tier }}
    cookie = {{ randBytes 32 }}
`;
const RANDOM_CHART = { ...CHART, 'chart/templates/db.yaml': RANDOM_SECRET };

async function secretOf(app: { namespace: string }): Promise<Record<string, string>> {
  const data: Record<string, string> = JSON.parse(await jsonPath(app, 'secret/db', '.data'));
  return Object.fromEntries(Object.entries(data).map(([key, text]) => [key, Buffer.from(text, 'base64').toString()]));
}

describe('a chart that makes random values', () => {
  it('keeps them through a restart of the controller, and through a change beside them', async () => {
    const first = await serve();
    const app = await createApp(first, { files: RANDOM_CHART, source: { path: 'chart' } });
    await app.expectLive();
    const before = await secretOf(app);
    await first.stop();

    await app.repository.commit({ 'README.md': 'Unrelated.' });
    const second = await serve({ namespace: first.namespace });
    expect((await app.expectLive()).history).toHaveLength(1);
    expect(await secretOf(app)).toEqual(before);

    await app.repository.commit({ 'chart/values.yaml': 'tier: gold\n' });
    await app.expectLive();
    expect(await secretOf(app)).toEqual({ ...before, settings: before.settings!.replace('= tin', '= gold') });
    await second.stop();
  });

  it('keeps them through a second davit apply, which finds no difference', async () => {
    const [{ root }, namespace] = await Promise.all([workspace(RANDOM_CHART), freshNamespace()]);
    const run = (...args: string[]) =>
      davit([...args, 'chart', '--name=shop', '-n', namespace, '--kubeconfig', kubeconfig], { cwd: root });
    expect(await run('apply', '--yes')).toMatchObject({ exitCode: 0 });
    const before = await secretOf({ namespace });
    expect(await run('diff')).toMatchObject({ exitCode: 0 });

    await writeFiles(root, { 'chart/values.yaml': 'tier: gold\n' });
    expect(await run('apply', '--yes')).toMatchObject({ exitCode: 0 });
    expect(await secretOf({ namespace })).toEqual({ ...before, settings: before.settings!.replace('= tin', '= gold') });
  });
});
