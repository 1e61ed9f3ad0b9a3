import { describe, expect, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { blockersOf } from '../../src/sync/plan/waves.ts';
import { newApp, type TestApp, until } from './app.ts';
import { configMap, deployment, inWave, object, pod, secret, service, serviceAccount, unique } from './objects.ts';
import { checked, declareWebhook, startWebhook } from './webhook.ts';

const settings = configMap('settings');

/** Fails for these reasons, and writes nothing. */
async function expectStopped(app: TestApp, objects: KubeObject[], ...reasons: string[]): Promise<string> {
  const audit = await app.audit();
  const { plan, failure } = await app.attempt(objects);
  expect(blockersOf(plan).map(({ reason }) => reason)).toEqual(reasons);
  expect(await audit.writes()).toEqual([]);
  return failure?.message ?? '';
}

async function appWithPort() {
  const app = await newApp();
  await app.sync([settings, service('old', { type: 'NodePort' })]);
  const { nodePort } = (await app.read(service('old'))).spec.ports[0];
  const onPort = (name: string, port = 80) => service(name, { type: 'NodePort', ports: [{ port, nodePort }] });
  return { app, onPort };
}

describe.concurrent('rejections', () => {
  it('are all reported together, from every wave, with nothing written or pruned', async () => {
    const app = await newApp();
    await app.sync([configMap('old')]);
    const ports = ['http', 'web'].map((name) => ({ name, containerPort: 80 }));
    const message = await expectStopped(
      app,
      [
        settings,
        configMap('numbers', { port: 80 }),
        service('web', { ports: [{ port: 99_999 }] }),
        deployment('typo', { container: { imagePullPolcy: 'Always' } }),
        inWave(1, deployment('ports', { container: { ports } })),
        inWave(1, deployment('word', { container: { imagePullPolicy: 'immutable' } })),
      ],
      'InvalidObject',
      'InvalidObject',
      'UnknownField',
      'InvalidObject',
      'InvalidObject',
    );
    expect(message.replaceAll(`${app.namespace}/`, '').split('\n')).toEqual([
      'app.yaml:2: ConfigMap numbers: .data.port: expected string, got 80. Put the value in quotes.',
      expect.stringMatching(/^app.yaml:3: Service web: spec.ports\[0\].port: Invalid value: 99999: must be between/),
      expect.stringMatching(
        /^app.yaml:4: Deployment typo: Unknown field spec.*containers\[name="main"\].imagePullPolcy\./,
      ),
      expect.stringMatching(
        /^app.yaml:5: .*ports: duplicate entries for key \[containerPort=80.* Keep one of the entries/,
      ),
      expect.stringMatching(/^app.yaml:6: .*imagePullPolicy: Unsupported value: "immutable"/),
    ]);
  });

  it('name a missing right', async () => {
    const app = await newApp({ restricted: true });
    await app.grant({ configmaps: ['*'], secrets: ['get', 'list'] });
    const message = await expectStopped(app, [settings, inWave(1, secret('login', {}))], 'Forbidden');
    expect(message).toMatch(/cannot patch resource "secrets"/);
  });

  it('by a policy stop their own wave, which is checked again when its turn comes', async (context) => {
    const app = await newApp();
    await startWebhook(app, context, async ({ data }) =>
      data.needs && !(await app.has(configMap(data.needs))) ? 'It lacks what it needs' : undefined,
    );
    const needy = checked('needy', { needs: 'settings' });
    await expectStopped(app, [settings, needy], 'Denied');

    const second = [checked('hopeless', { needs: 'nothing' }), configMap('bystander')].map((each) => inWave(2, each));
    const { results } = await app.attempt([settings, inWave(1, needy), ...second]);
    expect(results).toEqual({
      'ConfigMap/settings': 'created',
      'ConfigMap/needy': 'created',
      'ConfigMap/hopeless': 'failed',
    });
  });
});

describe.concurrent('no rejection is', () => {
  it('a ServiceAccount or a class that comes with the pod', async () => {
    const app = await newApp();
    const priority = object('scheduling.k8s.io/v1', 'PriorityClass', unique('high'), { value: 1 });
    const runtime = object('node.k8s.io/v1', 'RuntimeClass', unique('safe'), { handler: 'safe' });
    const web = pod('web', { pod: { serviceAccountName: 'web' } });
    await expectStopped(app, [web, service('web')], 'Forbidden');
    await expectStopped(app, [web, inWave(1, serviceAccount('web'))], 'Forbidden');

    const urgent = pod('urgent', { pod: { priorityClassName: priority.metadata.name } });
    const safe = pod('safe', { pod: { runtimeClassName: runtime.metadata.name } });
    const { results } = await app.sync([web, urgent, safe, serviceAccount('web'), priority, runtime], { wait: false });
    expect(results).toMatchObject({ 'Pod/web': 'created', 'Pod/urgent': 'created', 'Pod/safe': 'created' });
  });

  it('a Role that comes with its binding', async () => {
    const app = await newApp({ restricted: true });
    const verbs = ['get', 'list', 'create', 'update', 'patch'];
    const RBAC = 'rbac.authorization.k8s.io';
    await app.grant({ configmaps: verbs, [`roles.${RBAC}`]: verbs, [`rolebindings.${RBAC}`]: verbs });
    const role = object(`${RBAC}/v1`, 'Role', 'reader', {
      rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get'] }],
    });
    const binding = object(`${RBAC}/v1`, 'RoleBinding', 'web', {
      roleRef: { apiGroup: RBAC, kind: 'Role', name: 'reader' },
    });
    await expectStopped(app, [binding], 'NotFound');
    expect((await app.sync([binding, role])).results['RoleBinding/web']).toBe('created');
  });

  it('a webhook whose backend comes with the app, in that wave or before', async (context) => {
    const app = await newApp();
    const backend = service('guard');
    await declareWebhook(app, 'guard');
    await expectStopped(app, [settings, checked('one')], 'WebhookUnavailable');
    await expectStopped(app, [checked('one'), inWave(1, backend)], 'WebhookUnavailable');

    let isWaiting = false;
    const syncing = app.sync([checked('one'), backend], {
      onProgress: ({ type }) => (isWaiting ||= type === 'waiting'),
    });
    await until(() => isWaiting);
    expect(await app.has(backend)).toBe(true);
    // Stands in for the backend's pods coming up.
    await startWebhook(app, context, async () => undefined);
    expect((await syncing).outcomes).toMatchObject([{ name: 'guard' }, { name: 'one', result: 'created' }]);
  });

  it('a name that a webhook says is held by an object about to be pruned', async (context) => {
    const app = await newApp();
    await startWebhook(app, context, async ({ metadata }) =>
      metadata.name === 'new' && (await app.has(configMap('old'))) ? 'The host is already defined in old' : undefined,
    );
    await app.sync([checked('old')]);
    const { outcomes } = await app.sync([checked('new')]);
    expect(outcomes).toMatchObject([
      { name: 'old', result: 'deleted' },
      { name: 'new', result: 'created' },
    ]);
  });

  it('a node port held by a Service about to be pruned', async () => {
    const { app, onPort } = await appWithPort();
    await expectStopped(app, [onPort('old'), onPort('new')], 'AlreadyAllocated');
    await expectStopped(app, [onPort('new', 99_999)], 'InvalidObject');
    expect((await app.attempt([onPort('new')], { prune: false })).failure?.reason).toBe('AlreadyAllocated');
    expect((await app.attempt([onPort('new')], { options: ['Prune=confirm'] })).failure?.reason).toBe(
      'AlreadyAllocated',
    );

    const { outcomes } = await app.sync([onPort('new')]);
    expect(outcomes.map(({ name, result }) => `${name} ${result}`)).toEqual([
      'old deleted',
      'new created',
      'settings deleted',
    ]);
  });

  it('a node port that an earlier wave gives up', async () => {
    const { app, onPort } = await appWithPort();
    const { results } = await app.sync([service('old'), inWave(1, onPort('new'))]);
    expect(results).toMatchObject({ 'Service/old': 'updated', 'Service/new': 'created' });
  });

  it('a quota that is being raised, or that a prune frees', async () => {
    const app = await newApp();
    const quota = (secrets: string) => object('v1', 'ResourceQuota', 'limits', { spec: { hard: { secrets } } });
    const [one, two, three] = [secret('one', {}), secret('two', {}), secret('three', {})];
    await app.sync([one]);
    await app.sync([quota('1'), one]);
    await until(async () => (await app.read(quota('1'))).status.used?.secrets === '1');
    await expectStopped(app, [quota('1'), one, two], 'Forbidden');
    expect((await app.sync([quota('2'), one, two])).results['Secret/two']).toBe('created');
    expect((await app.sync([quota('2'), one, three])).results).toMatchObject({
      'Secret/two': 'deleted',
      'Secret/three': 'created',
    });
  });
});
