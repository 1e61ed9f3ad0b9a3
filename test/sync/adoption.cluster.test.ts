import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, inject, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { run } from '../../src/programs/run.ts';
import { formatPath } from '../../src/sync/fields/field-set.ts';
import type { Plan } from '../../src/sync/plan/plan.ts';
import { kubeconfig, kubectlWithInput } from '../support/cluster.ts';
import { actionsOf, newApp, pathsOf, type TestApp, until } from './app.ts';
import { configMap, deployment, object, secret, service } from './objects.ts';

type Deployer = (app: TestApp, objects: KubeObject[]) => Promise<unknown>;

function kubectl(...args: string[]): Deployer {
  return ({ namespace }, items) =>
    kubectlWithInput({ apiVersion: 'v1', kind: 'List', items }, ...args, '--namespace', namespace, '--filename=-');
}

function helm(programs: 'tools' | 'helm3'): Deployer {
  return async ({ namespace }, objects) => {
    const chart = await mkdtemp(join(inject('sandbox').dir, 'chart-'));
    await mkdir(join(chart, 'templates'));
    await writeFile(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: shop\nversion: 1.0.0\n');
    for (const each of objects) await writeFile(join(chart, 'templates', `${each.kind}.yaml`), JSON.stringify(each));
    const args = ['install', 'shop', chart, '--kubeconfig', kubeconfig, '--namespace', namespace];
    const options = { env: { HOME: `${chart}-home` }, timeoutMs: 60_000, maxOutputBytes: 2 ** 20 };
    const { exitCode, stderr } = await run(join(inject(programs), 'helm'), args, options);
    if (exitCode !== 0) throw new Error(stderr);
  };
}

const keptIn = ({ changes }: Plan) => changes.flatMap(({ handover }) => handover?.kept.map(formatPath) ?? []).sort();
const containerOf = async (app: TestApp) => (await app.read(deployment('web'))).spec.template.spec.containers[0];

describe.concurrent('adoption', () => {
  const env = [{ name: 'MODE', value: 'live' }];
  const full = [
    deployment('web', {
      container: { env: [...env, { name: 'OLD', value: '1' }], livenessProbe: { httpGet: { port: 80 } } },
      spec: { replicas: 1 },
    }),
    service('web', { ports: [80, 443].map((port) => ({ name: `p${port}`, port })) }),
    configMap('settings', { key: 'value', old: '1' }),
    secret('login', { password: 'correct horse', old: 'battery staple' }),
  ];
  const reduced = [
    deployment('web', { container: { env }, spec: { strategy: { type: 'Recreate' } } }),
    service('web', { ports: [{ name: 'p80', port: 80 }] }),
    configMap('settings'),
    secret('login', { password: 'correct horse' }),
  ];

  it.each([
    ['kubectl apply', kubectl('apply')],
    ['kubectl apply --server-side', kubectl('apply', '--server-side')],
    ['kubectl create', kubectl('create')],
    ['Helm 3', helm('helm3')],
    ['Helm 4', helm('tools')],
    ["Argo CD's field manager", kubectl('apply', '--field-manager=argocd-controller')],
  ])('from %s restarts no pod, and later removes what Git removes', async (_, deploy) => {
    const app = await newApp();
    await deploy(app, full);
    const before = await Promise.all(full.map((each) => app.read(each)));

    const { plan, results } = await app.sync(full);
    expect(Object.values(results)).toEqual(full.map(() => 'adopted'));
    expect(pathsOf(plan).filter((path) => !path.startsWith('metadata.'))).toEqual([]);
    expect(keptIn(plan)).toEqual([]);
    for (const old of before) expect((await app.read(old)).spec).toEqual(old.spec);
    expect((await app.read(full[3]!)).metadata.annotations).not.toHaveProperty([
      'kubectl.kubernetes.io/last-applied-configuration',
    ]);
    const audit = await app.audit();
    await app.sync(full);
    expect([...(await audit.dryRuns()), ...(await audit.writes())]).toEqual([]);

    await app.sync(reduced, { wait: false });
    const [, ports, settings, login] = await Promise.all(reduced.map((each) => app.read(each)));
    expect((await containerOf(app)).env).toEqual(env);
    expect(await containerOf(app)).not.toHaveProperty('livenessProbe');
    expect(ports.spec.ports).toMatchObject([{ port: 80 }]);
    expect([Object.keys(settings.data), Object.keys(login.data)]).toEqual([['key'], ['password']]);
  });

  it('removes at once what the earlier deployer set and Git no longer has', async () => {
    const app = await newApp();
    await kubectl('apply')(app, full);
    const { plan } = await app.sync(reduced, { wait: false });
    expect(pathsOf(plan).filter((path) => !path.startsWith('metadata.'))).toEqual([
      'data.old',
      'data.old',
      'spec.ports[name=p443]',
      'spec.replicas',
      'spec.strategy.rollingUpdate',
      'spec.strategy.type',
      'spec.template.spec.containers[name=main].env[name=OLD]',
      'spec.template.spec.containers[name=main].livenessProbe',
    ]);
    expect((await containerOf(app)).env).toEqual(env);
    expect(Object.keys((await app.read(reduced[3]!)).data)).toEqual(['password']);
  });

  it('reports and keeps fields that were added by hand before it, but not after', async () => {
    const app = await newApp();
    const web = deployment('web', { container: { env } });
    await kubectl('apply')(app, [web]);
    await app.kubectl('set', 'env', 'deployment/web', 'DEBUG=1', 'MODE=test');
    await app.kubectl('set', 'resources', 'deployment/web', '--limits=cpu=1');
    expect(keptIn((await app.sync([web])).plan)).toEqual([
      'spec.template.spec.containers[name=main].env[name=DEBUG]',
      'spec.template.spec.containers[name=main].resources.limits.cpu',
    ]);

    await app.kubectl('set', 'env', 'deployment/web', 'LATER=1');
    await app.sync([deployment('web', { container: { env, image: 'shop:2' } })]);
    expect(await containerOf(app)).toMatchObject({
      env: [...env, { name: 'DEBUG', value: '1' }],
      resources: { limits: { cpu: '1' } },
    });

    // Once Git has had the field, it is Git's to remove.
    await app.sync([deployment('web', { container: { env: [...env, { name: 'DEBUG', value: '1' }] } })]);
    await app.sync([web]);
    expect((await containerOf(app)).env).toEqual(env);
  });

  it('lets a kept field go with the container that holds it', async () => {
    const app = await newApp();
    const containers = ['main', 'proxy'].map((name) => ({ name, image: 'shop:1' }));
    await kubectl('apply')(app, [deployment('web', { pod: { containers } })]);
    await app.kubectl('set', 'env', 'deployment/web', '--containers=proxy', 'DEBUG=1');
    const { plan } = await app.sync([deployment('web')]);
    expect(keptIn(plan)).toEqual([]);
    expect((await app.read(deployment('web'))).spec.template.spec.containers).toMatchObject([{ name: 'main' }]);
  });

  it('keeps the values given to kubectl create secret', async () => {
    const app = await newApp();
    await app.kubectl('create', 'secret', 'generic', 'login', '--from-literal=token=only here');
    const { plan } = await app.sync([object('v1', 'Secret', 'login')]);
    expect(keptIn(plan)).toEqual(['data.token']);
    expect((await app.read(secret('login', {}))).data).toEqual({ token: btoa('only here') });
  });

  it('keeps the other fields of an object that has no record of who set them', async () => {
    const app = await newApp();
    await app.create(configMap('settings', { key: 'value', unknown: '1', old: '1' }));
    await app.patch(configMap('settings'), { metadata: { managedFields: [{}] } });
    await app.sync([configMap('settings', { key: 'value', old: '1' })]);
    await app.sync([configMap('settings')]);
    expect((await app.read(configMap('settings'))).data).toEqual({ key: 'value', unknown: '1' });
  });

  it('takes over objects whose specs cannot change', async () => {
    const app = await newApp();
    const template = { metadata: { labels: { app: 'db' } }, spec: { containers: [{ name: 'db', image: 'db:1' }] } };
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const objects = [
      object('v1', 'PersistentVolumeClaim', 'data', { spec: claim }),
      object('v1', 'Pod', 'db', { spec: { ...template.spec, automountServiceAccountToken: false } }),
      object('batch/v1', 'Job', 'seed', { spec: { template: { spec: { ...template.spec, restartPolicy: 'Never' } } } }),
      object('apps/v1', 'StatefulSet', 'db', {
        spec: {
          replicas: 0,
          selector: { matchLabels: { app: 'db' } },
          template,
          volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }],
        },
      }),
      service('db', { type: 'NodePort' }),
    ];
    await until(() => app.has(object('v1', 'ServiceAccount', 'default')));
    await kubectl('apply')(app, objects);
    const { plan, results } = await app.sync(objects, { wait: false });
    expect(Object.values(results)).toEqual(objects.map(() => 'adopted'));
    expect(pathsOf(plan).filter((path) => !path.startsWith('metadata.'))).toEqual([]);
    expect(Object.values(actionsOf(await app.plan(objects)))).toEqual(objects.map(() => 'unchanged'));
  });

  it('takes over an object that was applied at another API version', async () => {
    const app = await newApp();
    const base = { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 5 };
    const scaler = (version: string, spec: object) =>
      object(`autoscaling/${version}`, 'HorizontalPodAutoscaler', 'web', { spec: { ...base, ...spec } });
    const metrics = [
      { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 50 } } },
    ];
    await kubectl('apply')(app, [scaler('v1', { minReplicas: 2, targetCPUUtilizationPercentage: 50 })]);
    await app.sync([scaler('v2', { metrics })], { wait: false });
    expect((await app.read(scaler('v2', {}))).spec).toEqual({ ...base, minReplicas: 1, metrics });
    expect(pathsOf(await app.plan([scaler('v2', { metrics })]))).toEqual([]);
  });

  it('says when a kept field stands in the way of Git', async () => {
    const app = await newApp();
    const web = deployment('web', { container: { livenessProbe: { httpGet: { port: 80 } } } });
    await kubectl('apply')(app, [web]);
    const containers = [{ name: 'main', livenessProbe: { httpGet: null, exec: { command: ['true'] } } }];
    await app.kubectl(
      'patch',
      'deployment/web',
      '--patch',
      JSON.stringify({ spec: { template: { spec: { containers } } } }),
    );
    expect((await app.attempt([web])).failure?.fix).toContain('set by hand before adoption');
  });

  it('takes over a workload with a repeated variable', async () => {
    const app = await newApp();
    const web = deployment('web', { container: { env: [{ name: 'MODE', value: 'test' }, ...env] } });
    await kubectl('apply')(app, [web]);
    await app.sync([web]);
    expect((await containerOf(app)).env).toEqual(env);
    expect(actionsOf(await app.plan([web]))).toEqual({ 'Deployment/web': 'unchanged' });
  });
});
