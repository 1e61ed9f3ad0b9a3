// The proof that spares a dry run must never disagree with one.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { KubeObject } from '../../src/model/object.ts';
import { Redactor } from '../../src/model/redactor.ts';
import { differences } from '../../src/sync/diff.ts';
import { isProvablyUnchanged } from '../../src/sync/fields/unchanged.ts';
import { isRefusal } from '../../src/sync/plan/rejections.ts';
import { admin } from '../support/cluster.ts';
import { newApp, resourceOf } from './app.ts';
import { customKind, deployment, object, service, unique, withMetadata } from './objects.ts';

/** For each field, the values that it may have. It may also be absent. */
type Choices = Record<string, unknown[]>;

const [a, b] = [
  { name: 'A', value: '1' },
  { name: 'B', value: '2' },
];
const METADATA: Choices = {
  labels: [{}, null, { a: '1' }, { a: '1', b: '' }],
  finalizers: [[], ['x.io/a', 'x.io/b'], ['x.io/b', 'x.io/a']],
};
const CONTAINER: Choices = {
  env: [[], null, [a], [a, b], [b, a], [{ name: 'A' }], [{ name: 'A', value: '' }]],
  args: [[], null, ['x'], ['x', 'y']],
  ports: [
    [{ containerPort: 53 }],
    [{ containerPort: 53, protocol: 'UDP' }],
    [{ containerPort: 53, protocol: 'UDP' }, { containerPort: 53 }],
  ],
  resources: [{}, null, { limits: {} }, { limits: { cpu: '1' } }, { limits: { cpu: '1000m' } }],
  securityContext: [{}, null, { runAsUser: 0 }, { privileged: false }],
  imagePullPolicy: ['IfNotPresent', 'Always', '', null],
};
const SERVICE: Choices = {
  selector: [{}, null, { a: '1' }, { a: '1', b: '2' }],
  ports: [
    [{ port: 80 }],
    [{ port: 80, targetPort: 80 }],
    [{ port: 80, targetPort: 'http' }],
    [{ port: 80, protocol: 'UDP' }],
  ],
  sessionAffinity: ['None', 'ClientIP', null],
};
const WIDGET: Choices = {
  size: [1, 2, null],
  free: [{}, [], null, '', 0, { a: {} }, { a: null }, { a: [] }, { a: [1] }, { a: 1, b: 2 }],
  set: [[], ['x', 'y'], ['y', 'x'], ['x']],
  atomic: [{}, { a: '1' }, { a: '1', b: '2' }],
  keyed: [[], [{ id: 'x' }], [{ id: 'x', zone: 'a' }], [{ id: 'x', zone: 'b' }], [{ id: 'x', zone: 'b' }, { id: 'x' }]],
};
const text = { type: 'string' };
const widget = customKind();
const crd = widget.crd({
  v1: {
    size: { type: 'integer', default: 1 },
    free: { nullable: true, 'x-kubernetes-preserve-unknown-fields': true },
    set: { type: 'array', items: text, 'x-kubernetes-list-type': 'set' },
    atomic: { type: 'object', additionalProperties: text, 'x-kubernetes-map-type': 'atomic' },
    keyed: {
      type: 'array',
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['id', 'zone'],
      items: { type: 'object', required: ['id'], properties: { id: text, zone: { ...text, default: 'a' } } },
    },
  },
});

const edits = (choices: Choices, maxLength: number) =>
  fc
    .array(
      fc.oneof(
        ...Object.entries(choices).map(([field, values]) =>
          fc.constantFrom(undefined, ...values).map((value) => [field, value]),
        ),
      ),
      { maxLength },
    )
    .map((entries) => Object.fromEntries(entries));

const unlessRefused = <Value>(request: Promise<Value>) =>
  request.catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return undefined;
  });

describe.concurrent('what is proven unchanged is unchanged by a real dry run', () => {
  it.each<[string, Choices, (name: string, fields: object) => KubeObject]>([
    [
      'metadata',
      METADATA,
      (name, fields) => withMetadata(object('v1', 'ConfigMap', name), { annotations: { a: '1' }, ...fields }),
    ],
    ['a container', CONTAINER, (name, container) => deployment(name, { container, spec: { paused: true } })],
    ['a Service', SERVICE, (name, spec) => service(name, { clusterIP: 'None', ...spec })],
    ['a custom resource', WIDGET, (name, spec) => widget.object(name, spec)],
  ])('for %s', async (_, choices, build) => {
    const app = await newApp();
    if (choices === WIDGET) await app.sync([crd]);
    const resource = await resourceOf(build('', {}));
    const neighbours = Object.entries(choices).flatMap(([field, values]) =>
      [undefined, ...values].map((value) => ({ [field]: value })),
    );
    let proofs = 0;

    const agrees = async (first: object, others: object) => {
      const name = unique('subject');
      const version = (fields: object) =>
        withMetadata(build(name, { ...first, ...fields }), { namespace: app.namespace, annotations: { a: '1' } });
      const applied = await unlessRefused(admin.apply(resource, version({})));
      if (!applied) return;
      const live = (await unlessRefused(admin.apply(resource, version(others), { fieldManager: 'other' }))) ?? applied;
      for (const next of [{}, ...neighbours].map(version).filter((each) => isProvablyUnchanged(each, live))) {
        proofs++;
        const predicted = await admin.apply(resource, next, { dryRun: true });
        expect({ next, changes: differences(live, predicted, new Redactor()) }).toEqual({ next, changes: [] });
      }
    };
    await fc.assert(fc.asyncProperty(edits(choices, 5), edits(choices, 1), agrees), { seed: 1, numRuns: 40 });
    expect(proofs).toBeGreaterThan(20);
  });
});
