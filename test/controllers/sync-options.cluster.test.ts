import { beforeAll, describe, expect, it } from 'vitest';
import { CONFIG_MAPS, CRDS, NAMESPACES } from '../../src/kube/resource.ts';
import { admin, freshNamespace, kubectl } from '../support/cluster.ts';
import { AUTOMATED, createApp, eventually, FINALIZER, serve, type Serving, yaml } from '../support/controller.ts';
import {
  annotated,
  asHook,
  configMap,
  customKind,
  inWave,
  job,
  namespace,
  object,
  secret,
  serviceAccount,
  unique,
  withMetadata,
} from '../sync/objects.ts';
import { jsonPath, names, now } from './fixtures.ts';

const configure = async (data: object): Promise<Serving> => {
  const home = await freshNamespace('gitops');
  await admin.create(CONFIG_MAPS, withMetadata(configMap('argocd-cm', data), { namespace: home }));
  return serve({ namespace: home });
};

let controller: Serving;
beforeAll(
  async () => void (controller = await configure({ 'resource.sensitive.mask.annotations': 'a, example.com/token' })),
);

type App = Awaited<ReturnType<typeof createApp>>;
const settings = (key: string) => configMap('settings', { key });
const files = (...objects: object[]) => ({ 'all.yaml': yaml(...objects) });
const keyIn = (app: App) => jsonPath(app, 'cm/settings', '.data.key');
const rowsWith = (...rows: object[]) => expect.arrayContaining(rows.map((row) => expect.objectContaining(row)));

describe.concurrent('managedNamespaceMetadata', () => {
  const policy = (managedNamespaceMetadata: object) => ({
    syncPolicy: { automated: { prune: true }, syncOptions: ['CreateNamespace=true'], managedNamespaceMetadata },
  });
  const metadataOf = async (name: string) => (await admin.get(NAMESPACES, { name }))?.metadata;
  const managing = (name: string, metadata: object, more: object = {}) =>
    createApp(controller, {
      namespace: name,
      files: files(settings('one')),
      spec: policy(metadata),
      metadata: { finalizers: [FINALIZER] },
      ...more,
    });

  it('makes the namespace with it, follows the spec, and does not own the namespace', async () => {
    const app = await managing(unique('managed'), { labels: { team: 'a', tier: 'gold' }, annotations: { note: 'hi' } });
    await app.expectLive();
    expect(await metadataOf(app.namespace)).toMatchObject({
      labels: { team: 'a', tier: 'gold' },
      annotations: { note: 'hi' },
    });

    await kubectl('label', 'namespace', app.namespace, 'foreign=yes');
    await app.patch({ spec: policy({ labels: { team: 'b', tier: null }, annotations: null }) });
    await app.expectStatus({
      operationState: { syncResult: { managedNamespaceMetadata: { labels: { team: 'b' } } }, phase: 'Succeeded' },
    });
    await app.remove();
    await eventually(async () => expect(await app.read()).toBeUndefined());
    const { labels, annotations, deletionTimestamp } = (await metadataOf(app.namespace))!;
    expect(labels).toEqual({ team: 'b', foreign: 'yes', 'kubernetes.io/metadata.name': app.namespace });
    expect([annotations, deletionTimestamp]).toEqual([undefined, undefined]);
  });

  it('removes a key that Argo CD had set from it', async () => {
    const name = unique('managed');
    const before = withMetadata(namespace(name), { labels: { team: 'a', old: '1' } });
    await admin.apply(NAMESPACES, before, { fieldManager: 'argocd-controller' });
    await (await managing(name, { labels: { team: 'a' } })).expectLive();
    expect((await metadataOf(name))?.labels).toEqual({ team: 'a', 'kubernetes.io/metadata.name': name });
  });

  it('gives way to a Namespace in the source, which is not pruned once it leaves', async () => {
    const name = unique('managed');
    const own = withMetadata(namespace(name), { labels: { team: 'git' } });
    const app = await managing(name, { labels: { team: 'spec' } }, { files: files(own, settings('one')) });
    await app.expectLive();
    expect((await metadataOf(name))?.labels?.team).toBe('git');
    await app.repository.commit(files(settings('two')));
    await app.expectLive();
    expect((await metadataOf(name))?.labels?.team).toBe('spec');
  });

  it("deletes the namespace with the app if it has the app's tracking id", async () => {
    const name = unique('managed');
    const app = await managing(name, {
      annotations: { 'argocd.argoproj.io/tracking-id': `${name}:/Namespace:/${name}` },
    });
    await app.expectLive();
    await app.remove();
    await eventually(async () =>
      expect(await metadataOf(name)).toSatisfy((meta: any) => !meta || !!meta.deletionTimestamp),
    );
  });

  it("keeps to the project's rules, and warns when CreateNamespace is not set", async () => {
    const project = unique('strict');
    const spec = { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] };
    const appProject = withMetadata(object('argoproj.io/v1alpha1', 'AppProject', project, { spec }), {
      namespace: controller.namespace,
    });
    await admin.create(
      (await admin.discovery.refresh()).find({ group: 'argoproj.io', kind: 'AppProject' })!,
      appProject,
    );
    const app = await createApp(controller, {
      files: files(settings('one')),
      spec: { project, ...policy({ labels: { team: 'a' } }) },
    });
    await app.expectCondition(
      'InvalidSpecError',
      /managedNamespaceMetadata cannot be set.*does not permit the kind Namespace/,
    );
    await app.patch({ spec: { syncPolicy: { syncOptions: null } } });
    await app.expectCondition('UnsupportedWarning', /no effect without the sync option CreateNamespace=true/);
    expect((await metadataOf(app.namespace))?.labels).not.toHaveProperty('team');
  });
});

