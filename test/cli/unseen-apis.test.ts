// Discovery is simulated, since a broken API group on the shared sandbox would hold up the other tests.
import { expect, it } from 'vitest';
import { holdForUnseenApis } from '../../src/cli/app/unseen-apis.ts';
import { indexApis } from '../../src/kube/apis.ts';
import { CONFIG_MAPS } from '../../src/kube/resource.ts';
import { DEFAULT_POLICY } from '../../src/sync/policy.ts';

const metrics = { group: 'metrics.k8s.io', version: 'v1beta1' };
const live = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', uid: '1', resourceVersion: '1' } };
const removals = [{ id: '/ConfigMap:/a', resource: CONFIG_MAPS, live }];

it.each([
  { when: 'a group shows no kinds', reason: 'ApiUnavailable' },
  { when: 'the group answers', served: { fault: undefined } },
  { when: 'its kinds are still known', served: { resources: [{ ...CONFIG_MAPS, ...metrics }] } },
  { when: 'the tool cannot see APIs', plan: { tool: 'Directory' } },
  { when: 'nothing is pruned', plan: { removals: [] } },
])("holds a chart's prune only if it may have missed an API: $when", ({ served, plan, reason }) => {
  const apis = indexApis('v1.34.0', [{ ...metrics, resources: [], fault: 'stale', ...served }]);
  expect(holdForUnseenApis({ tool: 'Helm', policy: DEFAULT_POLICY, removals, ...plan }, apis)?.why.reason).toBe(reason);
});
