import { describe, expect as like, it } from 'vitest';
import { PODS } from '../../src/kube/resource.ts';
import { parseKind } from '../../src/model/identity.ts';
import type { KubeObject } from '../../src/model/object.ts';
import { admin, freshNamespace, kubectl, kubectlWithInput } from '../support/cluster.ts';

const namespace = await freshNamespace('node');
await kubectl('wait', '-n', namespace, '--for=create', 'serviceaccount/default');
const apis = await admin.discovery.current();
const resourceOf = (kind: string) => apis.find(parseKind(kind))!;
const containers = [{ name: 'main', image: 'example.test/app:1' }];
const annotated = (marks: Record<string, string>) =>
  Object.fromEntries(Object.entries(marks).map(([key, value]) => [`sandbox.davit.dev/${key}`, value]));

/** Creates an object, and returns a function that reads it. */
async function create(kind: string, name: string, spec: object, annotations?: Record<string, string>) {
  const resource = resourceOf(kind);
  const apiVersion = resource.group ? `${resource.group}/${resource.version}` : resource.version;
  const object: KubeObject = { apiVersion, kind: resource.kind, metadata: { name, namespace, annotations }, spec };
  await admin.create(resource, object);
  return (): Promise<any> => admin.get(resource, object.metadata);
}

function workload(name: string, marks: Record<string, string> = {}) {
  const labels = { app: name };
  const template = { metadata: { labels, annotations: annotated(marks) }, spec: { containers } };
  return { selector: { matchLabels: labels }, template };
}

const waiting = (reason: string, message = '') => ({
  containerStatuses: [{ ready: false, state: { waiting: { reason, message: like.stringContaining(message) } } }],
});
const condition = (type: string, status: string) => ({
  conditions: like.arrayContaining([like.objectContaining({ type, status })]),
});

