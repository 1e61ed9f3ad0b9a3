import { beforeAll, describe, expect, it } from 'vitest';
import { CONFIG_MAPS } from '../../src/kube/resource.ts';
import type { KubeObject } from '../../src/model/object.ts';
import { auditFromNow } from '../support/audit.ts';
import { admin, freshNamespace, kubectl } from '../support/cluster.ts';
import { AUTOMATED, createApp, eventually, serve, type Serving, yaml } from '../support/controller.ts';
import { resourceOf } from '../sync/app.ts';
import { configMap, deployment, object, secret, service, serviceAccount, withMetadata } from '../sync/objects.ts';
import { names } from './fixtures.ts';

const ARGOCD_CM = {
  'resource.customizations.ignoreDifferences.all': 'managedFieldsManagers: [trusted]',
  'resource.customizations.ignoreDifferences.Service': 'jqPathExpressions: [".spec.ports[].targetPort"]',
  'resource.customizations.ignoreDifferences.policy_PodDisruptionBudget': 'jsonPointers: [/spec/minAvailable]',
  'resource.customizations.ignoreDifferences.LimitRange': 'jsonPointers: /spec',
  'resource.customizations': yaml({
    '*.k8s.io/Role': { ignoreDifferences: 'jsonPointers: [/rules]' },
    Service: { ignoreDifferences: 'jsonPointers: [/spec/sessionAffinity]' },
  }),
};

let controller: Serving;
beforeAll(async () => {
  const namespace = await freshNamespace('gitops');
  await admin.create(CONFIG_MAPS, withMetadata(configMap('argocd-cm', ARGOCD_CM), { namespace }));
  controller = await serve({ namespace });
});

const RESPECT = ['RespectIgnoreDifferences=true'];
const DEPLOYMENTS = { group: 'apps', kind: 'Deployment' };

async function liveApp(objects: KubeObject[], ignoreDifferences?: object[], syncOptions?: string[]) {
  const spec = { ignoreDifferences, syncPolicy: { ...AUTOMATED, syncOptions } };
  const app = await createApp(controller, { files: { 'all.yaml': yaml(...objects) }, spec });
  await app.expectLive();
  const address = ({ metadata: { name } }: KubeObject) => ({ namespace: app.namespace, name });
  return {
    ...app,
    get: async (of: KubeObject): Promise<any> => admin.get(await resourceOf(of), address(of)),
    edit: async (of: KubeObject, body: object, fieldManager = 'kubectl-edit') =>
      admin.patch(await resourceOf(of), address(of), { type: 'strategic', body, fieldManager }),
    /** A new commit is compared after all edits so far, so once it is live, they were seen. */
    deploy: async (...wanted: KubeObject[]) => {
      await app.repository.commit({ 'all.yaml': yaml(...wanted), 'notes.txt': String(Math.random()) });
      await app.expectLive();
    },
  };
}

const containers = (...all: object[]) => ({ spec: { template: { spec: { containers: all } } } });

