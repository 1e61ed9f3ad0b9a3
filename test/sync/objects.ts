// Small manifests. They name no namespace, so they go to the app's.
import { randomBytes } from 'node:crypto';
import type { KubeObject, ObjectMeta } from '../../src/model/object.ts';

/** For cluster-scoped names, which all tests share. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

export function object(apiVersion: string, kind: string, name: string, content: object = {}): KubeObject {
  return { apiVersion, kind, metadata: { name }, ...content };
}

export function withMetadata(base: KubeObject, metadata: Partial<ObjectMeta>): KubeObject {
  return { ...base, metadata: { ...base.metadata, ...metadata } };
}

export function annotated(base: KubeObject, annotations: Record<string, string>): KubeObject {
  return withMetadata(base, { annotations: { ...base.metadata.annotations, ...annotations } });
}

export const within = (name: string, base: KubeObject) => withMetadata(base, { namespace: name });
export const inWave = (wave: number, base: KubeObject) =>
  annotated(base, { 'argocd.argoproj.io/sync-wave': String(wave) });
export const withOptions = (options: string, base: KubeObject) =>
  annotated(base, { 'argocd.argoproj.io/sync-options': options });
export const asHook = (phases: string, base: KubeObject, deletePolicy?: string) =>
  annotated(base, {
    'argocd.argoproj.io/hook': phases,
    ...(deletePolicy && { 'argocd.argoproj.io/hook-delete-policy': deletePolicy }),
  });

export const namespace = (name: string) => object('v1', 'Namespace', name);
export const serviceAccount = (name: string) => object('v1', 'ServiceAccount', name);
export const configMap = (name: string, data: object = { key: 'value' }) => object('v1', 'ConfigMap', name, { data });
export const secret = (name: string, stringData: object) => object('v1', 'Secret', name, { stringData });
export const service = (name: string, spec: object = {}) =>
  object('v1', 'Service', name, { spec: { selector: { app: name }, ports: [{ port: 80 }], ...spec } });

export function configMaps(prefix: string, count: number): KubeObject[] {
  return Array.from({ length: count }, (_, index) => configMap(`${prefix}-${index}`));
}

export interface Workload {
  container?: object;
  pod?: object;
  spec?: object;
  /** Of the pods. `sandbox.davit.dev/delay` and `sandbox.davit.dev/outcome` steer the simulated node. */
  annotations?: Record<string, string>;
}

function podSpec({ container, pod: spec }: Workload): object {
  return { containers: [{ name: 'main', image: 'shop:1', ...container }], ...spec };
}

export const pod = (name: string, parts: Workload = {}) => object('v1', 'Pod', name, { spec: podSpec(parts) });

/** With no pods unless `spec.replicas` asks for them, which spares the sandbox. */
export function deployment(name: string, parts: Workload = {}): KubeObject {
  const labels = { app: name };
  const template = { metadata: { labels, annotations: parts.annotations }, spec: podSpec(parts) };
  return object('apps/v1', 'Deployment', name, {
    spec: { replicas: 0, selector: { matchLabels: labels }, template, ...parts.spec },
  });
}

export function job(name: string, parts: Workload = {}): KubeObject {
  const template = {
    metadata: parts.annotations && { annotations: parts.annotations },
    spec: { restartPolicy: 'Never', ...podSpec(parts) },
  };
  return object('batch/v1', 'Job', name, { spec: { backoffLimit: 0, template, ...parts.spec } });
}

/** A kind in an API group of its own. */
export function customKind(kind = 'Widget', group = `${unique('group')}.example.com`) {
  const plural = `${kind.toLowerCase()}s`;
  return {
    /** As an inventory names it. */
    name: `${kind}.${group}`,
    /** Takes the properties of `spec`, by version. The first version is the stored one. */
    crd: (versions: Record<string, object> = { v1: { size: { type: 'integer' } } }) =>
      object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, {
        spec: {
          group,
          scope: 'Namespaced',
          names: { kind, plural },
          versions: Object.entries(versions).map(([name, properties], index) => ({
            name,
            served: true,
            storage: index === 0,
            schema: { openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties } } } },
          })),
        },
      }),
    object: (name: string, spec: object = { size: 1 }, version = 'v1') =>
      object(`${group}/${version}`, kind, name, { spec }),
  };
}
