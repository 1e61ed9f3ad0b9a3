import { describe, expect, inject, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { run } from '../../src/programs/run.ts';
import { Verified } from '../../src/sync/plan/verified.ts';
import { kubeconfig } from '../support/cluster.ts';
import { actionsOf, newApp, pathsOf, type TestApp, until } from './app.ts';
import { configMap, customKind, deployment, object, service, withMetadata } from './objects.ts';

const POD = 'spec.template.spec';
const MAIN = `${POD}.containers[name=main]`;
const web = deployment('web', {
  container: { env: [{ name: 'MODE', value: 'live' }], readinessProbe: { httpGet: { port: 80 } } },
  pod: { volumes: [{ name: 'cache', emptyDir: {} }] },
});

type Act = (app: TestApp) => Promise<unknown>;

const kubectl =
  (...args: string[]): Act =>
  (app) =>
    app.kubectl(...args);
const patchPod = (spec: object): Act =>
  kubectl('patch', 'deployment/web', '--patch', JSON.stringify({ spec: { template: { spec } } }));
const patchMain = (fields: object): Act => patchPod({ containers: [{ name: 'main', ...fields }] });

/** The real `kubectl edit`, with sed as the editor. */
function edit(target: string, script: string): Act {
  return async ({ namespace }) => {
    const env = { ...process.env, KUBE_EDITOR: `sed -i.bak ${script}`, TMPDIR: inject('sandbox').dir };
    const args = ['--kubeconfig', kubeconfig, '--cache-dir=', '--namespace', namespace, 'edit', target];
    const { exitCode, stderr } = await run('kubectl', args, { env, timeoutMs: 60_000, maxOutputBytes: 2 ** 20 });
    if (exitCode !== 0) throw new Error(stderr);
  };
}

async function expectInSync(app: TestApp, objects: KubeObject[]): Promise<void> {
  expect(new Set(Object.values(actionsOf(await app.plan(objects))))).toEqual(new Set(['unchanged']));
}

describe.concurrent("a person's change is drift, and is undone", () => {
  it.each<[string, KubeObject, Act, string[]]>([
    ['an edited value', web, edit('deployment/web', 's/shop:1/shop:9/'), [`${MAIN}.image`]],
    ['an edited default', web, edit('deployment/web', 's/ClusterFirst/Default/'), [`${POD}.dnsPolicy`]],
    ['a removed field', web, patchMain({ readinessProbe: null }), [`${MAIN}.readinessProbe`]],
    ['an added field', web, patchMain({ args: ['--debug'] }), [`${MAIN}.args`]],
    ['an added variable', web, kubectl('set', 'env', 'deployment/web', 'DEBUG=1'), [`${MAIN}.env[name=DEBUG]`]],
    [
      'an added container',
      web,
      patchPod({ containers: [{ name: 'debug', image: 'shell' }] }),
      [`${POD}.containers[name=debug]`],
    ],
    [
      'a probe of another type',
      web,
      patchMain({ readinessProbe: { httpGet: null, exec: { command: ['true'] } } }),
      [`${MAIN}.readinessProbe.exec`, `${MAIN}.readinessProbe.httpGet`],
    ],
    [
      'a volume of another type',
      web,
      patchPod({ volumes: [{ name: 'cache', emptyDir: null, secret: { secretName: 'cache' } }] }),
      [`${POD}.volumes[name=cache].emptyDir`, `${POD}.volumes[name=cache].secret`],
    ],
    [
      'a variable from another source',
      web,
      patchMain({ env: [{ name: 'MODE', value: null, valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }] }),
      [`${MAIN}.env[name=MODE].value`, `${MAIN}.env[name=MODE].valueFrom`],
    ],
    ['a label', web, kubectl('label', 'deployment/web', 'tier=gold'), ['metadata.labels.tier']],
    ['an annotation', web, kubectl('annotate', 'deployment/web', 'note=hi'), ['metadata.annotations.note']],
    ['scaling, where Git sets replicas', web, kubectl('scale', 'deployment/web', '--replicas=1'), ['spec.replicas']],
    [
      "a Service's port",
      service('web'),
      edit('service/web', 's/80$/81/'),
      ['spec.ports[0].port', 'spec.ports[0].targetPort'],
    ],
    [
      "a key in a Service's selector",
      service('web'),
      kubectl('patch', 'service/web', '--patch', '{"spec":{"selector":{"canary":"yes"}}}'),
      ['spec.selector.canary'],
    ],
  ])('%s', async (_, wanted, act, paths) => {
    const app = await newApp();
    await app.sync([wanted]);
    const before = await app.read(wanted);
    await act(app);

    const { plan } = await app.sync([wanted], { wait: false });
    expect(pathsOf(plan)).toEqual(paths);
    const { spec, metadata } = await app.read(wanted);
    expect(spec).toEqual(before.spec);
    expect(metadata.labels).toEqual(before.metadata.labels);
    await expectInSync(app, [wanted]);
  });

  it('an added field of a custom resource', async () => {
    const app = await newApp();
    const widget = customKind();
    const objects = [
      widget.crd({ v1: { size: { type: 'integer' }, colour: { type: 'string' } } }),
      widget.object('one'),
    ];
    await app.sync(objects);
    await app.patch(widget.object('one'), { spec: { colour: 'red' } }, 'kubectl-patch');
    expect(pathsOf((await app.sync(objects)).plan)).toEqual(['spec.colour']);
    expect((await app.read(widget.object('one'))).spec).toEqual({ size: 1 });
  });

  it('even when the sync was cut between taking the field over and removing it', async () => {
    let writesLeft = Infinity;
    const beforeWrite = () => {
      if (writesLeft-- === 0) throw new Error('Cut.');
    };
    const app = await newApp({ beforeWrite });
    await app.sync([configMap('settings')]);
    await app.patch(configMap('settings'), { data: { extra: 'x' } }, 'kubectl-edit');
    writesLeft = 2;
    expect((await app.attempt([configMap('settings')])).failure?.message).toBe('Cut.');
    expect(pathsOf((await app.sync([configMap('settings')])).plan)).toEqual(['data.extra']);
  });
});

describe.concurrent('no drift', () => {
  const released = (base: KubeObject): KubeObject => withMetadata(base, { labels: { release: 'next' } });
  const autoscaled = deployment('web', { spec: { replicas: undefined } });
  const sidecar = { name: 'proxy', image: 'proxy:1' };

  it.each<[string, KubeObject, Act]>([
    ['kubectl rollout restart', web, kubectl('rollout', 'restart', 'deployment/web')],
    ['scaling, where Git leaves replicas out', autoscaled, kubectl('scale', 'deployment/web', '--replicas=0')],
    [
      'control annotations and keep marks',
      web,
      kubectl(
        'annotate',
        'deployment/web',
        'argocd.argoproj.io/sync-options=Prune=false',
        'helm.sh/resource-policy=keep',
      ),
    ],
    [
      "a controller's fields",
      web,
      async (app) => {
        const { containers } = (await app.read(web)).spec.template.spec;
        const template = { spec: { containers: [...containers, sidecar], priorityClassName: 'high' } };
        await app.patch(web, { metadata: { labels: { scanned: 'yes' } }, spec: { template } });
      },
    ],
  ])('in %s, now or at the next release', async (_, wanted, act) => {
    const app = await newApp();
    await app.sync([wanted], { wait: false });
    await act(app);
    const before = await app.read(wanted);
    await expectInSync(app, [wanted]);

    expect(pathsOf((await app.sync([released(wanted)], { wait: false })).plan)).toEqual(['metadata.labels.release']);
    const after = await app.read(wanted);
    expect(after.spec).toEqual(before.spec);
    expect(after.metadata.labels).toMatchObject(before.metadata.labels);
    expect(Object.keys(after.metadata.annotations)).toEqual(
      expect.arrayContaining(Object.keys(before.metadata.annotations)),
    );
  });

  it('in values that the server normalises, which a long-lived process asks about only once', async () => {
    const app = await newApp();
    const resources = { requests: { cpu: 0.5, memory: '1024Mi' } };
    const wanted = [deployment('web', { container: { resources, env: [{ name: 'EMPTY', value: '' }], args: [] } })];
    await app.sync(wanted);
    expect((await app.read(web)).spec.template.spec.containers[0].resources.requests).toEqual({
      cpu: '500m',
      memory: '1Gi',
    });

    const audit = await app.audit();
    const context = { verified: new Verified() };
    for (let round = 0; round < 3; round++) await app.sync(wanted, { context });
    expect(await audit.writes()).toEqual([]);
    expect(await audit.dryRuns()).toEqual(['patch deployments/web']);

    await app.kubectl('set', 'resources', 'deployment/web', '--requests=cpu=1');
    expect(pathsOf(await app.plan(wanted, { context }))).toEqual([`${MAIN}.resources.requests.cpu`]);
  });

  it('in the rules that Kubernetes gives an aggregated role', async () => {
    const app = await newApp();
    const role = (name: string, content: object) =>
      object('rbac.authorization.k8s.io/v1', 'ClusterRole', name, content);
    const labels = { 'aggregate-to': app.namespace };
    const whole = role(app.namespace, {
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] },
      rules: [],
    });
    const part = role(`${app.namespace}-part`, { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] });
    const objects = [whole, withMetadata(part, { labels })];
    await app.sync(objects);
    await until(async () => (await app.read(whole)).rules?.length === 1);
    await expectInSync(app, objects);
  });

  it("in Argo Rollouts' hash, whatever Git then does to the selector", async () => {
    const app = await newApp();
    const HASH = 'rollouts-pod-template-hash';
    const selecting = (selector: object) => service('web', { selector });
    const setHash = (hash: string | null) =>
      app.patch(service('web'), { spec: { selector: { [HASH]: hash } } }, 'rollouts-controller');
    const selectorAfter = async (selector: object, meanwhile?: () => Promise<unknown>) => {
      await app.sync([selecting(selector)], { meanwhile });
      await expectInSync(app, [selecting(selector)]);
      return (await app.read(service('web'))).spec.selector;
    };
    await app.sync([selecting({ app: 'web', old: 'yes' })]);
    await setHash('a');
    await expectInSync(app, [selecting({ app: 'web', old: 'yes' })]);

    expect(await selectorAfter({ app: 'web' })).toEqual({ app: 'web', [HASH]: 'a' });
    expect(await selectorAfter({ app: 'web', tier: 'gold' })).toEqual({ app: 'web', tier: 'gold', [HASH]: 'a' });
    expect(await selectorAfter({ app: 'shop' }, () => setHash('b'))).toEqual({ app: 'shop', [HASH]: 'b' });
    await app.patch(service('web'), { spec: { selector: { typo: 'yes' } } }, 'kubectl-edit');
    expect(await selectorAfter({ app: 'shop' })).toEqual({ app: 'shop', [HASH]: 'b' });
    await setHash(null);
    expect(await selectorAfter({ app: 'web' })).toEqual({ app: 'web' });
  });

  it("in a controller's key in a node selector, which hides no key that Git drops", async () => {
    const app = await newApp();
    const on = (nodeSelector: object) => deployment('web', { pod: { nodeSelector } });
    await app.sync([on({ disk: 'ssd', zone: 'a' })]);
    await app.patch(web, { spec: { template: { spec: { nodeSelector: { pool: 'spot' } } } } });
    await expectInSync(app, [on({ disk: 'ssd', zone: 'a' })]);
    await app.sync([on({ disk: 'ssd' })]);
    expect((await app.read(web)).spec.template.spec.nodeSelector).toEqual({ disk: 'ssd', pool: 'spot' });
  });
});
