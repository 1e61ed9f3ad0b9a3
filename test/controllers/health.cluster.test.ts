import { beforeAll, describe, expect, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { folderWith, says } from '../customizations/folders.ts';
import { freshNamespace, kubeconfig, kubectl, kubectlWithInput } from '../support/cluster.ts';
import { AUTOMATED, createApp, IN_CLUSTER, serve, type Serving, yaml } from '../support/controller.ts';
import { davit } from '../support/davit.ts';
import { configMap, inWave, object, unique } from '../sync/objects.ts';
import { names } from './fixtures.ts';

// No operator runs on the sandbox. The tests write the statuses that one would.
const group = `${unique('health')}.example.com`;
const KINDS = ['Widget', 'Scripted', 'Loop', 'Filed'];
const custom = (kind: string, name = 'one') => object(`${group}/v1`, kind, name);
const crd = (kind: string) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${kind.toLowerCase()}s.${group}`, {
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural: `${kind.toLowerCase()}s` },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ],
    },
  });

let controller: Serving;
let customizations: string;
beforeAll(async () => {
  await kubectlWithInput(yaml(...KINDS.map((kind) => crd(kind))), 'create', '-f', '-');
  await kubectl('wait', '--for=condition=Established', ...KINDS.map((kind) => `crd/${kind.toLowerCase()}s.${group}`));
  customizations = await folderWith({ [`${group}/Filed/health.lua`]: says('from the folder', 'Degraded') });
  controller = await serve({ args: ['--customizations', customizations] });
  await kubectl('-n', controller.namespace, 'create', 'configmap', 'argocd-cm');
});

const patch = (namespace: string, name: string, body: object) =>
  kubectl('-n', namespace, 'patch', name, '--type=merge', '-p', JSON.stringify(body));
const setScript = (kind: string, source: string) =>
  patch(controller.namespace, 'configmap/argocd-cm', {
    data: { [`resource.customizations.health.${group}_${kind}`]: source },
  });
const setReady = (namespace: string, status: string, reason: string) =>
  patch(namespace, `widgets.${group}/one`, { status: { conditions: [{ type: 'Ready', status, reason }] } });
const waitingFor = (text: string) => ({ operationState: { phase: 'Running', message: expect.stringContaining(text) } });

describe.concurrent('custom resources', () => {
  it('holds no wave for one that reports nothing, and shows its health once it does', async () => {
    const app = await createApp(controller, {
      files: { 'app.yaml': yaml(custom('Widget'), inWave(1, configMap('next'))) },
    });
    const { resources } = await app.expectLive();
    expect(resources.map(({ health }: any) => health)).toEqual([undefined, undefined]);

    await setReady(app.namespace, 'False', 'AuthFailed');
    await app.expectStatus({
      health: { status: 'Degraded', message: expect.stringContaining('one is Degraded: AuthFailed') },
      resources: [{ kind: 'ConfigMap' }, { kind: 'Widget', health: { status: 'Degraded', message: 'AuthFailed' } }],
    });
    await setReady(app.namespace, 'True', 'Done');
    await app.expectLive();
  });

  it('follows the Lua in argocd-cm without a restart, in the status and in a waiting sync', async () => {
    await setScript('Scripted', 'return { status = obj.status.mood }');
    const app = await createApp(controller, {
      files: { 'app.yaml': yaml(custom('Scripted'), inWave(1, configMap('next'))) },
    });
    await app.expectCondition('HealthCheckWarning', /_Scripted in argocd-cm failed: line 1: .* Correct the script/);
    await app.expectStatus(waitingFor('Scripted'));
    expect(await names(app, 'configmaps')).toEqual([]);

    await setScript('Scripted', says('mended'));
    expect((await app.expectLive()).conditions).toBeUndefined();
    await setScript('Scripted', says('resting', 'Suspended'));
    await app.expectStatus({ health: { status: 'Suspended', message: expect.stringContaining('resting') } });
  });

  it('reports an endless script once, keeps the objects, and serves other apps', async () => {
    await setScript('Loop', 'while true do end');
    const many = Array.from({ length: 100 }, (_, index) => custom('Loop', `n${index}`));
    const [app, other] = await Promise.all([
      createApp(controller, { files: { 'app.yaml': yaml(...many) } }),
      createApp(controller, { files: { 'app.yaml': yaml(configMap('settings')) } }),
    ]);
    await other.expectLive();
    await app.expectStatus({
      sync: { status: 'Synced' },
      health: { status: 'Unknown' },
      conditions: [{ type: 'HealthCheckWarning', message: expect.stringMatching(/limit of 1 s\. Look in it/) }],
    });
    expect(await names(app, `loops.${group}`)).toHaveLength(100);
    await setScript('Loop', says('mended'));
    await app.expectLive();
  });

  it('runs the scripts of serve --customizations', async () => {
    const app = await createApp(controller, { files: { 'app.yaml': yaml(custom('Filed')) } });
    const { health } = await app.expectStatus({ health: { status: 'Degraded' } });
    expect(health.message).toContain('from the folder');
  });
});

it('runs the scripts of apply --customizations', async () => {
  const flags = ['--kubeconfig', kubeconfig, '-n', await freshNamespace(), '--customizations', customizations];
  const ended = await davit(['apply', '-', '--name', 'filed', '--yes', ...flags], { input: yaml(custom('Filed')) });
  expect(ended).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is Degraded: from the folder') });
});

describe.concurrent('an app of apps', () => {
  /** A root whose folder comes to hold one Application and, a wave later, the ConfigMap `after`. */
  async function rootOf(files: Record<string, string>) {
    const root = await createApp(controller, {
      files: { 'root/keep.yaml': yaml(configMap('before')), ...files },
      source: { path: 'root' },
    });
    await root.expectLive();
    const application = (name: string, path: string, syncPolicy: object = AUTOMATED): KubeObject => ({
      ...object('argoproj.io/v1alpha1', 'Application', name),
      metadata: { name, namespace: controller.namespace },
      spec: {
        project: 'default',
        source: { repoURL: root.repository.url, path },
        destination: { server: IN_CLUSTER, namespace: root.namespace },
        syncPolicy,
      },
    });
    const commit = (child: KubeObject, after = 'after') =>
      root.repository.commit({ 'root/tree.yaml': yaml(child, inWave(1, configMap(after))) });
    return { root, application, commit, childName: `${root.name}-child` };
  }

  it('waits for a child until it is Healthy for its current spec', async () => {
    const unready = (name: string) => ({ ...custom('Widget', name), spec: { replicas: 1 } });
    const { root, application, commit, childName } = await rootOf({
      'v1/app.yaml': yaml(configMap('child')),
      'v2/app.yaml': yaml(configMap('child'), unready('one')),
    });
    await commit(application(childName, 'v1'));
    await root.expectLive();
    expect(await names(root, 'configmaps')).toEqual(['after', 'before', 'child']);

    await kubectlWithInput(
      { ...unready('one'), status: { readyReplicas: 0 } },
      '-n',
      root.namespace,
      'create',
      '-f',
      '-',
    );
    await commit(application(childName, 'v2'), 'later');
    await root.expectStatus(waitingFor('readyReplicas is 0 of 1'));
    expect(await names(root, 'configmaps')).not.toContain('later');
    await patch(root.namespace, `widgets.${group}/one`, { status: { readyReplicas: 1 } });
    await root.expectLive();
    expect(await names(root, 'configmaps')).toContain('later');
  });

  it('waits for a person to sync a child that has no automated sync', async () => {
    const { root, application, commit, childName } = await rootOf({ 'child/app.yaml': yaml(configMap('child')) });
    await commit(application(childName, 'child', {}));
    await root.expectStatus(waitingFor('Waiting for a person to sync it'));
    expect(await names(root, 'configmaps')).toEqual(['before']);
    await patch(controller.namespace, `applications/${childName}`, { operation: { sync: {} } });
    await root.expectLive();
    expect(await names(root, 'configmaps')).toEqual(['after', 'before', 'child']);
  });

  it("stops at a child's failed sync", async () => {
    const { root, application, commit, childName } = await rootOf({ 'child/app.yaml': yaml(configMap('Not_A_Name')) });
    await commit(application(childName, 'child', { ...AUTOMATED, retry: { limit: 0 } }));
    await root.expectStatus({
      health: { status: 'Degraded' },
      operationState: { message: expect.stringContaining('Its sync failed') },
    });
    expect(await names(root, 'configmaps')).toEqual(['before']);
  });

  it('does not wait for itself', async () => {
    const { root, application, commit } = await rootOf({});
    await commit(application(root.name, 'root'));
    await root.expectLive();
    expect(await names(root, 'configmaps')).toContain('after');
  });
});
