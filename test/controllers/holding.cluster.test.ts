import { beforeAll, describe, expect, it } from 'vitest';
import { kubectl } from '../support/cluster.ts';
import { type AppOptions, createApp, eventually, FINALIZER, serve, type Serving, yaml } from '../support/controller.ts';
import { configMap, deployment, unique, withMetadata } from '../sync/objects.ts';
import { jsonPath, names, now } from './fixtures.ts';

let controller: Serving;
beforeAll(async () => void (controller = await serve()));

const settings = (key: string) => yaml(configMap('settings', { key }));
const database = (outcome?: string) =>
  yaml(
    deployment('db', {
      spec: { replicas: 1 },
      annotations: outcome ? { 'sandbox.davit.dev/outcome': outcome } : undefined,
    }),
  );
const dependingOn = (needed: string, options: AppOptions) =>
  createApp(controller, {
    ...options,
    metadata: { ...options.metadata, annotations: { 'davit.dev/depends-on': needed } },
  });
const edit = ({ namespace }: { namespace: string }) =>
  kubectl('-n', namespace, 'patch', 'cm/settings', '-p', '{"data":{"key":"edited"}}');
const expectKey = (app: { namespace: string }, key: string) =>
  eventually(async () => expect(await jsonPath(app, 'cm/settings', '.data.key')).toBe(key));

describe.concurrent('davit.dev/depends-on', () => {
  it('holds an app until the other is Synced and Healthy at the same commit', async () => {
    const db = await createApp(controller, {
      files: { 'db/db.yaml': database(), 'web/web.yaml': settings('one') },
      source: { path: 'db' },
    });
    const { repository } = db;
    const web = await dependingOn(db.name, { repository, source: { path: 'web' } });
    await web.expectLive();

    // The database was healthy at the last commit, which must not let this one through.
    await repository.commit({ 'db/db.yaml': database('never-ready'), 'web/web.yaml': settings('two') });
    await web.expectCondition('SyncHeldWarning', new RegExp(`waits for the app "${db.name}", which is Progressing`));
    await expectKey(web, 'one');
    await repository.commit({ 'db/db.yaml': database() });
    await web.expectLive();
    await expectKey(web, 'two');
  });

  it('reports a missing app and a cycle', async () => {
    const name = unique('other');
    const one = await dependingOn(name, { files: { 'a.yaml': settings('one') } });
    await one.expectCondition('SyncHeldWarning', /does not exist/);
    await dependingOn(one.name, { files: { 'a.yaml': settings('one') }, metadata: { name } });
    await one.expectCondition('SyncHeldWarning', new RegExp(`cycle: ${one.name} → ${name} → ${one.name}`));
    expect(await names(one, 'configmaps')).toEqual([]);
  });

  it('deletes in reverse', async () => {
    const options = { files: { 'a.yaml': settings('one') }, metadata: { finalizers: [FINALIZER] } };
    const db = await createApp(controller, options);
    const web = await dependingOn(db.name, options);
    await web.expectLive();
    await db.remove();
    await db.expectCondition('DeletionHeldWarning', /depends on it, and goes first/);
    expect(await names(db, 'configmaps')).toEqual(['settings']);
    await web.remove();
    await eventually(async () => expect(await db.read()).toBeUndefined());
    expect(await names(db, 'configmaps')).toEqual([]);
  });
});

describe.concurrent('davit.dev/pause-until on an app', () => {
  it('leaves a repair by hand alone, says so, and ends by itself', async () => {
    const app = await createApp(controller, { files: { 'a.yaml': settings('one') } });
    await app.expectLive();
    const pause = (until: string) => app.patch({ metadata: { annotations: { 'davit.dev/pause-until': until } } });
    await pause('tonight');
    await app.expectCondition('SyncHeldWarning', /paused with no end, because "tonight"/);
    await edit(app);
    await app.expectStatus({
      sync: { status: 'OutOfSync' },
      health: { message: expect.stringContaining('is not live. It is paused') },
    });
    await expectKey(app, 'edited');
    await pause(now(3000));
    await app.expectLive();
    await expectKey(app, 'one');
  });
});

describe.concurrent('a rollback under automated sync', () => {
  it('stays, and is repaired, until a commit changes the app', async () => {
    const app = await createApp(controller, { files: { 'app/a.yaml': settings('good') }, source: { path: 'app' } });
    await app.expectLive();
    await app.repository.commit({ 'app/a.yaml': settings('bad') });
    const [{ revision, source }] = (await app.expectLive()).history;
    await app.patch({ operation: { sync: { revision, source } } });
    await app.expectCondition('SyncHeldWarning', new RegExp(`rolled back to commit ${revision.slice(0, 7)}`));
    await expectKey(app, 'good');

    await app.expectStatus({
      sync: { status: 'OutOfSync', revision: await app.repository.commit({ 'README.md': 'No fix.' }) },
    });
    await edit(app);
    await expectKey(app, 'good');
    await app.repository.commit({ 'app/a.yaml': settings('mended') });
    await app.expectLive();
    await expectKey(app, 'mended');
  });
});

it.concurrent("holds an app that would start Argo CD's controller in Davit's namespace", async () => {
  const name = 'argocd-application-controller';
  const argoCd = (replicas: number) =>
    yaml(withMetadata(deployment(name, { spec: { replicas } }), { labels: { 'app.kubernetes.io/name': name } }));
  const app = await createApp(controller, { namespace: controller.namespace, files: { 'a.yaml': argoCd(1) } });
  await app.expectCondition('SyncHeldWarning', /would start Argo CD's controller/);
  expect(await names(app, 'deployments')).toEqual([]);
  await app.repository.commit({ 'a.yaml': argoCd(0) });
  await app.expectLive();
});

it.concurrent('records syncs and repairs as Events, with who caused the drift', async () => {
  const app = await createApp(controller, { files: { 'a.yaml': settings('one') } });
  await app.expectLive();
  await edit(app);
  const events = () =>
    kubectl(
      '-n',
      controller.namespace,
      'get',
      'events',
      `--field-selector=involvedObject.name=${app.name}`,
      '-o=custom-columns=:reason,:message',
    );
  await eventually(async () => {
    expect(await events()).toMatch(/OperationCompleted +The sync to commit \w{7} succeeded/);
    expect(await events()).toMatch(
      /DriftRepaired +Repaired: ConfigMap \S+settings was changed by kubectl-patch \(data\.key\)/,
    );
  });
});
