import { expect, it } from 'vitest';
import { healthOf } from '../../src/health/health.ts';
import { podSelectorOf } from '../../src/health/pods.ts';
import { freshNamespace, kubectl, kubectlWithInput } from '../support/cluster.ts';
import { object } from './objects.ts';

const template = (spec: object) => ({
  metadata: { labels: { app: 'web', tier: 'front' } },
  spec: { containers: [{ name: 'app', image: 'shop:2' }], nodeSelector: { disk: 'none' }, ...spec },
});
const deployment = object('apps/v1', 'Deployment', {
  spec: {
    selector: {
      matchLabels: { app: 'web' },
      matchExpressions: [
        { key: 'tier', operator: 'In', values: ['front', 'back'] },
        { key: 'canary', operator: 'DoesNotExist' },
      ],
    },
    template: template({}),
  },
});

const create = (namespace: string, manifest: object) =>
  kubectlWithInput(manifest, 'create', '-n', namespace, '-f', '-');

async function liveHealth(namespace: string, kind: string) {
  const get = async (...args: string[]) => JSON.parse(await kubectl('get', '-n', namespace, '-o', 'json', ...args));
  const live = await get(kind, 'web');
  return healthOf(live, (await get('pods', `--selector=${podSelectorOf(live)}`)).items);
}

it("finds a Deployment's pod by its selector, and gives the scheduler's reason", async () => {
  const namespace = await freshNamespace('health');
  await create(namespace, deployment);
  await expect
    .poll(() => liveHealth(namespace, 'deployment'))
    .toEqual({
      status: 'Progressing',
      message: expect.stringMatching(/^0 of 1 ready: web-\S+ cannot be scheduled: \D*node\D*$/),
    });
});

it("gives a quota's refusal", async () => {
  const namespace = await freshNamespace('health');
  await create(namespace, object('v1', 'ResourceQuota', { metadata: { name: 'team' }, spec: { hard: { pods: '0' } } }));
  // Until then, pods are refused for want of these.
  await expect.poll(() => kubectl('get', '-n', namespace, 'quota/team', 'sa/default', '-o', 'yaml')).toContain('used:');
  await create(namespace, deployment);
  await expect
    .poll(() => liveHealth(namespace, 'deployment'))
    .toEqual({
      status: 'Progressing',
      message: '0 of 1 ready: cannot create pods: exceeded quota: team, requested: pods=1, limited: pods=0',
    });
});

it('does not take a resumed Job for a finished one', async () => {
  const namespace = await freshNamespace('health');
  const spec = { suspend: true, template: template({ restartPolicy: 'Never' }) };
  await create(namespace, object('batch/v1', 'Job', { spec }));
  await expect.poll(() => liveHealth(namespace, 'job')).toMatchObject({ status: 'Suspended' });
  await kubectl('patch', '-n', namespace, 'job/web', '--patch', '{"spec":{"suspend":false}}');
  await expect.poll(() => liveHealth(namespace, 'job')).toMatchObject({ status: 'Progressing' });
});
