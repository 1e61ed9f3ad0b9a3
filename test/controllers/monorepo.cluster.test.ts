import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { chart, configMap } from '../render/workspace.ts';
import { createApp, eventually, serve, type Serving } from '../support/controller.ts';
import { serveRepository } from '../support/git-server.ts';
import { type FileChanges, makeRepository } from '../support/git.ts';
import { jsonPath } from './fixtures.ts';

const tier = (value: string) => configMap('settings', `{tier: "${value}"}`);
const tierOf = (app: { namespace: string }) => jsonPath(app, 'cm/settings', '.data.tier');
const USES_COMMON = 'dependencies: [{name: common, version: 1.0.0, repository: "file://../common"}]';

const repository = await makeRepository({
  'base/kustomization.yaml': 'resources: [settings.yaml]',
  'base/settings.yaml': tier('tin'),
  'overlays/a/kustomization.yaml': 'resources: [../../base]',
  'overlays/b/kustomization.yaml': 'resources: [../../base]',
  'charts/common/Chart.yaml': chart('common'),
  'charts/common/templates/settings.yaml': tier('tin'),
  'charts/a/Chart.yaml': chart('a', USES_COMMON),
  'charts/b/Chart.yaml': chart('b', USES_COMMON),
  'plain/settings.yaml': tier('tin'),
});
let controller: Serving;
beforeAll(async () => void (controller = await serve()));
afterAll(() => repository.remove());

async function renders(): Promise<number[]> {
  const metrics = await (await fetch(`${controller.url}/metrics`)).text();
  const countOf = (tool: string) =>
    Number(new RegExp(`^davit_renders_total{tool="${tool}"} (\\d+)`, 'm').exec(metrics)?.[1] ?? 0);
  return ['Kustomize', 'Helm', 'Directory'].map(countOf);
}

it('renders only the apps whose inputs a commit changed', async () => {
  const paths = ['overlays/a', 'overlays/b', 'charts/a', 'charts/b', 'plain'];
  // Otherwise each CRD that another test adds to the cluster would render the charts again.
  const helm = { kubeVersion: '1.34.0', apiVersions: ['v1'] };
  const sources = paths.map((path) => (path.startsWith('charts/') ? { path, helm } : { path }));
  const apps = await Promise.all(sources.map((source) => createApp(controller, { repository, source })));
  const allLive = () => Promise.all(apps.map((app) => app.expectLive()));
  /** How many times Kustomize, Helm and the plain reader ran. */
  const rendersFor = async (changes: FileChanges) => {
    const before = await renders();
    await repository.commit(changes);
    await allLive();
    return (await renders()).map((count, index) => count - before[index]!);
  };
  await allLive();

  expect(await rendersFor({ 'README.md': 'Unrelated.', 'overlays/c/kustomization.yaml': 'resources: []' })).toEqual([
    0, 0, 0,
  ]);
  expect(await rendersFor({ 'base/settings.yaml': tier('gold') })).toEqual([2, 0, 0]);
  expect(await rendersFor({ 'charts/common/templates/settings.yaml': tier('silver') })).toEqual([0, 2, 0]);
  expect(await rendersFor({ 'overlays/a/kustomization.yaml': 'resources: [../../base]\nnameSuffix: ""' })).toEqual([
    1, 0, 0,
  ]);
  expect(await Promise.all(apps.map(tierOf))).toEqual(['gold', 'gold', 'silver', 'silver', 'tin']);
});

describe.concurrent('inputs that are not files of the app', () => {
  it('renders at each commit an app that uses the revision', async () => {
    const app = await createApp(controller, {
      files: { 'app/Chart.yaml': chart('web'), 'app/templates/settings.yaml': tier('{{ .Values.tier }}') },
      source: { path: 'app', helm: { parameters: [{ name: 'tier', value: 'at-$ARGOCD_APP_REVISION_SHORT' }] } },
    });
    await app.expectLive();
    const commit = await app.repository.commit({ 'README.md': 'Unrelated.' });
    await app.expectLive();
    expect(await tierOf(app)).toBe(`at-${commit.slice(0, 7)}`);
  });

  it('follows a remote base as its branch moves', async ({ onTestFinished }) => {
    const remote = await makeRepository({
      'prod/kustomization.yaml': 'resources: [../base]',
      'base/kustomization.yaml': 'resources: [settings.yaml]',
      'base/settings.yaml': tier('tin'),
    });
    const server = await serveRepository(remote);
    onTestFinished(() => server.close().then(() => remote.remove()));
    const app = await createApp(controller, {
      files: { 'kustomization.yaml': `resources: ["${server.url}//prod?ref=main"]` },
    });
    await app.expectLive();
    await remote.commit({ 'base/settings.yaml': tier('gold') });
    await eventually(async () => expect(await tierOf(app)).toBe('gold'));
    await remote.commit({ 'base/kustomization.yaml': 'resources: [../../settings.yaml]' });
    await app.expectCondition('ComparisonError', /shop\.git\/base, leads outside the repository/);
  });

  it('tells the cause and the fix of a path that is missing or leaves the checkout, and keeps what is live', async () => {
    const app = await createApp(controller, {
      files: { 'app/Chart.yaml': chart('web'), 'app/templates/settings.yaml': tier('tin') },
      source: { path: 'app' },
    });
    await app.expectLive();
    await app.repository.commit({ 'app/values.yaml': { linkTo: '../../values.yaml' } });
    await app.expectCondition('ComparisonError', /app\/values\.yaml leads outside the repository\. Keep all/);
    await app.patch({ spec: { source: { helm: { valueFiles: ['../../prod.yaml'] } } } });
    await app.expectCondition('ComparisonError', /prod\.yaml, from app, leads outside the repository\. Keep all/);
    await app.patch({ spec: { source: { path: 'apps' } } });
    await app.expectCondition('ComparisonError', /apps does not exist\. Correct the path/);
    expect(await tierOf(app)).toBe('tin');
  });
});
