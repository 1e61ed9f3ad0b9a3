import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { KubeClient } from '../../src/kube/client.ts';
import { loadConnection } from '../../src/kube/kubeconfig.ts';
import { CONFIG_MAPS, NAMESPACES } from '../../src/kube/resource.ts';
import { type Sandbox, startSandbox } from '../../src/sandbox/sandbox.ts';
import { auditFromNow } from '../support/audit.ts';
import { actionsOf, newApp, TestApp, until } from './app.ts';
import { configMap, customKind, inWave, namespace, object, secret, unique } from './objects.ts';

const settings = configMap('settings');
const login = secret('login', { password: 'correct horse' });
const ALL = ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'];

describe.concurrent('an input that cannot be read', () => {
  it('changes nothing when a list is refused', async () => {
    const app = await newApp({ restricted: true });
    await app.grant({ configmaps: ALL, secrets: ALL });
    await app.sync([settings, login, configMap('old')]);
    await app.grant({ configmaps: ALL, secrets: ALL.filter((verb) => verb !== 'list') });
    const audit = await app.audit();
    await expect(app.sync([configMap('new')])).rejects.toMatchObject({ reason: 'Forbidden' });
    expect(await audit.writes()).toEqual([]);
  });

  it('changes nothing when the right to prune is missing', async () => {
    const app = await newApp({ restricted: true });
    await app.grant({ configmaps: ALL, secrets: ALL.filter((verb) => verb !== 'delete') });
    await app.sync([settings, login]);
    const audit = await app.audit();
    const { failure } = await app.attempt([configMap('new')]);
    expect(failure?.message).toContain(`cannot delete resource "secrets" in the namespace "${app.namespace}"`);
    expect(await audit.writes()).toEqual([]);
  });

  it('reports all faults of a render together, before asking anything of the app', async () => {
    const app = await newApp();
    const audit = await app.audit();
    const faulty = [
      object('apps/v1beta1', 'Deployment', 'web'),
      secret('pin', { pin: 1234 }),
      settings,
      inWave(1, settings),
    ];
    await expect(app.sync(faulty)).rejects.toMatchObject({
      all: [
        { reason: 'UnknownKind', fix: expect.stringContaining('Deployment in apps/v1') },
        { reason: 'InvalidManifest', message: 'app.yaml:2: Secret pin: stringData.pin is not a string.' },
        { reason: 'DuplicateObject', message: expect.stringContaining('also defined at app.yaml:3') },
      ],
    });
    expect([...(await audit.writes()), ...(await audit.dryRuns())]).toEqual([]);
  });
});

// A broken group stops every Namespace from being deleted, so this has an API server of its own.
describe.concurrent('a broken API group', () => {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await startSandbox({ apiServerOnly: true, auditLog: true });
  });
  afterAll(() => sandbox.stop());

  it('changes nothing in an app that has its kinds, and keeps any Namespace', async () => {
    const connection = await loadConnection({ kubeconfig: sandbox.kubeconfig });
    const client = new KubeClient(connection, { timing: { backoffMs: 10 } });
    const appNamed = (name: string, through = client) => new TestApp(name, 'default', 'admin', through);
    const widget = customKind('Widget', 'shop.example.com');
    const team = namespace(unique('team'));
    await appNamed('crds').sync([widget.crd()]);
    await appNamed('shop').sync([settings, widget.object('one')]);
    await appNamed('teams').sync([configMap('teams'), team]);

    const service = { namespace: 'default', name: 'missing' };
    const spec = { group: 'shop.example.com', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1, service };
    const apiService = object('apiregistration.k8s.io/v1', 'APIService', 'v1.shop.example.com');
    const apiServices = (await client.discovery.current()).find({
      group: 'apiregistration.k8s.io',
      kind: 'APIService',
    })!;
    const labels = { 'kube-aggregator.kubernetes.io/automanaged': null };
    await until(() => client.get(apiServices, apiService.metadata));
    await client.patch(apiServices, apiService.metadata, { type: 'merge', body: { metadata: { labels }, spec } });
    await until(async () => (await client.discovery.refresh()).broken.has('shop.example.com'));

    const audit = await auditFromNow('admin', sandbox.auditLog);
    const newcomer = new KubeClient(connection, { timing: { backoffMs: 10 } });
    await expect(appNamed('shop').sync([configMap('new')])).rejects.toMatchObject({ reason: 'ServiceUnavailable' });
    await expect(appNamed('shop', newcomer).sync([configMap('new')])).rejects.toMatchObject({
      reason: 'ApiUnavailable',
    });
    expect(await audit.writes()).toEqual([]);
    expect(await client.get(CONFIG_MAPS, { namespace: 'default', name: 'settings' })).toBeDefined();

    const { plan } = await appNamed('teams').sync([configMap('teams')]);
    expect(actionsOf(plan)[`Namespace/${team.metadata.name}`]).toBe('ContentsUnknown');
    expect((await client.get(NAMESPACES, team.metadata))?.metadata.deletionTimestamp).toBeUndefined();
  });
});
