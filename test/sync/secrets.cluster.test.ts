import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { HIDDEN } from '../../src/model/redactor.ts';
import type { Progress } from '../../src/sync/execute/run.ts';
import { blockersOf } from '../../src/sync/plan/waves.ts';
import { kubectlWithInput } from '../support/cluster.ts';
import { newApp, type Settings, type TestApp } from './app.ts';
import { annotated, configMap, deployment, job, pod, secret, withMetadata } from './objects.ts';
import { checked, startWebhook } from './webhook.ts';

// Each has "hunter" in it, and characters that a message would escape.
const [OLD, NEW] = ['old "hunter" <1>', 'new\\hunter&\n2'];
const digest = (value: string) => createHash('sha256').update(value).digest('hex');
const login = (password: string) => secret('login', { password });

/** All that a sync gives out to be shown or stored. */
async function shownBy(app: TestApp, objects: KubeObject[], settings?: Settings): Promise<string> {
  const progress: Progress[] = [];
  const { plan, outcomes, failure } = await app.attempt(objects, {
    ...settings,
    onProgress: (step) => progress.push(step),
  });
  const changes = plan.changes.map(({ differences, body }) => [differences, plan.redactor.object(body)]);
  const inventory = await app.read(configMap('davit-shop'));
  const shown = JSON.stringify([
    changes,
    blockersOf(plan),
    plan.warnings,
    progress,
    outcomes,
    failure?.stack,
    inventory,
  ]);
  for (const leak of ['hunter', ...[OLD, NEW].flatMap((value) => [btoa(value), digest(value)])])
    expect(shown).not.toContain(leak);
  return shown;
}

describe.concurrent('no secret value is shown', () => {
  it('in differences, which still name the keys', async () => {
    const app = await newApp();
    const using = (value: string) => [
      secret('login', { password: value, pin: String(value.length) }),
      configMap('settings', { url: `db://admin:${value}@db` }),
      deployment('web', { annotations: { 'checksum/secret': digest(value) } }),
    ];
    await kubectlWithInput(
      { apiVersion: 'v1', kind: 'List', items: using(OLD) },
      'apply',
      '--namespace',
      app.namespace,
      '--filename=-',
    );
    await shownBy(app, using(NEW));
    expect((await app.plan(using(OLD))).changes.flatMap(({ differences }) => differences).slice(0, 3)).toEqual([
      { path: 'data.password', before: HIDDEN, after: HIDDEN },
      { path: 'data.pin', before: HIDDEN, after: HIDDEN },
      { path: 'data.url', before: `db://admin:${HIDDEN}@db`, after: `db://admin:${HIDDEN}@db` },
    ]);
    await shownBy(app, [secret('login', {})]);
  });

  it("in the server's refusals, however it quotes them", async () => {
    const app = await newApp();
    const using = (value: string) => [
      { ...login(value), immutable: true },
      job('seed', { container: { args: [value] }, spec: { suspend: true } }),
    ];
    await app.sync(using(OLD));
    const invalid = [
      withMetadata(configMap('labelled'), { labels: { password: NEW } }),
      deployment('mistyped', { spec: { replicas: NEW } }),
      deployment('quoted', {
        spec: { selector: { matchLabels: { app: 'other' } } },
        container: { imagePullPolicy: OLD },
      }),
    ];
    expect(await shownBy(app, [...using(NEW), ...invalid])).toContain(`Invalid value: \\"${HIDDEN}\\"`);
    await shownBy(app, using(NEW), { recreate: true });
  });

  it("in a webhook's denial", async (context) => {
    const app = await newApp();
    await startWebhook(app, context, async ({ data }) => `No: ${JSON.stringify(data)} ${btoa(data.key)}`);
    const objects = [login(NEW), checked('copy', { key: NEW })];
    expect(await shownBy(app, objects)).toContain(`} ${HIDDEN}`);
  });

  it("in a pod's trouble", async () => {
    const app = await newApp();
    const broken = annotated(pod('web', { container: { image: 'hunter:3' } }), {
      'sandbox.davit.dev/outcome': 'image-pull-error',
    });
    expect(await shownBy(app, [login('hunter:3'), broken])).toContain(`cannot pull its image ${HIDDEN}`);
  });

  it('in the error for a malformed Secret', async () => {
    const app = await newApp();
    for (const malformed of [{ ...login(OLD), data: [NEW] }, secret('login', { nested: { password: NEW } })]) {
      await expect(app.plan([malformed])).rejects.toMatchObject({ message: expect.not.stringContaining('hunter') });
    }
    expect(await shownBy(app, [{ ...login(OLD), data: { plain: NEW } }])).toContain('base64');
  });
});