describe.concurrent('spec.ignoreDifferences', () => {
  it('sees no drift in a field at a pointer, spends no request on it, and resets it with the next write', async () => {
    const web = deployment('web');
    const jsonPointers = ['/spec/revisionHistoryLimit', '/metadata/annotations/example.com~1note'];
    const limited = (image: string) => deployment('web', { container: { image }, spec: { revisionHistoryLimit: 3 } });
    const app = await liveApp([limited('shop:1')], [{ group: '*', kind: 'Deploy*', jsonPointers }]);

    const audit = await auditFromNow(controller.user);
    await app.edit(web, { metadata: { annotations: { 'example.com/note': 'hi' } }, spec: { revisionHistoryLimit: 7 } });
    await app.deploy(limited('shop:1'));
    const requests = (await audit.requests()).filter(({ namespace }) => namespace === app.namespace);
    expect(requests.filter(({ resource }) => resource === 'deployments')).toEqual([]);

    await app.deploy(limited('shop:2'));
    expect(await app.get(web)).toMatchObject({
      metadata: { annotations: { 'example.com/note': 'hi' } },
      spec: { revisionHistoryLimit: 3, ...containers({ image: 'shop:2' }).spec },
    });
  });

  it('carries exactly the selected fields of list items with RespectIgnoreDifferences', async () => {
    const env = (mode: string, ...more: object[]) => [...more, { name: 'MODE', value: mode }];
    const web = (mode: string, ...more: object[]) => deployment('web', { container: { env: env(mode, ...more) } });
    const jqPathExpressions = [
      '.spec.template.spec.containers[] | select(.name == "main") | .image',
      '.spec.template.spec.containers[].env[] | select(.name == "INJECTED")',
      '.spec.template.spec.initContainers[].image',
    ];
    const app = await liveApp([web('a')], [{ ...DEPLOYMENTS, jqPathExpressions }], RESPECT);
    await app.edit(web('a'), containers({ name: 'main', image: 'hotfix:1', env: [{ name: 'INJECTED', value: '1' }] }));

    await app.deploy(web('b', { name: 'FIRST', value: 'new' }));
    const [container] = (await app.get(web('b'))).spec.template.spec.containers;
    expect(container.image).toBe('hotfix:1');
    expect(container.env.map(({ name, value }: any) => `${name}=${value}`).sort()).toEqual([
      'FIRST=new',
      'INJECTED=1',
      'MODE=b',
    ]);

    await app.edit(web('b'), containers({ name: 'main', env: env('edited') }));
    await eventually(async () => expect(JSON.stringify(await app.get(web('b')))).not.toContain('edited'));
    expect(await app.get(web('b'))).toMatchObject(containers({ image: 'hotfix:1' }));
  });

  it('keeps an ignored item of an atomic list, and an ignored key that Git drops', async () => {
    const web = (...keys: string[]) =>
      deployment('web', { pod: { tolerations: keys.map((key) => ({ key, operator: 'Exists' })) } });
    const rules = [
      { ...DEPLOYMENTS, jqPathExpressions: ['.spec.template.spec.tolerations[] | select(.key == "spot")'] },
      { kind: 'ConfigMap', jsonPointers: ['/data/token'] },
    ];
    const app = await liveApp([web('a'), configMap('settings', { key: 'a', token: 'seed' })], rules);
    await app.edit(web(), { spec: web('a', 'spot').spec }, 'injector');
    await app.deploy(web('a', 'b'), configMap('settings', { key: 'b' }));
    expect((await app.get(web())).spec.template.spec.tolerations.map(({ key }: any) => key)).toEqual([
      'a',
      'spot',
      'b',
    ]);
    expect((await app.get(configMap('settings'))).data).toEqual({ key: 'b', token: 'seed' });
  });

  it("leaves a named manager's fields alone, and repairs anyone else's", async () => {
    const settings = (other: string) => configMap('settings', { key: 'git', other });
    const app = await liveApp(
      [settings('a')],
      [{ kind: 'ConfigMap', managedFieldsManagers: ['kubectl-patch'] }],
      RESPECT,
    );
    await app.edit(settings(''), { data: { key: 'theirs', added: 'theirs' } }, 'kubectl-patch');
    await app.edit(settings(''), { data: { stray: 'drift' } });
    await app.deploy(settings('b'));
    await app.deploy(settings('c'));
    expect((await app.get(settings(''))).data).toEqual({ key: 'theirs', added: 'theirs', other: 'c' });
  });

  it('holds only for the named object, never for the marks of ownership, and ends with the rule', async () => {
    const [one, two] = [configMap('one'), configMap('two')];
    const app = await liveApp(
      [one, two],
      [{ kind: 'ConfigMap', name: 'one', jsonPointers: ['/data', '/metadata'] }],
      RESPECT,
    );
    await app.edit(one, { data: { key: 'edited' }, metadata: { labels: { 'davit.dev/member': null } } });
    await app.edit(two, { data: { key: 'edited' } });
    await eventually(async () => expect((await app.get(two)).data.key).toBe('value'));
    await eventually(async () => expect((await app.get(one)).metadata.labels).toHaveProperty(['davit.dev/member']));
    expect((await app.get(one)).data.key).toBe('edited');

    await app.patch({ spec: { ignoreDifferences: null } });
    await eventually(async () => expect((await app.get(one)).data.key).toBe('value'));
  });

  it('resets nothing when it adopts an object, and minds no ignored change to an immutable field', async () => {
    const namespace = await freshNamespace('app');
    await kubectl('-n', namespace, 'create', 'secret', 'generic', 'login', '--from-literal=password=rotated');
    await kubectl('-n', namespace, 'patch', 'secret', 'login', '-p', '{"immutable":true}');
    const app = await createApp(controller, {
      namespace,
      files: { 'all.yaml': yaml(secret('login', { password: 'first' })) },
      spec: { ignoreDifferences: [{ kind: 'Secret', jsonPointers: ['/data/password'] }] },
    });
    await app.expectLive();
    expect(atob(await kubectl('-n', namespace, 'get', 'secret/login', '-o', 'jsonpath={.data.password}'))).toBe(
      'rotated',
    );
  });

  it.for([
    [
      'is endless',
      { jqPathExpressions: ['.data | until(false; .)'] },
      /took more than the limit of 2 s\. Look in it for a loop/,
    ],
    ['is greedy', { jqPathExpressions: ['.data["x" * 1e9]'] }, /limit of 256 MiB of memory/],
    ['is malformed', { jqPathExpressions: ['.data['] }, /spec\.ignoreDifferences\[0\] is not valid: syntax error/],
    ['has no slash', { jsonPointers: ['data/key'] }, /is not a JSON pointer\. Start it with a slash/],
  ] as const)('stops only the app whose rule %s, and says why', async ([, rule, message]) => {
    const app = await liveApp([configMap('settings')]);
    await app.patch({ spec: { ignoreDifferences: [{ kind: 'ConfigMap', ...rule }] } });
    await app.expectCondition('ComparisonError', message);
    expect(await names(app, 'configmaps')).toEqual(['settings']);
    await app.patch({ spec: { ignoreDifferences: [{ kind: 'ConfigMap', jqPathExpressions: ['.data.key'] }] } });
    await app.expectLive();
    for (const line of controller.log().split('\n')) expect(line).toMatch(/^\{/);
  });
});

describe.concurrent('ignoreDifferences in argocd-cm', () => {
  it('takes rules for a kind, for all kinds and from the older key, which a newer one overrides', async () => {
    const rules = (verb: string) => ({ rules: [{ apiGroups: [''], resources: ['pods'], verbs: [verb] }] });
    const role = object('rbac.authorization.k8s.io/v1', 'Role', 'reader', rules('get'));
    const budget = object('policy/v1', 'PodDisruptionBudget', 'web', { spec: { minAvailable: 1 } });
    const web = service('web', { sessionAffinity: 'None', ports: [{ port: 80, targetPort: 8080 }] });
    const account = { ...serviceAccount('web'), automountServiceAccountToken: true };
    const app = await liveApp([role, budget, web, account], undefined, RESPECT);

    await app.edit(role, rules('list'));
    await app.edit(budget, { spec: { minAvailable: 2 } });
    await app.edit(account, { automountServiceAccountToken: false }, 'trusted');
    await app.edit(web, { spec: { sessionAffinity: 'ClientIP', ports: [{ port: 80, targetPort: 9090 }] } });
    await app.deploy(role, budget, web, account);
    expect(await Promise.all([role, budget, account, web].map(app.get))).toMatchObject([
      rules('list'),
      { spec: { minAvailable: 2 } },
      { automountServiceAccountToken: false },
      { spec: { sessionAffinity: 'None', ports: [{ targetPort: 9090 }] } },
    ]);
  });

  it('stops the apps with a kind whose rule cannot be read', async () => {
    const limits = object('v1', 'LimitRange', 'limits', { spec: { limits: [] } });
    const app = await createApp(controller, { files: { 'all.yaml': yaml(limits) } });
    await app.expectCondition(
      'ComparisonError',
      /ignoreDifferences\.LimitRange in argocd-cm cannot be read\. jsonPointers/,
    );
  });
});
