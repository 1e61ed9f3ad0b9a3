import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from 'vitest';
import { auditFromNow } from '../support/audit.ts';
import { kubectl, kubectlWithInput } from '../support/cluster.ts';
import { createApp, eventually, IN_CLUSTER, serve, type Serving, yaml } from '../support/controller.ts';
import { configMap, deployment, secret, service } from '../sync/objects.ts';
import { CHART, jsonPath, names } from './fixtures.ts';

let controller: Serving;
beforeAll(async () => void (controller = await serve()));

describe.concurrent('automated sync', () => {
  it("brings a commit to the cluster, and reports it in Argo CD's shape", async () => {
    const web = deployment('web', { spec: { replicas: 1 } });
    const app = await createApp(controller, {
      files: { 'app.yaml': yaml(configMap('settings'), service('web'), web) },
    });
    const status = await app.expectLive();
    const revision = status.sync.revision;
    const source = { repoURL: app.repository.url, path: '.' };
    const { namespace } = app;
    expect(status).toMatchObject({
      sourceType: 'Directory',
      sync: { comparedTo: { source, destination: { server: IN_CLUSTER, namespace } } },
      summary: { images: ['shop:1'] },
      history: [{ id: 0, revision, source, initiatedBy: { automated: true } }],
      operationState: { phase: 'Succeeded', syncResult: { revision, source } },
      resources: [
        { version: 'v1', kind: 'ConfigMap', namespace, name: 'settings', status: 'Synced' },
        { kind: 'Service', name: 'web', health: { status: 'Healthy' } },
        { group: 'apps', kind: 'Deployment', name: 'web', health: { status: 'Healthy' } },
      ],
    });
    expect(status.conditions).toBeUndefined();
    expect(await jsonPath(app, 'deploy/web', '.metadata.annotations.argocd\\.argoproj\\.io/tracking-id')).toBe(
      `${app.name}:apps/Deployment:${namespace}/web`,
    );

    await app.repository.commit({ 'app.yaml': yaml(configMap('settings', { key: 'next' }), web) });
    expect((await app.expectLive()).history).toHaveLength(2);
    expect(await jsonPath(app, 'cm/settings', '.data.key')).toBe('next');
    expect(await names(app, 'services')).toEqual([]);
  });

  it('renders Helm and Kustomize sources, with their options', async () => {
    const kustomization = 'resources: [settings.yaml]\n';
    const files = {
      ...CHART,
      'base/kustomization.yaml': kustomization,
      'base/settings.yaml': yaml(configMap('settings')),
    };
    const helm = await createApp(controller, {
      files,
      source: { path: 'chart', helm: { valuesObject: { tier: 'gold' } } },
    });
    const kustomize = await createApp(controller, { files, source: { path: 'base', kustomize: { namePrefix: 'x-' } } });
    expect(await helm.expectLive()).toMatchObject({ sourceType: 'Helm' });
    expect(await kustomize.expectLive()).toMatchObject({ sourceType: 'Kustomize' });
    expect(await jsonPath(helm, `cm/${helm.name}`, '.data.tier')).toBe('gold');
    expect(await names(kustomize, 'configmaps')).toEqual(['x-settings']);
  });

  it('undoes an edit, an added field and a deletion, and adds nothing to the history', async () => {
    const app = await createApp(controller, { files: { 'app.yaml': yaml(configMap('settings'), service('web')) } });
    await app.expectLive();
    await kubectl('-n', app.namespace, 'patch', 'cm/settings', '-p', '{"data":{"key":"edited","extra":"1"}}');
    await eventually(async () => expect(await jsonPath(app, 'cm/settings', '.data')).toBe('{"key":"value"}'));
    await kubectl('-n', app.namespace, 'delete', 'service/web');
    await eventually(async () => expect(await names(app, 'services')).toEqual(['web']));
    await kubectl('-n', app.namespace, 'label', 'cm/settings', 'davit.dev/member-');
    await eventually(async () => expect(await jsonPath(app, 'cm/settings', '.metadata.labels')).toContain('member'));
    expect((await app.expectLive()).history).toHaveLength(1);
  });

  it('without self-heal, leaves drift alone even through a commit that does not touch the app', async () => {
    const files = { 'app/app.yaml': yaml(configMap('settings')) };
    const app = await createApp(controller, {
      files,
      source: { path: 'app' },
      spec: { syncPolicy: { automated: {} } },
    });
    await app.expectLive();
    await kubectl('-n', app.namespace, 'patch', 'cm/settings', '-p', '{"data":{"key":"edited"}}');
    const revision = await app.repository.commit({ 'README.md': 'Unrelated.' });
    const { health } = await app.expectStatus({ sync: { status: 'OutOfSync', revision } });
    expect(health.message).toMatch(/not live: the cluster differs in ConfigMap .*settings.*selfHeal/);
    expect(await jsonPath(app, 'cm/settings', '.data.key')).toBe('edited');

    await app.repository.commit({ 'app/app.yaml': yaml(configMap('settings', { key: 'next' })) });
    await app.expectLive();
  });

  it('without prune, keeps what Git dropped and says so, until prune is turned on', async () => {
    const files = { 'a.yaml': yaml(configMap('a')), 'b.yaml': yaml(service('b')) };
    const app = await createApp(controller, { files, spec: { syncPolicy: { automated: {} } } });
    await app.expectLive();
    await app.repository.commit({ 'b.yaml': null });
    const { health } = await app.expectStatus({
      resources: [{ name: 'a' }, { name: 'b', status: 'OutOfSync', requiresPruning: true }],
    });
    expect(health.message).toMatch(/still has Service .*b.*prune/);
    await app.patch({ spec: { syncPolicy: { automated: { prune: true } } } });
    await app.expectLive();
    expect(await names(app, 'services')).toEqual([]);
  });

  it('writes nothing for an app that is not automated', async () => {
    const app = await createApp(controller, {
      files: { 'app.yaml': yaml(configMap('settings')) },
      spec: { syncPolicy: {} },
    });
    await app.expectStatus({ sync: { status: 'OutOfSync' }, health: { status: 'Missing' } });
    expect(await names(app, 'configmaps')).toEqual([]);
  });

  it('names the pod that keeps a rollout from being healthy', async () => {
    const annotations = { 'sandbox.davit.dev/outcome': 'image-pull-error' };
    const app = await createApp(controller, {
      files: { 'app.yaml': yaml(deployment('web', { annotations, spec: { replicas: 1 } })) },
    });
    const message = expect.stringMatching(/is applied, but Deployment .* 0 of 1 ready: web-\S+ cannot pull its image/);
    await app.expectStatus({ sync: { status: 'Synced' }, health: { status: 'Progressing', message } });
  });

  it('still prunes what it made after the Application is replaced, losing its record and status', async () => {
    const app = await createApp(controller, {
      files: { 'a.yaml': yaml(configMap('a')), 'b.yaml': yaml(service('b')) },
    });
    await app.expectLive();
    const { apiVersion, kind, spec } = await app.read();
    await kubectlWithInput(
      { apiVersion, kind, metadata: { name: app.name, namespace: controller.namespace }, spec },
      'replace',
      '-f',
      '-',
    );
    await eventually(async () =>
      expect((await app.read()).metadata.annotations['davit.dev/inventory']).toContain('Service'),
    );
    await app.repository.commit({ 'b.yaml': null });
    await app.expectLive();
    expect(await names(app, 'services')).toEqual([]);
  });

  it("keeps a Secret's values out of the status and the log", async () => {
    const password = 'correct-horse-battery';
    const app = await createApp(controller, { files: { 'app.yaml': yaml(secret('db', { password })) } });
    await app.expectLive();
    await app.repository.commit({ 'app.yaml': yaml(secret('db', { password }), service('web', { type: password })) });
    await app.expectCondition('SyncError', /spec\.type.*\(hidden\)/);
    for (const text of [JSON.stringify(await app.read()), controller.log()]) {
      expect(text).not.toContain(password);
      expect(text).not.toContain(btoa(password));
    }
  });
});

it('makes no request while idle, but for its Lease, and no write after a restart', async () => {
  const first = await serve();
  // The server stores this quantity as 500m, so only a dry run can tell that nothing differs.
  const web = deployment('web', { container: { resources: { requests: { cpu: 0.5 } } } });
  const app = await createApp(first, { files: { 'app.yaml': yaml(configMap('settings'), web) } });
  await app.expectLive();
  // Other tests add CRDs, and each makes the controller read discovery again.
  const objectRequests = async (audit: Awaited<ReturnType<typeof auditFromNow>>) =>
    (await audit.requests()).filter(
      ({ resource, verb }) => resource !== '' && resource !== 'leases' && verb !== 'watch',
    );
  await sleep(1000);
  const idle = await auditFromNow(first.user);
  await eventually(async () => expect((await idle.writes()).length).toBeGreaterThanOrEqual(2));
  expect(await objectRequests(idle)).toEqual([]);
  await first.stop();

  const restart = await auditFromNow(first.user);
  const second = await serve({ namespace: first.namespace });
  await eventually(async () => expect(await restart.dryRuns()).toEqual(['patch deployments/web']));
  await second.stop();
  expect((await restart.writes()).filter((write) => !write.includes('leases'))).toEqual([]);
});