describe.concurrent('the finalizer', () => {
  /** Deletes an app whose one object has a dependent that will not go. */
  async function removeWith(finalizer: string) {
    const app = await createApp(controller, {
      files: files(settings('one')),
      metadata: { finalizers: [finalizer] },
      spec: { syncPolicy: { ...AUTOMATED, syncOptions: ['PrunePropagationPolicy=orphan'] } },
    });
    await app.expectLive();
    const uid = await jsonPath(app, 'cm/settings', '.metadata.uid');
    const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'settings', uid, blockOwnerDeletion: true }];
    await admin.create(
      CONFIG_MAPS,
      withMetadata(configMap('dependent'), {
        namespace: app.namespace,
        ownerReferences,
        finalizers: ['example.com/hold'],
      }),
    );
    await app.remove();
    await eventually(async () =>
      expect(await jsonPath(app, 'cm/dependent', '.metadata.deletionTimestamp')).not.toBe(''),
    );
    return app;
  }

  it.for([FINALIZER, `${FINALIZER}/foreground`])('%s waits for dependents', async (finalizer) => {
    const app = await removeWith(finalizer);
    await app.expectStatus({
      health: { message: expect.stringMatching(/being deleted. Waiting for ConfigMap .*settings/) },
    });
    await kubectl(
      '-n',
      app.namespace,
      'patch',
      'cm/dependent',
      '--type=merge',
      '-p',
      '{"metadata":{"finalizers":null}}',
    );
    await eventually(async () => expect(await app.read()).toBeUndefined());
  });

  it('with /background does not', async () => {
    const app = await removeWith(`${FINALIZER}/background`);
    await eventually(async () => expect(await app.read()).toBeUndefined());
    expect(await names(app, 'configmaps')).toEqual(['dependent']);
  });
});

