// Manifests that client-side apply takes, and plain server-side apply refuses or gets wrong.
import { describe, expect, it } from 'vitest';
import { actionsOf, newApp } from './app.ts';
import { configMap, customKind, deployment, job, object, secret, withMetadata } from './objects.ts';

const variable = (name: string, value: string) => ({ name, value });

describe.concurrent('a manifest', () => {
  it('loses a key that is dropped from stringData', async () => {
    const app = await newApp();
    await app.sync([secret('login', { user: 'zoë', password: 'correct horse' })]);
    await app.sync([
      { ...secret('login', { user: 'zoë' }), data: { user: btoa('overridden'), folded: 'YWJj\nZGVm\n' } },
    ]);
    expect((await app.read(secret('login', {}))).data).toEqual({ user: 'em/Dqw==', folded: 'YWJjZGVm' });
  });

  it('may repeat a variable, a port, a pull secret or an address', async () => {
    const app = await newApp();
    const [port, pull] = [{ containerPort: 80 }, { name: 'registry' }];
    const web = deployment('web', {
      container: { env: [variable('A', '1'), variable('B', '2'), variable('A', '3')], ports: [port, port] },
      pod: {
        imagePullSecrets: [pull, pull],
        hostAliases: ['a', 'b'].map((host) => ({ ip: '10.0.0.1', hostnames: [host] })),
      },
    });
    await app.sync([web]);
    expect((await app.read(web)).spec.template.spec).toMatchObject({
      containers: [{ env: [variable('B', '2'), variable('A', '3')], ports: [port] }],
      imagePullSecrets: [pull],
      hostAliases: [{ ip: '10.0.0.1', hostnames: ['a', 'b'] }],
    });
    expect(actionsOf(await app.plan([web]))).toEqual({ 'Deployment/web': 'unchanged' });
  });

  it('is refused where the earlier value of a repeated variable is read', async () => {
    const app = await newApp();
    const env = [variable('PATH', '/bin'), variable('PATH', '$(PATH):/opt')];
    await expect(app.plan([deployment('web', { container: { env } })])).rejects.toThrow('env has PATH twice');
  });

  it("keeps a custom resource's lists that only look like a pod's", async () => {
    const app = await newApp();
    const widget = customKind();
    const anything = { type: 'array', items: { 'x-kubernetes-preserve-unknown-fields': true } };
    const containers = [{ env: ['A=1', 'B=2'], ports: [80, 80] }, { env: [{ key: 'A' }, { key: 'B' }] }];
    await app.sync([widget.crd({ v1: { containers: anything } }), widget.object('one', { containers })]);
    expect((await app.read(widget.object('one'))).spec).toEqual({ containers });
  });

  it('may have been saved from a cluster', async () => {
    const [source, app] = await Promise.all([newApp(), newApp()]);
    await source.sync([deployment('web')]);
    const saved = withMetadata(await source.read(deployment('web')), { namespace: undefined });
    expect((await app.sync([saved])).results).toEqual({ 'Deployment/web': 'created' });
    expect(actionsOf(await app.plan([saved]))).toEqual({ 'Deployment/web': 'unchanged' });
  });

  it('needs a name unless it is a hook', async () => {
    const app = await newApp();
    await expect(app.plan([withMetadata(job(''), { generateName: 'seed-' })])).rejects.toMatchObject({
      message: expect.stringContaining('Job seed-: It has metadata.generateName but no name'),
      fix: expect.stringContaining('metadata.name'),
    });
  });

  it("may change a workload's strategy from the default", async () => {
    const app = await newApp();
    const { spec } = deployment('db');
    const db = (updateStrategy?: object) =>
      object('apps/v1', 'StatefulSet', 'db', { spec: { ...(spec as object), updateStrategy } });
    await app.sync([deployment('web'), db()]);
    const objects = [deployment('web', { spec: { strategy: { type: 'Recreate' } } }), db({ type: 'OnDelete' })];
    await app.sync(objects);
    expect((await app.read(deployment('web'))).spec.strategy).toEqual({ type: 'Recreate' });
    expect((await app.read(db())).spec.updateStrategy).toEqual({ type: 'OnDelete' });
  });

  it('keeps integers that a double would round', async () => {
    const app = await newApp();
    const widget = customKind();
    const objects = (size: bigint) => [widget.crd(), widget.object('one', { size }), configMap('settings')];
    await app.sync(objects(2n ** 60n + 1n));
    const { plan } = await app.sync(objects(2n ** 60n + 2n));
    expect(plan.changes[1]?.differences).toEqual([
      { path: 'spec.size', before: 2n ** 60n + 1n, after: 2n ** 60n + 2n },
    ]);
  });
});