describe.concurrent('the simulated node', () => {
  it.for<[string, string, Record<string, string>, object]>([
    ['plain', 'Always', {}, { phase: 'Running', ...condition('Ready', 'True') }],
    ['once', 'Never', {}, { phase: 'Succeeded', containerStatuses: [{ state: { terminated: { exitCode: 0 } } }] }],
    ['retried', 'OnFailure', {}, { phase: 'Succeeded' }],
    ['crash', 'Always', { outcome: 'crash' }, { phase: 'Running', ...waiting('CrashLoopBackOff') }],
    ['crash-once', 'Never', { outcome: 'crash' }, { phase: 'Failed' }],
    ['fail', 'Always', { outcome: 'fail' }, { phase: 'Failed', ...condition('Ready', 'False') }],
    ['pull', 'Always', { outcome: 'image-pull-error' }, { phase: 'Pending', ...waiting('ImagePullBackOff', 'app:1') }],
    ['unready', 'Always', { outcome: 'never-ready' }, { phase: 'Running', ...condition('Ready', 'False') }],
    [
      'slow',
      'Always',
      { delay: '1h' },
      { containerStatuses: [{ state: { waiting: { reason: 'ContainerCreating' } } }] },
    ],
    ['slow-once', 'Never', { delay: '1h' }, { phase: 'Running' }],
    ['typo', 'Always', { outcome: 'crush' }, waiting('CreateContainerConfigError', 'Write one of crash')],
    ['no-unit', 'Always', { delay: '5' }, waiting('CreateContainerConfigError', 'such as 500ms')],
    ['too-slow', 'Always', { delay: '999h' }, waiting('CreateContainerConfigError', 'up to 24h')],
  ])('reports the pod %s (restartPolicy %s, %j)', async ([name, restartPolicy, marks, status], { expect }) => {
    const read = await create('Pod', name, { containers, restartPolicy }, annotated(marks));
    await expect.poll(read).toMatchObject({ status });
  });

  it('makes a slow pod ready after its delay, with its init containers done', async ({ expect }) => {
    const initContainers = [
      { name: 'prepare', image: 'prepare' },
      { name: 'sidecar', image: 'sidecar', restartPolicy: 'Always' },
    ];
    const started = performance.now();
    const read = await create('Pod', 'late', { containers, initContainers }, annotated({ delay: '1.5s' }));
    await expect.poll(read).toMatchObject({ status: condition('Ready', 'True') });
    expect(performance.now() - started).toBeGreaterThan(1500);
    expect((await read()).status).toMatchObject({
      ...condition('PodScheduled', 'True'),
      podIP: like.stringMatching(/^10\.244\./),
      initContainerStatuses: [{ state: { terminated: { exitCode: 0 } } }, { state: { running: {} } }],
    });
  });

  it('follows a changed annotation, and finishes a deletion', async ({ expect }) => {
    const read = await create('Pod', 'mended', { containers }, annotated({ outcome: 'crash' }));
    await expect.poll(read).toMatchObject({ status: waiting('CrashLoopBackOff') });
    await kubectl('annotate', '-n', namespace, 'pod/mended', 'sandbox.davit.dev/outcome-');
    await expect.poll(read).toMatchObject({ status: condition('Ready', 'True') });
    expect(await admin.delete(PODS, { namespace, name: 'mended' })).toBe('terminating');
    await expect.poll(read).toBeUndefined();
  });

  it('rolls out a Deployment and a DaemonSet, and lets their pods be collected', async ({ expect }) => {
    const deployment = await create('Deployment.apps', 'web', { ...workload('web'), replicas: 3 });
    const daemonSet = await create('DaemonSet.apps', 'agent', workload('agent'));
    await expect.poll(deployment).toMatchObject({ status: { availableReplicas: 3 } });
    await expect.poll(daemonSet).toMatchObject({ status: { numberReady: 1 } });

    const pods = (): Promise<any[]> => admin.list(PODS, { namespace, labelSelector: 'app=web' });
    expect(new Set((await pods()).map((pod) => pod.status.podIP)).size).toBe(3);
    await admin.delete(resourceOf('Deployment.apps'), { namespace, name: 'web' });
    await expect.poll(pods).toEqual([]);
  });

  it("crashes a Deployment's failing pod, which would otherwise be replaced without end", async ({ expect }) => {
    await create('Deployment.apps', 'doomed', workload('doomed', { outcome: 'fail' }));
    await expect
      .poll(() => admin.list(PODS, { namespace, labelSelector: 'app=doomed' }))
      .toMatchObject([{ status: waiting('CrashLoopBackOff') }]);
  });

  it.for<[string, Record<string, string>, object]>([
    ['Complete', {}, {}],
    ['Failed', { outcome: 'fail' }, {}],
    ['Failed', { delay: '1h' }, { activeDeadlineSeconds: 2 }],
  ])('ends a Job as %s (%j, %j)', async ([type, marks, limits], { expect }) => {
    const template = { metadata: { annotations: annotated(marks) }, spec: { containers, restartPolicy: 'Never' } };
    const name = ['job', ...Object.keys(marks)].join('-');
    const read = await create('Job.batch', name, { template, backoffLimit: 0, ...limits });
    await expect.poll(read).toMatchObject({ status: condition(type, 'True') });
  });

  it("binds a StatefulSet's claim, and removes the volume with it", async ({ expect }) => {
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '3Gi' } } };
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec }];
    const read = await create('StatefulSet.apps', 'db', { ...workload('db'), volumeClaimTemplates });
    await expect.poll(read).toMatchObject({ status: { readyReplicas: 1 } });

    const claim: any = await admin.get(resourceOf('PersistentVolumeClaim'), { namespace, name: 'data-db-0' });
    expect(claim.status).toMatchObject({ phase: 'Bound', capacity: { storage: '3Gi' } });
    await kubectl('delete', '-n', namespace, 'statefulset/db', 'pvc/data-db-0');
    const volume = () => admin.get(resourceOf('PersistentVolume'), { name: claim.spec.volumeName });
    await expect.poll(volume).toBeUndefined();
  });

  it('gives an address to an Ingress and to a load balancer that names no class', async ({ expect }) => {
    const spec = { type: 'LoadBalancer', ports: [{ port: 80 }] };
    const classed = await create('Service', 'classed', { ...spec, loadBalancerClass: 'example.test/other' });
    const service = await create('Service', 'public', spec);
    const defaultBackend = { service: { name: 'public', port: { number: 80 } } };
    const ingress = await create('Ingress.networking.k8s.io', 'public', { defaultBackend });
    for (const read of [service, ingress]) {
      await expect.poll(read).toMatchObject({ status: { loadBalancer: { ingress: [{ ip: '192.0.2.2' }] } } });
    }
    expect((await classed()).status.loadBalancer).toEqual({});
  });

  it('fails a call to a webhook inside the cluster, and says why', async ({ expect }) => {
    await create('Service', 'webhook', { ports: [{ port: 443 }] });
    const webhook = {
      name: 'check.example.test',
      clientConfig: { service: { namespace, name: 'webhook' } },
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations: ['CREATE'] }],
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    const [apiVersion, kind] = ['admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration'];
    await kubectlWithInput({ apiVersion, kind, metadata: { name: namespace }, webhooks: [webhook] }, 'create', '-f-');
    await expect
      .poll(() => kubectl('create', 'secret', 'generic', 'probe', '-n', namespace, '--dry-run=server').catch(String))
      .toContain('no-container-runs-in-a-sandbox');
  });
});