describe.concurrent('a missing CRD', () => {
  const waiting = {
    phase: 'Running',
    message: expect.stringMatching(/^Waiting for the cluster to serve Widget in group-.*, for Widget .*one\./),
  };

  it('makes the sync wait at its wave with nothing pruned, and go on when the kind appears', async () => {
    const kind = customKind();
    const app = await createApp(controller, {
      files: files(configMap('old')),
      metadata: { annotations: { 'davit.dev/sync-timeout': '20s' } },
    });
    await app.expectLive();
    const hook = asHook('PreSync', configMap('hook'));
    await app.repository.commit(
      files(
        hook,
        inWave(-1, configMap('operator')),
        kind.object('one'),
        configMap('beside'),
        inWave(1, configMap('later')),
      ),
    );
    await app.expectStatus({
      operationState: waiting,
      sync: { status: 'OutOfSync' },
      resources: rowsWith({ kind: 'Widget', status: 'OutOfSync', health: { status: 'Missing' } }),
    });
    expect(await names(app, 'configmaps')).toEqual(['beside', 'hook', 'old', 'operator']);
    const hookUid = await jsonPath(app, 'cm/hook', '.metadata.uid');

    await admin.create(CRDS, kind.crd());
    const { operationState, history } = await app.expectLive();
    expect([operationState.retryCount, history.length]).toEqual([undefined, 2]);
    expect(await names(app, 'configmaps')).toEqual(['beside', 'hook', 'later', 'operator']);
    expect(await jsonPath(app, 'cm/hook', '.metadata.uid')).toBe(hookUid);
  });

  it('holds a requested sync as well, and shows before one is asked for', async () => {
    const kind = customKind();
    const app = await createApp(controller, { files: files(kind.object('one')), spec: { syncPolicy: {} } });
    await app.expectCondition('SyncHeldWarning', /Waiting for the cluster to serve Widget/);
    await app.patch({ operation: { sync: {} } });
    await app.expectStatus({ operationState: waiting, health: { status: 'Missing' } });
    await admin.create(CRDS, kind.crd());
    await app.expectLive();
  });

  it('lets a newer commit take over', async () => {
    const app = await createApp(controller, { files: files(customKind().object('one')) });
    await app.expectStatus({ operationState: waiting });
    await app.repository.commit(files(settings('one')));
    await app.expectLive();
  });
});

describe.concurrent('davit.dev/pause-until on an object', () => {
  const pause = (app: App, name: string, until: string) =>
    kubectl('-n', app.namespace, 'annotate', '--overwrite', `cm/${name}`, `davit.dev/pause-until=${until}`);

  it('puts off its write and its prune, lets the rest go on, and ends by itself even without self-heal', async () => {
    const spec = { syncPolicy: { automated: { prune: true } } };
    const app = await createApp(controller, { files: files(settings('one'), configMap('old')), spec });
    await app.expectLive();
    await Promise.all(['settings', 'old'].map((name) => pause(app, name, now(3_600_000))));
    await app.expectCondition('SyncHeldWarning', /old: It is paused until/);
    await app.repository.commit(files(settings('two'), configMap('new')));
    await app.expectStatus({
      health: { message: expect.stringMatching(/is not live\. ConfigMap .*settings: It is paused until/) },
      operationState: { phase: 'Succeeded' },
      resources: rowsWith({ name: 'new', status: 'Synced' }, { name: 'settings', status: 'OutOfSync' }),
    });
    expect([await keyIn(app), await names(app, 'configmaps')]).toEqual(['one', ['new', 'old', 'settings']]);

    await Promise.all(['settings', 'old'].map((name) => pause(app, name, now(3000))));
    await app.expectLive();
    expect([await keyIn(app), await names(app, 'configmaps')]).toEqual(['two', ['new', 'settings']]);
  });

  it("shields a repair by hand from self-heal and from the app's deletion", async () => {
    const app = await createApp(controller, { files: files(settings('one')), metadata: { finalizers: [FINALIZER] } });
    await app.expectLive();
    await pause(app, 'settings', now(3_600_000));
    await kubectl('-n', app.namespace, 'patch', 'cm/settings', '-p', '{"data":{"key":"by hand"}}');
    await app.expectStatus({ sync: { status: 'OutOfSync' } });
    await app.remove();
    await app.expectCondition('DeletionHeldWarning', /settings: It is paused until/);
    expect(await keyIn(app)).toBe('by hand');
    await pause(app, 'settings', now(2000));
    await eventually(async () => expect(await app.read()).toBeUndefined());
  });
});

