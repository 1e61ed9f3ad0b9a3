// The rows of docs/compatibility.md that need no story of their own. One controller, and many options to an app.
import { beforeAll, describe, expect, inject, it } from 'vitest';
import { CONFIG_MAPS } from '../../src/kube/resource.ts';
import { APP_PROJECTS } from '../../src/model/argo/resources.ts';
import { chart, configMap as template } from '../render/workspace.ts';
import { admin, freshNamespace } from '../support/cluster.ts';
import { AUTOMATED, createApp, eventually, FINALIZER, serve, type Serving, yaml } from '../support/controller.ts';
import {
  annotated,
  asHook,
  configMap,
  customKind,
  deployment,
  job,
  namespace as namespaceNamed,
  object,
  pod,
  serviceAccount,
  unique,
  within,
} from '../sync/objects.ts';
import { jsonPath, names } from './fixtures.ts';

type App = Awaited<ReturnType<typeof createApp>>;

const GROUP = `${unique('group')}.example.com`;
const ONE = { 'a.yaml': yaml(configMap('a')) };
const MANUAL = { syncPolicy: {} };
const SETTINGS = {
  'application.resourceTrackingMethod': 'annotation+label',
  'application.instanceLabelKey': 'example.com/app',
  'kustomize.enable': 'false',
  'kustomize.path.v5': `${inject('tools')}/kustomize`,
  'kustomize.buildOptions.v5': '--enable-helm --load-restrictor LoadRestrictionsNone',
  'resource.customizations': JSON.stringify({
    [`${GROUP}/*`]: {
      'health.lua': 'return {status = "Suspended", message = string.upper(obj.kind)}',
      'health.lua.useOpenLibs': true,
    },
  }),
  [`resource.customizations.health.${GROUP}_Gadget`]: 'return {status = "Suspended", message = string.lower(obj.kind)}',
  [`resource.customizations.useOpenLibs.${GROUP}_Gadget`]: 'true',
};

let controller: Serving;
beforeAll(async () => {
  const namespace = await freshNamespace('gitops');
  await admin.create(CONFIG_MAPS, within(namespace, configMap('argocd-cm', SETTINGS)));
  controller = await serve({ namespace, args: ['--poll', '1s'] });
});

const mapIn = ({ namespace }: App, name: string) => admin.get(CONFIG_MAPS, { namespace, name });

async function sync(app: App, request: object = {}) {
  await app.patch({ operation: { sync: request } });
  await eventually(async () => expect((await app.read()).operation).toBeUndefined());
  return (await app.read()).status;
}

async function appUnder(limits: object, files: Record<string, string>) {
  const spec = { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }], ...limits };
  const project = object('argoproj.io/v1alpha1', 'AppProject', unique('team'), { spec });
  await admin.create(APP_PROJECTS, within(controller.namespace, project));
  return createApp(controller, { files, spec: { project: project.metadata.name } });
}

