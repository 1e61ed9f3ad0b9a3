import { describe, expect, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import type { Plan } from '../../src/sync/plan/plan.ts';
import { actionsOf, newApp } from './app.ts';
import {
  annotated,
  configMap,
  customKind,
  deployment,
  job,
  object,
  secret,
  service,
  unique,
  withOptions,
} from './objects.ts';

type Versions = (value: string) => KubeObject;

const template = (app: string) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'main', image: 'shop:1' }] },
});
const frozen: Versions = (key) => ({ ...configMap('settings', { key }), immutable: true });
const claim: Versions = (storageClassName) =>
  object('v1', 'PersistentVolumeClaim', 'data', {
    spec: { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
const clusterWide = unique('class');
const actionOf = async (plan: Promise<Plan>) => Object.values(actionsOf(await plan))[0];

describe.concurrent('a change to an immutable field', () => {
  it.each<[string, Versions]>([
    ['a ConfigMap', frozen],
    ["a Secret's type", (type) => ({ ...secret('login', {}), type })],
    [
      "a Deployment's selector",
      (app) => deployment('web', { spec: { selector: { matchLabels: { app } }, template: template(app) } }),
    ],
    ["a Job's template", (image) => job('seed', { container: { image }, spec: { suspend: true } })],
    [
      "a StatefulSet's service",
      (serviceName) =>
        object('apps/v1', 'StatefulSet', 'db', {
          spec: { replicas: 0, serviceName, selector: { matchLabels: { app: 'db' } }, template: template('db') },
        }),
    ],
    ["a Service's address", (value) => service('web', value === 'one' ? {} : { clusterIP: 'None' })],
    [
      "a binding's role",
      (name) => object('rbac.authorization.k8s.io/v1', 'RoleBinding', 'web', { roleRef: { kind: 'Role', name } }),
    ],
    [
      "a StorageClass's parameters",
      (tier) =>
        object('storage.k8s.io/v1', 'StorageClass', clusterWide, {
          provisioner: 'example.com/disk',
          parameters: { tier },
        }),
    ],
    [
      "a PriorityClass's value",
      (name) => object('scheduling.k8s.io/v1', 'PriorityClass', clusterWide, { value: name === 'one' ? 1 : 2 }),
    ],
  ])('of %s recreates the object only when asked', async (_, version) => {
    const app = await newApp();
    await app.sync([version('one')], { wait: false });
    const { uid } = (await app.read(version('one'))).metadata;

    const { failure } = await app.attempt([version('two')]);
    expect(failure).toMatchObject({ reason: 'ImmutableField', fix: expect.stringContaining('--recreate') });
    expect(failure?.message.length).toBeLessThan(400);
    const { outcomes } = await app.sync([version('two')], { recreate: true, wait: false });
    expect(outcomes).toMatchObject([{ result: 'recreated' }]);
    expect((await app.read(version('two'))).metadata.uid).not.toBe(uid);
  });

  it('can be asked for by a sync option, but not for a kept object', async () => {
    const app = await newApp();
    await app.sync([frozen('one')]);
    expect(await actionOf(app.plan([withOptions('Force=true', frozen('two'))]))).toBe('recreate');
    expect(await actionOf(app.plan([frozen('two')], { options: ['Force=true'] }))).toBe('recreate');
    expect(await actionOf(app.plan([withOptions('Force=false', frozen('two'))], { recreate: true }))).toBe(
      'ImmutableField',
    );
    await app.sync([annotated(frozen('one'), { 'helm.sh/resource-policy': 'keep' })]);
    expect(await actionOf(app.plan([frozen('two')], { recreate: true }))).toBe('ImmutableField');
  });

  it("of a volume needs the volume's own option, and that of a CRD is never forced", async () => {
    const app = await newApp();
    const crd = customKind().crd();
    await app.sync([claim('one'), crd], { wait: false });
    expect(await actionOf(app.plan([claim('two')], { recreate: true, options: ['Force=true'] }))).toBe(
      'ImmutableField',
    );
    expect(await actionOf(app.plan([withOptions('Force=true', claim('two'))]))).toBe('recreate');
    const rescoped = withOptions('Force=true', { ...crd, spec: { ...(crd.spec as object), scope: 'Cluster' } });
    expect(await actionOf(app.plan([rescoped], { recreate: true }))).toBe('ImmutableField');
  });

  it('deletes nothing when the new object is invalid too, or when the change is an ordinary one', async () => {
    const app = await newApp();
    await app.sync([frozen('one'), deployment('web')]);
    const audit = await app.audit();
    const invalid = { ...frozen('two'), data: { 'not a key': 'x' } };
    const { plan } = await app.attempt([invalid, deployment('web', { container: { image: 'shop:2' } })], {
      recreate: true,
    });
    expect(actionsOf(plan)).toEqual({ 'ConfigMap/settings': 'InvalidObject', 'Deployment/web': 'update' });
    expect(await audit.writes()).toEqual([]);
  });

  it("gets a Service's own node port back", async () => {
    const app = await newApp();
    await app.sync([service('web', { type: 'NodePort' })]);
    const { clusterIP, ports } = (await app.read(service('web'))).spec;
    // The first addresses of the range are left for those who choose their own.
    const moved = service('web', { type: 'NodePort', ports, clusterIP: '10.96.0.77' });
    expect((await app.sync([moved], { recreate: true })).results).toEqual({ 'Service/web': 'recreated' });
    expect((await app.read(moved)).spec).toMatchObject({
      ports,
      clusterIP: expect.not.stringMatching(`^${clusterIP}$`),
    });
  });
});
