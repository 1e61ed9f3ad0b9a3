import { beforeAll, describe, expect, it } from 'vitest';
import { CONFIG_MAPS, NAMESPACES, SECRETS } from '../../src/kube/resource.ts';
import { APP_PROJECTS } from '../../src/model/argo/resources.ts';
import { auditFromNow } from '../support/audit.ts';
import { admin, freshNamespace, kubectl } from '../support/cluster.ts';
import {
  type AppOptions,
  AUTOMATED,
  createApp,
  eventually,
  FINALIZER,
  IN_CLUSTER,
  serve,
  type Serving,
  yaml,
} from '../support/controller.ts';
import { makeRepository } from '../support/git.ts';
import {
  asHook,
  configMap,
  deployment,
  inWave,
  namespace as namespaceNamed,
  object,
  secret,
  service,
  unique,
  within,
  withMetadata,
} from '../sync/objects.ts';
import { jsonPath, names } from './fixtures.ts';

const OPEN = { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] };
const ONE = { 'a.yaml': yaml(configMap('a')) };
const SETTINGS = {
  globalProjects: '[{projectName: shared, labelSelector: {matchLabels: {inherits: shared}}}]',
  'application.sync.impersonation.enabled': 'true',
  'application.sync.impersonation.enforced': 'false',
};

let controller: Serving;
let tenants: string;
beforeAll(async () => {
  const namespace = await freshNamespace('gitops');
  tenants = await freshNamespace('tenants');
  await admin.create(CONFIG_MAPS, within(namespace, configMap('argocd-cm', SETTINGS)));
  controller = await serve({ namespace, args: ['--application-namespaces', tenants] });
});

function setProject(name: string, limits: object = {}, metadata: object = {}) {
  const project = object('argoproj.io/v1alpha1', 'AppProject', name, { spec: { ...OPEN, ...limits } });
  return admin.apply(APP_PROJECTS, withMetadata(project, { namespace: controller.namespace, ...metadata }));
}

/** An app in a project of its own. */
async function appUnder(limits: object, options: AppOptions = {}, metadata?: object) {
  const project = unique('team');
  const limit = (changed: object) => setProject(project, changed, metadata);
  await limit(limits);
  const app = await createApp(controller, { files: ONE, ...options, spec: { project, ...options.spec } });
  const expectGone = () => eventually(async () => expect(await app.read()).toBeUndefined());
  return { ...app, project, limit, expectGone };
}

const operation = (phase: string, message: RegExp) => ({
  operationState: { phase, message: expect.stringMatching(message) },
});

