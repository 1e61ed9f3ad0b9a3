// Whatever the sequence of renders and interruptions, no foreign object is touched and no owned one is forgotten.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { kindOf } from '../../src/model/identity.ts';
import type { KubeObject, LiveObject } from '../../src/model/object.ts';
import { OWNER, TRACKING_ID } from '../../src/sync/ownership.ts';
import { freshNamespace } from '../support/cluster.ts';
import { DESTROY, newApp, type TestApp } from './app.ts';
import { asHook, configMap, inWave, object, secret, serviceAccount, withMetadata, within } from './objects.ts';

/** All that a render may have, in a version. The last belongs to another app. */
function candidates(home: string, elsewhere: string, version: number): KubeObject[] {
  const data = { version: `${version}` };
  return [
    configMap('settings', data),
    within(elsewhere, configMap('settings', data)),
    inWave(1, secret('login', data)),
    within(elsewhere, inWave(-1, serviceAccount('web'))),
    { ...configMap('frozen', data), immutable: true },
    object('rbac.authorization.k8s.io/v1', 'ClusterRole', home),
    within(elsewhere, asHook('PreSync', object('v1', 'LimitRange', 'hook'))),
    secret('theirs', data),
  ];
}

const steps = fc.record({
  /** Undefined for a destroy. */
  render: fc.option(fc.subarray([0, 1, 2, 3, 4, 5, 6]), { nil: undefined, freq: 6 }),
  wantsTheirs: fc.nat(9).map((n) => n === 0),
  version: fc.nat(1),
  prune: fc.nat(5).map((n) => n > 0),
  cutAtWrite: fc.option(fc.nat(6), { nil: Infinity, freq: 4 }),
  losesLabel: fc.option(fc.nat(6), { nil: undefined, freq: 2 }),
});
type Step = typeof steps extends fc.Arbitrary<infer Value> ? Value : never;

async function plantForeigners(app: TestApp, elsewhere: string): Promise<LiveObject[]> {
  const [neighbour, namesake] = await Promise.all([
    newApp({ name: 'blog', namespace: app.namespace }),
    newApp({ namespace: elsewhere }),
  ]);
  const [theirs, namesakes] = [secret('theirs', {}), within(app.namespace, configMap('namesakes'))];
  await Promise.all([neighbour.sync([theirs]), namesake.sync([namesakes])]);
  const { label, realm } = (await app.inventory()).owner;
  const labels = { [label.key]: label.value };
  const annotations = { [TRACKING_ID]: `shop:/ConfigMap:${app.namespace}/settings`, [OWNER]: realm };
  await app.patch(namesakes, { metadata: { labels } });
  return Promise.all([
    app.read(theirs),
    app.read(namesakes),
    app.create(withMetadata(configMap('copy'), { labels, annotations })),
    app.create(withMetadata(serviceAccount('labelled'), { labels, namespace: elsewhere })),
  ]);
}

async function play(history: Step[], cut: 'throwing' | 'aborting'): Promise<void> {
  let [writesLeft, stop] = [Infinity, new AbortController()];
  const beforeWrite = () => {
    if (writesLeft-- > 0) return;
    if (cut === 'aborting') stop.abort(new Error('Cut.'));
    throw new Error('Cut.');
  };
  // An aborted request that was already sent could land at any later time, which no test can wait for.
  const [app, elsewhere] = await Promise.all([
    newApp({ beforeWrite, maxInFlight: cut === 'aborting' ? 1 : 32 }),
    freshNamespace(),
  ]);
  const foreigners = await plantForeigners(app, elsewhere);
  const own = candidates(app.namespace, elsewhere, 0).slice(0, -1);
  const existing = async (): Promise<LiveObject[]> =>
    (await Promise.all(own.map((each) => app.read(each)))).filter(Boolean);

  for (const { render, wantsTheirs, version, prune, cutAtWrite, losesLabel } of history) {
    const objects = candidates(app.namespace, elsewhere, version).filter((_, index) =>
      index === 7 ? wantsTheirs : render?.includes(index),
    );
    [writesLeft, stop] = [cutAtWrite, new AbortController()];
    const settings = {
      ...(render ? { prune } : DESTROY),
      allowEmpty: true,
      recreate: true,
      context: { signal: stop.signal },
    };
    const { failure } = await app.attempt(objects, settings);
    if (failure && failure.message !== 'Cut.' && failure.reason !== 'OwnedByAnother') throw failure;

    const { kinds = [], namespaces = [] } = (await app.inventory()).record ?? {};
    const live = await existing();
    expect(
      live.filter(
        (each) => !kinds.includes(kindOf(each)) || !namespaces.includes(each.metadata.namespace ?? app.namespace),
      ),
    ).toEqual([]);
    const stripped = live[losesLabel ?? -1];
    if (stripped) await app.patch(stripped, { metadata: { labels: null } }, 'kubectl-label');
  }

  writesLeft = Infinity;
  await app.destroy();
  expect(await existing()).toEqual([]);
  expect(await Promise.all(foreigners.map((each) => app.read(each)))).toEqual(foreigners);
}

describe.concurrent('no foreign object is touched and no owned one is forgotten', () => {
  it.each([
    ['throwing', 1],
    ['aborting', 2],
  ] as const)('when runs are cut by %s', async (cut, seed) => {
    const histories = fc.array(steps, { minLength: 6, maxLength: 10 });
    const property = fc.asyncProperty(histories, (history) => play(history, cut));
    await expect(fc.assert(property, { seed, numRuns: 5, endOnFailure: true })).resolves.toBeUndefined();
  });
});
