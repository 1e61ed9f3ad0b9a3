import { beforeAll, expect, it, vi } from 'vitest';
import { parseApplication } from '../../../src/model/argo/application.ts';
import { customResourceDefinitions } from '../../../src/model/argo/crds.ts';
import { freshNamespace, kubectl, kubectlWithInput } from '../../support/cluster.ts';

const crds = customResourceDefinitions();
const source = {
  repoURL: 'https://git.example.com/shop.git',
  helm: { valuesObject: { any: { depth: [1, 'two'] }, removed: null } },
  kustomize: {
    replicas: [
      { name: 'web', count: 2 },
      { name: 'db', count: '1' },
    ],
  },
};
const spec = { project: 'default', destination: { name: 'in-cluster' }, source, syncPolicy: { automated: {} } };
let namespace: string;

async function create(kind: string, name: string, body: object) {
  const object = { apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name, namespace }, ...body };
  return JSON.parse(await kubectlWithInput(object, 'create', '--filename=-', '--output=json'));
}

// Other tests share these CRDs, so they are never deleted.
beforeAll(async () => {
  const list = { apiVersion: 'v1', kind: 'List', items: crds };
  await kubectlWithInput(list, 'apply', '--server-side', '--force-conflicts', '--filename=-');
  namespace = await freshNamespace('crds');
  await vi.waitFor(() => kubectl('get', 'app,appset,appproj', '--namespace', namespace), { timeout: 60_000 });
});

it.each(crds)('$metadata.name is also taken with the annotation that client-side apply adds', async (crd) => {
  const output = await kubectlWithInput(crd, 'apply', '--dry-run=server', '--filename=-');
  expect(output).toContain(`${crd.metadata.name} configured`);
});

it('stores an Application whole, status and operation too, and lists it with its columns', async () => {
  const body = {
    spec,
    operation: { sync: { revision: 'main', prune: true } },
    status: { sync: { status: 'OutOfSync', revision: 'abc1234' }, health: { status: 'Degraded' } },
  };
  expect(parseApplication(await create('Application', 'web', body))).toMatchObject(body);
  const table = await kubectl('get', 'app', 'web', '--namespace', namespace, '--output=wide');
  expect(table.split('\n').map((row) => row.split(/ {2,}/))).toEqual([
    ['NAME', 'SYNC STATUS', 'HEALTH STATUS', 'REVISION', 'PROJECT'],
    ['web', 'OutOfSync', 'Degraded', 'abc1234', 'default'],
  ]);
});

it('stores nested generators and a project whole', async () => {
  const generators = [{ matrix: { generators: [{ list: { elements: [{ a: { b: 1 } }] } }, { clusters: {} }] } }];
  const set = { generators, template: { metadata: { name: '{{a}}' }, spec } };
  expect((await create('ApplicationSet', 'fleet', { spec: set })).spec).toEqual(set);
  const project = { sourceRepos: ['*'], namespaceResourceWhitelist: [], syncWindows: [{ kind: 'deny' }] };
  expect((await create('AppProject', 'team', { spec: project })).spec).toEqual(project);
});

it.each([
  [{ ...spec, project: undefined }, 'spec.project: Required value'],
  [{ ...spec, syncPolicy: { automated: { selfheal: true } } }, 'unknown field "spec.syncPolicy.automated.selfheal"'],
])('refuses a faulty Application (%#)', async (faulty, complaint) => {
  await expect(create('Application', 'faulty', { spec: faulty })).rejects.toThrow(complaint);
});

it('explains fields to kubectl', async () => {
  await expect
    .poll(() => kubectl('explain', 'application.spec.syncPolicy.automated.selfHeal'))
    .toContain('Undo changes made in the cluster.');
});