describe.concurrent('davit serve', () => {
  it("takes Helm's options", async () => {
    const namespace = await freshNamespace('app');
    const seen = {
      release: '{{ .Release.Name }} {{ .Release.Namespace }}',
      cluster: '{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has `example.com/v9` }}',
      values: '{{ .Values.file }} {{ .Values.inline }} {{ kindOf .Values.number }} {{ kindOf .Values.text }}',
    };
    const helm = {
      releaseName: 'store',
      namespace: 'elsewhere',
      kubeVersion: '1.29.3',
      apiVersions: ['example.com/v9'],
      valueFiles: ['env/*.yaml', 'absent.yaml'],
      ignoreMissingValueFiles: true,
      values: 'inline: spec',
      parameters: [
        { name: 'number', value: '1' },
        { name: 'text', value: '1', forceString: true },
      ],
      skipCrds: true,
      skipTests: true,
      skipSchemaValidation: true,
    };
    const files = {
      'Chart.yaml': chart('web'),
      'env/prod.yaml': 'file: prod\ninline: prod',
      'values.schema.json': '{"required": ["absent"]}',
      'crds/crd.yaml': yaml(customKind().crd()),
      'templates/seen.yaml': template('seen', JSON.stringify(seen)),
      // It would run as a hook, were it not a test too.
      'templates/test.yaml': yaml(annotated(configMap('test'), { 'helm.sh/hook': 'test,pre-install' })),
    };
    const app = await createApp(controller, { namespace, files, source: { helm } });
    const { resources, conditions } = await app.expectLive();
    expect(resources).toMatchObject([{ name: 'seen' }]);
    expect(conditions).toBeUndefined();
    expect(await mapIn(app, 'test')).toBeUndefined();
    expect((await mapIn(app, 'seen'))?.data).toEqual({
      release: 'store elsewhere',
      cluster: 'v1.29.3 true',
      values: 'prod spec int64 string',
    });
  });

  it("takes Kustomize's options and its version's build options, and warns that it cannot be turned off", async () => {
    const namespace = await freshNamespace('app');
    const kustomize = {
      version: 'v5',
      namespace,
      namePrefix: 'a-',
      nameSuffix: '-z',
      images: ['shop=store:2'],
      replicas: [{ name: 'web', count: 0 }],
      patches: [{ target: { kind: 'Deployment' }, patch: '- {op: add, path: /spec/minReadySeconds, value: 3}' }],
      components: ['../extra', '../absent'],
      ignoreMissingComponents: true,
      commonLabels: { tier: 'gold' },
      forceCommonLabels: true,
      labelWithoutSelector: true,
      labelIncludeTemplates: true,
      commonAnnotations: { note: 'spec' },
      forceCommonAnnotations: true,
      kubeVersion: '1.29.3',
      apiVersions: ['example.com/v9'],
    };
    const cluster = '{{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has `example.com/v9` }}';
    const files = {
      'app/kustomization.yaml': JSON.stringify({
        namespace: 'elsewhere',
        resources: ['../web.yaml'],
        helmCharts: [{ name: 'local' }],
        labels: [{ pairs: { tier: 'tin' }, includeTemplates: true }],
        commonAnnotations: { note: 'file' },
      }),
      'app/charts/local/Chart.yaml': chart('local'),
      'app/charts/local/values.yaml': '{}',
      'app/charts/local/templates/seen.yaml': template('seen', JSON.stringify({ cluster })),
      'web.yaml': yaml(deployment('web', { spec: { replicas: 5 } })),
      'extra/kustomization.yaml':
        '{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml]}',
      'extra/a.yaml': yaml(configMap('extra')),
    };
    const app = await createApp(controller, { namespace, files, source: { path: 'app', kustomize } });
    await app.expectLive();
    await app.expectCondition('UnsupportedWarning', /kustomize\.enable .* is not supported/);
    const { metadata, spec } = JSON.parse(await jsonPath(app, 'deploy/a-web-z', '@'));
    expect(metadata).toMatchObject({ labels: { tier: 'gold' }, annotations: { note: 'spec' } });
    expect(spec).toMatchObject({
      replicas: 0,
      minReadySeconds: 3,
      template: { metadata: { labels: { tier: 'gold' } }, spec: { containers: [{ image: 'store:2' }] } },
    });
    expect(spec.selector.matchLabels).toEqual({ app: 'web' });
    expect(await mapIn(app, 'a-extra-z')).toBeDefined();
    expect((await mapIn(app, 'a-seen-z'))?.data).toEqual({ cluster: 'v1.29.3 true' });
  });

  it("takes a directory's options, and labels objects as argocd-cm says", async () => {
    const files = {
      'kustomization.yaml': 'resources: []',
      'prod/deep/a.manifest': yaml(configMap('a')),
      'prod/list.json': JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [configMap('b')] }),
      'prod/marked.yaml': `# +argocd:skip-file-rendering\n${yaml(configMap('marked'))}`,
      'prod/old.yaml': yaml(configMap('excluded')),
      'test/other.yaml': yaml(configMap('other')),
    };
    const directory = { recurse: true, include: 'prod/*', exclude: '*/old.*', disableExtensionFilter: true };
    const app = await createApp(controller, { files, source: { directory } });
    expect((await app.expectLive()).resources).toMatchObject([{ name: 'a' }, { name: 'b' }]);
    expect((await mapIn(app, 'a'))?.metadata.labels).toMatchObject({ 'example.com/app': app.name });
  });

  it('runs Lua from both forms of key, and leaves objects with ignore-healthcheck out of the total', async () => {
    const kinds = ['Gadget', 'Widget'].map((kind) => customKind(kind, GROUP));
    const ignored = { 'argocd.argoproj.io/ignore-healthcheck': 'true' };
    const objects = kinds.flatMap((kind) => [kind.crd(), annotated(kind.object('one'), ignored)]);
    const app = await createApp(controller, { files: { 'app.yaml': yaml(...objects) } });
    await app.expectStatus({
      health: { status: 'Healthy' },
      resources: expect.arrayContaining(
        ['gadget', 'WIDGET'].map((message) => expect.objectContaining({ health: { status: 'Suspended', message } })),
      ),
    });
  });

  it('sums up URLs, takes a pod with ignore-restart-policy for a lasting one, and passes over IgnoreExtraneous', async () => {
    const spec = { tls: [{ hosts: ['a.example.com'] }], rules: [{ host: 'a.example.com' }, { host: 'b.example.com' }] };
    const ingress = annotated(object('networking.k8s.io/v1', 'Ingress', 'web', { spec }), {
      'argocd.argoproj.io/ignore-healthcheck': 'true',
    });
    const lasting = annotated(pod('lasting', { pod: { restartPolicy: 'Never' } }), {
      'argocd.argoproj.io/ignore-restart-policy': 'true',
      'sandbox.davit.dev/delay': '10m',
    });
    const extra = annotated(configMap('extra'), { 'argocd.argoproj.io/compare-options': 'IgnoreExtraneous' });
    const app = await createApp(controller, {
      files: { 'app.yaml': yaml(ingress, lasting), 'extra.yaml': yaml(extra) },
      spec: { syncPolicy: { automated: {} } },
    });
    expect((await app.expectLive()).summary.externalURLs).toEqual(['http://b.example.com/', 'https://a.example.com/']);
    await app.repository.commit({ 'extra.yaml': null });
    expect((await app.expectLive()).resources[0]).toMatchObject({ name: 'extra', requiresPruning: true });
  });

  it('waits for a request with automated.enabled false, and honours syncStrategy and revisionHistoryLimit', async () => {
    const frozen = (key: string) => yaml({ ...configMap('frozen', { key }), immutable: true });
    const app = await createApp(controller, {
      files: { 'a.yaml': frozen('one'), 'hook.yaml': yaml(asHook('PreSync', configMap('hook'))) },
      spec: { syncPolicy: { automated: { ...AUTOMATED.automated, enabled: false } }, revisionHistoryLimit: 1 },
    });
    await app.expectStatus({ sync: { status: 'OutOfSync' } });
    expect((await sync(app, { syncStrategy: { apply: {} } })).history).toMatchObject([{ id: 0 }]);
    expect(await mapIn(app, 'hook')).toBeUndefined();

    await app.repository.commit({ 'a.yaml': frozen('two') });
    expect((await sync(app, { syncStrategy: { hook: { force: true } } })).history).toMatchObject([{ id: 1 }]);
    expect((await mapIn(app, 'frozen'))?.data).toEqual({ key: 'two' });
    expect(await mapIn(app, 'hook')).toBeDefined();
  });

  it('retries a request at the newest commit with retry.refresh', async () => {
    const broken = { 'a.yaml': yaml(serviceAccount('Not_A_Name')) };
    const app = await createApp(controller, { files: broken, spec: MANUAL });
    const retry = { limit: -1, refresh: true, backoff: { duration: '1s', factor: 1 } };
    await app.patch({ operation: { sync: {}, retry } });
    await app.expectStatus({ operationState: { retryCount: expect.any(Number) } });
    const revision = await app.repository.commit(ONE);
    await app.expectStatus({ operationState: { phase: 'Succeeded', syncResult: { revision } } });
  });

  it('leaves an app with skip-reconcile alone, and renders again for a hard refresh', async () => {
    const annotations = { 'argocd.argoproj.io/skip-reconcile': 'true' };
    const files = { 'Chart.yaml': chart('web'), 'templates/a.yaml': template('a', '{word: {{ randAlpha 20 }} }') };
    const skipped = await createApp(controller, { files: ONE, metadata: { annotations } });
    const app = await createApp(controller, { files, spec: MANUAL });
    await sync(app);
    const before = (await mapIn(app, 'a'))?.data;
    await app.patch({ metadata: { annotations: { 'argocd.argoproj.io/refresh': 'hard' } } });
    await eventually(async () =>
      expect((await app.read()).metadata.annotations).not.toHaveProperty(['argocd.argoproj.io/refresh']),
    );
    await admin.delete(CONFIG_MAPS, { namespace: app.namespace, name: 'a' });
    await app.expectStatus({ sync: { status: 'OutOfSync' } });
    await sync(app);
    expect((await mapIn(app, 'a'))?.data).toEqual({ word: expect.not.stringContaining(Object(before).word) });

    expect((await skipped.read()).status).toBeUndefined();
    await skipped.patch({ metadata: { annotations: null } });
    await skipped.expectLive();
  });

  it('runs a PostDelete hook, under a finalizer that asks for the background', async () => {
    const app = await createApp(controller, {
      files: { ...ONE, 'hook.yaml': yaml(asHook('PostDelete', job('farewell'))) },
      metadata: { finalizers: [`${FINALIZER}/background`] },
    });
    await app.expectLive();
    await app.remove();
    await eventually(async () => expect(await names(app, 'events')).toContainEqual(expect.stringMatching(/^farewell/)));
    await eventually(async () => expect(await app.read()).toBeUndefined());
    expect(await mapIn(app, 'a')).toBeUndefined();
  });

  it("honours a project's clusterResourceBlacklist and denials, and a window's clusters and timeZone", async () => {
    const kinds = {
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
      clusterResourceBlacklist: [{ group: '', kind: 'Namespace' }],
    };
    // Tokyo is always nine hours ahead, so in UTC this window would not be active.
    const time = { schedule: `0 ${(new Date().getUTCHours() + 9) % 24} * * *`, duration: '2h', timeZone: 'Asia/Tokyo' };
    const window = { kind: 'deny', clusters: ['in-cluster'], ...time };
    const [denied, held, barred] = await Promise.all([
      appUnder(kinds, { 'a.yaml': yaml(namespaceNamed(unique('denied'))) }),
      appUnder({ syncWindows: [window] }, ONE),
      appUnder({ sourceRepos: ['*', '!file://**'] }, ONE),
    ]);
    await denied.expectCondition('InvalidSpecError', /does not permit the kind Namespace/);
    await held.expectCondition('SyncHeldWarning', /window/);
    await barred.expectCondition('InvalidSpecError', /does not permit the repository/);
  });
});