describe.concurrent('argocd-cm', () => {
  it('has excluded kinds neither applied nor pruned, and fails safe when it cannot be read', async () => {
    const own = await configure({});
    const set = (data: object) =>
      admin.patch(CONFIG_MAPS, { namespace: own.namespace, name: 'argocd-cm' }, { type: 'merge', body: { data } });
    const app = await createApp(own, { files: files(settings('one'), serviceAccount('old'), secret('old', {})) });
    await app.expectLive();
    await set({
      'resource.exclusions': yaml([
        { apiGroups: [''], kinds: ['Secret'], clusters: ['https://*'] },
        { clusters: ['https://other'] },
      ]),
      'resource.inclusions': yaml([{ apiGroups: ['*'], kinds: ['ConfigMap', 'Secret'] }]),
    });
    await app.expectCondition('ExcludedResourceWarning', /ServiceAccount old: Its kind is excluded/);
    await app.repository.commit(files(settings('two'), secret('new', {})));
    expect((await app.expectLive()).resources).toMatchObject([{ kind: 'ConfigMap' }]);
    await app.expectCondition('ExcludedResourceWarning', /Secret new/);
    expect(await names(app, 'secrets')).toEqual(['old']);
    expect(await names(app, 'serviceaccounts')).toContain('old');

    await set({ 'resource.exclusions': 'kinds: [Secret]' });
    await app.expectCondition('ComparisonError', /resource\.exclusions in argocd-cm cannot be read/);
    await own.stop();
  });

  it("has a Secret's sensitive annotations hidden", async () => {
    const login = annotated(secret('login', {}), { 'example.com/token': 'not a label!' });
    const app = await createApp(controller, {
      files: files(withMetadata(login, { labels: { copy: 'not a label!' } })),
    });
    const status = await app.expectCondition('SyncError', /Invalid value: "\(hidden\)"/);
    expect(JSON.stringify(status) + controller.log()).not.toContain('not a label!');
  });
});

describe.concurrent('a sync', () => {
  it('takes over the fields of the manager that client-side-apply-migration-manager names', async () => {
    const place = await freshNamespace('app');
    await admin.create(
      CONFIG_MAPS,
      withMetadata(configMap('settings', { key: 'one', old: '1' }), { namespace: place }),
      { fieldManager: 'pipeline' },
    );
    const annotations = { 'argocd.argoproj.io/client-side-apply-migration-manager': 'pipeline' };
    const app = await createApp(controller, {
      namespace: place,
      files: files(settings('one')),
      metadata: { annotations },
    });
    await app.expectLive();
    expect(await jsonPath(app, 'cm/settings', '.data')).toBe('{"key":"one"}');
  });

  it('shows as Succeeded only the hooks that it saw succeed', async () => {
    const hook = (name: string, annotations?: Record<string, string>) => asHook('PreSync', job(name, { annotations }));
    const app = await createApp(controller, {
      files: files(
        inWave(-1, hook('done')),
        hook('slow', { 'sandbox.davit.dev/delay': '1h' }),
        hook('broken', { 'sandbox.davit.dev/outcome': 'crash' }),
        settings('one'),
      ),
      spec: { syncPolicy: { ...AUTOMATED, retry: { limit: 0 } } },
    });
    const { operationState } = await app.expectStatus({ operationState: { phase: 'Failed' } });
    const phases = operationState.syncResult.resources.map(({ name, hookPhase }: any) => `${name} ${hookPhase}`);
    expect(phases.sort()).toEqual(['broken Failed', 'done Succeeded', 'slow Running']);
  });
});