describe.concurrent('sources, destinations and kinds', () => {
  it('waits for a missing project, and goes on when it appears', async () => {
    const project = unique('team');
    const app = await createApp(controller, { files: ONE, spec: { project } });
    await app.expectCondition('InvalidSpecError', /no AppProject/);
    await setProject(project);
    await app.expectLive();
  });

  const signed = { git: { policies: [{ repos: [{ url: '*' }], gpg: { mode: 'head', keys: ['4AEE18F83AFDEB23'] } }] } };
  it.each([
    ['a repository', { sourceRepos: ['https://git.example.com/*'] }, /does not permit the repository/],
    ['a destination', { destinations: [{ server: IN_CLUSTER, namespace: 'other' }] }, /does not permit the namespace/],
    ['a cluster-scoped kind', {}, /does not permit the kind Namespace/],
    [
      "a hook's kind",
      { namespaceResourceBlacklist: [{ group: '', kind: 'Secret' }] },
      /does not permit the kind Secret/,
    ],
    ['a cluster that is not its own', { permitOnlyProjectScopedClusters: true }, /does not name the project/],
    ['commits whose keys it cannot check', { signatureKeys: [{ keyID: '4AEE18F83AFDEB23' }] }, /spec\.signatureKeys/],
    ['commits whose integrity it cannot check', { sourceIntegrity: signed }, /spec\.sourceIntegrity/],
  ])('refuses %s, in automated and in requested syncs', async (_, limits, message) => {
    const objects = [configMap('a'), namespaceNamed(unique('extra')), asHook('PreSync', secret('hook', {}))];
    const app = await appUnder(limits, { files: { 'app.yaml': yaml(...objects) } });
    await app.expectCondition('InvalidSpecError', message);
    await app.patch({ operation: { sync: {} } });
    await app.expectStatus(operation('Failed', message));
    expect(await names(app, 'configmaps,secrets')).toEqual([]);
  });

  it("checks a request's own source and revision", async () => {
    const repository = await makeRepository({ 'secret.yaml': yaml(secret('old', {})) });
    const revision = await repository.git('rev-parse', 'HEAD');
    await repository.commit({ 'secret.yaml': null, ...ONE });
    const limits = { sourceRepos: [repository.url], namespaceResourceWhitelist: [{ group: '', kind: 'ConfigMap' }] };
    const app = await appUnder(limits, { repository });
    await app.expectLive();
    await app.patch({ operation: { sync: { source: { repoURL: `${repository.url}-other`, path: '.' } } } });
    await app.expectStatus(operation('Failed', /does not permit the repository/));
    await app.patch({ operation: { sync: { revision } } });
    await app.expectStatus(operation('Failed', /does not permit the kind Secret/));
    await repository.remove();
  });

  it('creates the namespace only if the project permits that kind', async () => {
    const spec = { syncPolicy: { ...AUTOMATED, syncOptions: ['CreateNamespace=true'] } };
    const app = await appUnder({}, { namespace: unique('new'), spec });
    await app.expectCondition('InvalidSpecError', /CreateNamespace.*does not permit the kind Namespace/);
    expect(await admin.get(NAMESPACES, { name: app.namespace })).toBeUndefined();
    await app.limit({ clusterResourceWhitelist: [{ group: '', kind: 'Namespace', name: 'new-*' }] });
    await app.expectLive();
  });

  it('does not repair, prune or delete in a namespace that the project no longer permits', async () => {
    const other = { namespace: await freshNamespace() };
    const files = { ...ONE, 'b.yaml': yaml(within(other.namespace, configMap('b'))) };
    const app = await appUnder({}, { files, metadata: { finalizers: [FINALIZER] } });
    await app.expectLive();
    await app.limit({ destinations: [{ server: '*', namespace: app.namespace }] });
    await app.expectCondition('InvalidSpecError', /does not permit/);
    await kubectl('-n', other.namespace, 'patch', 'cm/b', '-p', '{"data":{"key":"edited"}}');
    const revision = await app.repository.commit({ 'b.yaml': null });
    await app.expectStatus({
      sync: { status: 'OutOfSync', revision },
      health: { message: expect.stringMatching(/still has.*does not permit/) },
    });
    await app.remove();
    await app.expectGone();
    expect([await names(app, 'configmaps'), await jsonPath(other, 'cm/b', '.data.key')]).toEqual([[], 'edited']);
  });

  it('follows its global projects', async () => {
    await setProject('shared', { namespaceResourceBlacklist: [{ group: '', kind: 'ConfigMap' }] });
    const app = await appUnder({ sourceRepos: [], destinations: [] }, {}, { labels: { inherits: 'shared' } });
    await app.expectCondition('InvalidSpecError', /does not permit the kind ConfigMap/);
    await setProject('shared');
    await app.expectLive();
  });

  it('permits a repository whose Secret names the project, and warns that it looks for no orphans', async () => {
    const app = await appUnder({ sourceRepos: [], orphanedResources: { warn: true } });
    await app.expectCondition('InvalidSpecError', /does not permit the repository/);
    const labels = { 'argocd.argoproj.io/secret-type': 'repository' };
    const scoped = secret(app.name, { url: app.repository.url, project: app.project });
    await admin.create(SECRETS, withMetadata(scoped, { namespace: controller.namespace, labels }));
    await app.expectLive();
    await app.expectCondition('UnsupportedWarning', /orphanedResources/);
  });

  it('serves an Application in another namespace only if the project names that namespace', async () => {
    const app = await appUnder({ sourceNamespaces: ['other'] }, { metadata: { namespace: tenants } });
    await app.expectCondition('InvalidSpecError', /does not permit Applications in the namespace/);
    expect(await names(app, 'configmaps')).toEqual([]);
    await app.limit({ sourceNamespaces: ['tenants-*'] });
    await app.expectLive();
  });

  it('keeps a project with the finalizer until its last app has gone', async () => {
    const app = await appUnder({}, { metadata: { finalizers: [FINALIZER] } }, { finalizers: [FINALIZER] });
    const project = { namespace: controller.namespace, name: app.project };
    await app.expectLive();
    await admin.delete(APP_PROJECTS, project);
    await app.repository.commit({ 'b.yaml': yaml(configMap('b')) });
    await app.expectLive();
    await app.remove();
    await eventually(async () => expect(await admin.get(APP_PROJECTS, project)).toBeUndefined());
    expect(await names(app, 'configmaps')).toEqual([]);
  });
});

