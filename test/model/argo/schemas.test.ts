import { describe, expect, it } from 'vitest';
import { parseApplication } from '../../../src/model/argo/application.ts';
import { customResourceDefinitions } from '../../../src/model/argo/crds.ts';
import { parseProject } from '../../../src/model/argo/project.ts';
import type { KubeObject } from '../../../src/model/object.ts';

const source = { repoURL: 'https://git.example.com/shop.git', path: 'web' };
const resource = (kind: string, spec: unknown): KubeObject => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind,
  metadata: { name: 'web', namespace: 'argocd' },
  spec,
});
const application = (spec: object) => resource('Application', { project: 'default', destination: {}, source, ...spec });

describe('parseApplication', () => {
  it('keeps fields and statuses that only a newer Argo CD knows', () => {
    const object = { ...application({ novelty: true }), status: { sync: { status: 'Novel' } } };
    expect(parseApplication(structuredClone(object))).toEqual(object);
  });

  it.each([
    [{ project: undefined }, 'spec.project is missing.', 'spec.project'],
    [{ sources: [source, { path: 'db' }] }, 'spec.sources[1].repoURL is missing.', 'spec.sources.repoURL'],
    [
      { source: { ...source, targetRevision: 1.2 } },
      'spec.source.targetRevision is invalid (expected string, received number).',
      'spec.source.targetRevision',
    ],
  ])('names the faulty field in %j', (spec, fault, field) => {
    expect(() => parseApplication(application(spec))).toThrow(
      expect.objectContaining({
        reason: 'InvalidSpec',
        message: `Application argocd/web: ${fault}`,
        fix: `See: kubectl explain application.${field}`,
      }),
    );
  });

  it('reports all faults together', () => {
    const spec = { destination: undefined, syncPolicy: { automated: { prune: 'yes' } } };
    expect(() => parseApplication(application(spec))).toThrow(
      /destination is missing.*\n.*automated\.prune is invalid/,
    );
  });
});

describe('parseProject', () => {
  it('tells an empty list, which allows nothing, from an absent one', () => {
    const { spec } = parseProject(resource('AppProject', { namespaceResourceWhitelist: [] }));
    expect(spec).toEqual({ namespaceResourceWhitelist: [] });
  });

  it('names the faulty field', () => {
    const project = resource('AppProject', { clusterResourceWhitelist: [{ kind: '*' }] });
    expect(() => parseProject(project)).toThrow('spec.clusterResourceWhitelist[0].group is missing');
  });
});

it('makes CRDs that fit in the annotation in which client-side apply stores them', () => {
  const sizes = customResourceDefinitions().map((crd) => Buffer.byteLength(JSON.stringify(crd)));
  expect(Math.max(...sizes)).toBeLessThan(256 * 1024);
});