describe.concurrent('sync windows', () => {
  const always = (more: object = {}) => ({
    syncWindows: [{ kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'], ...more }],
  });
  /** A denial that began in this minute, by the clock of its time zone, and lasts some seconds more. */
  function endingIn(seconds: number) {
    const start = Math.floor(Date.now() / 60_000) * 60_000;
    const end = Math.ceil(Date.now() / 1000 + seconds) * 1000;
    const local = new Date(start + 5.5 * 3_600_000);
    const schedule = `${local.getUTCMinutes()} ${local.getUTCHours()} * * *`;
    const duration = `${(end - start) / 1000}s`;
    return { end, limits: always({ schedule, duration, timeZone: 'Asia/Kolkata' }) };
  }

  it.each([
    ['an automated sync', {}],
    ['a request, which stays Running,', { syncPolicy: {} }],
  ])('hold %s until the window ends, with no nudge', async (_, spec) => {
    const later = endingIn(3600);
    const app = await appUnder(later.limits, { spec });
    if ('syncPolicy' in spec) await app.patch({ operation: { sync: {} } });
    const until = new RegExp(`blocks syncs until ${new Date(later.end).toISOString().slice(0, 19)}Z`);
    await ('syncPolicy' in spec
      ? app.expectStatus(operation('Running', until))
      : app.expectCondition('SyncHeldWarning', until));
    const { end, limits } = endingIn(5);
    await app.limit(limits);
    expect((await app.expectLive()).conditions).toBeUndefined();
    expect(Date.parse(await jsonPath(app, 'cm/a', '.metadata.creationTimestamp'))).toBeGreaterThanOrEqual(end);
  });

  it('with manualSync let a request through, and still hold a repair', async () => {
    const app = await appUnder(always({ manualSync: true }));
    await app.expectCondition('SyncHeldWarning', /A requested sync is let through/);
    await app.patch({ operation: { sync: {} } });
    await app.expectLive();
    await kubectl('-n', app.namespace, 'delete', 'cm/a');
    await app.expectCondition('SyncHeldWarning', /sync window/);
    expect(await names(app, 'configmaps')).toEqual([]);
  });

  it('block when invalid, but only the apps that they match', async () => {
    const app = await appUnder(always({ schedule: 'at noon' }));
    await app.expectCondition('SyncHeldWarning', /invalid.*"at noon"/);
    await app.limit(always({ schedule: 'at noon', namespaces: ['other'], andOperator: true }));
    await app.expectLive();
  });

  /** An app whose second wave waits until the test lets the first turn healthy. */
  async function stuckInFirstWave() {
    const stuck = deployment('web', {
      spec: { replicas: 1 },
      annotations: { 'sandbox.davit.dev/outcome': 'never-ready' },
    });
    const app = await appUnder({}, { files: { 'app.yaml': yaml(stuck, inWave(1, configMap('a'))) } });
    await app.expectStatus(operation('Running', /Waiting for Deployment/));
    const release = () => kubectl('-n', app.namespace, 'annotate', 'pods', '--all', 'sandbox.davit.dev/outcome-');
    return { ...app, release };
  }

  it('stop a sync between its waves, and let it go on later', async () => {
    const app = await stuckInFirstWave();
    await app.limit(always());
    await app.release();
    const held = await app.expectCondition('SyncHeldWarning', /sync window/);
    expect([held.operationState.phase, await names(app, 'configmaps')]).toEqual(['Running', []]);
    await app.limit({});
    const { operationState } = await app.expectLive();
    expect([operationState.startedAt, operationState.retryCount]).toEqual([held.operationState.startedAt, undefined]);
  });

  it('with syncOverrun let a sync finish after its window, and start no other', async () => {
    const app = await stuckInFirstWave();
    const began = new Date((await app.read()).status.operationState.startedAt);
    const schedule = `${began.getUTCMinutes()} ${began.getUTCHours()} * * *`;
    await app.limit(always({ kind: 'allow', schedule, duration: `${began.getUTCSeconds() + 1}s`, syncOverrun: true }));
    await app.release();
    await app.expectLive();
    await app.repository.commit({ 'b.yaml': yaml(configMap('b')) });
    await app.expectCondition('SyncHeldWarning', /blocks syncs until/);
  });
});

describe.concurrent('impersonation', () => {
  it("checks, writes and deletes with the ServiceAccount's rights alone", async () => {
    const namespace = await freshNamespace('app');
    const grant = (verbs: string) =>
      kubectl('-n', namespace, 'create', 'role', verbs, `--verb=${verbs}`, '--resource=configmaps').then(() =>
        kubectl(
          '-n',
          namespace,
          'create',
          'rolebinding',
          verbs,
          `--role=${verbs}`,
          `--serviceaccount=${namespace}:deployer`,
        ),
      );
    await grant('create,patch');
    const audit = await auditFromNow(controller.user);
    const destinationServiceAccounts = [{ server: '*', namespace: '*', defaultServiceAccount: 'deployer' }];
    const files = { ...ONE, 'web.yaml': yaml(service('web')) };
    const app = await appUnder(
      { destinationServiceAccounts },
      { namespace, files, metadata: { finalizers: [FINALIZER] } },
    );
    await app.expectCondition('SyncError', /serviceaccount:app-\w+:deployer.*services/);
    expect(await names(app, 'configmaps,services')).toEqual([]);

    await app.repository.commit({ 'web.yaml': null });
    await app.expectLive();
    await app.remove();
    await app.expectCondition('DeletionError', /delete/);
    expect(await names(app, 'configmaps')).toEqual(['a']);
    await grant('delete');
    await app.expectGone();
    const deletes = (await audit.requests()).filter((sent) => sent.namespace === namespace && sent.verb === 'delete');
    expect(deletes.at(-1)).toMatchObject({ code: 200, as: `system:serviceaccount:${namespace}:deployer` });
  });

  it('is enforced by default: an app with no ServiceAccount is not synced', async () => {
    const namespace = await freshNamespace('gitops');
    await admin.create(
      CONFIG_MAPS,
      within(namespace, configMap('argocd-cm', { 'application.sync.impersonation.enabled': 'true' })),
    );
    const strict = await serve({ namespace });
    const app = await createApp(strict, { files: ONE });
    await app.expectCondition('InvalidSpecError', /destinationServiceAccounts/);
    expect(await names(app, 'configmaps')).toEqual([]);
    await strict.stop();
  });
});
