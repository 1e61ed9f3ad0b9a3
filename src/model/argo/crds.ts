import * as z from 'zod';
import type { JsonObject } from '../json.ts';
import type { KubeObject } from '../object.ts';
import { ApplicationSet } from './application-set.ts';
import { Application } from './application.ts';
import { AppProject } from './project.ts';
import { ARGO_GROUP, ARGO_VERSION } from './schema.ts';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Davit's CRDs. They can replace Argo CD's, and be replaced by them, with no stored object losing a field. */
export function customResourceDefinitions(): KubeObject[] {
  return [
    define('Application', ['app', 'apps'], Application, {
      // No status subresource: Argo CD's clients write `operation` and `status` in one request.
      subresources: {},
      additionalPrinterColumns: [
        { name: 'Sync Status', type: 'string', jsonPath: '.status.sync.status' },
        { name: 'Health Status', type: 'string', jsonPath: '.status.health.status' },
        { name: 'Revision', type: 'string', jsonPath: '.status.sync.revision', priority: 10 },
        { name: 'Project', type: 'string', jsonPath: '.spec.project', priority: 10 },
      ],
    }),
    define('ApplicationSet', ['appset', 'appsets'], ApplicationSet, { subresources: { status: {} } }),
    define('AppProject', ['appproj', 'appprojs'], AppProject),
  ];
}

function define(kind: string, shortNames: string[], schema: z.ZodObject, versionFields: JsonObject = {}): KubeObject {
  const singular = kind.toLowerCase();
  const plural = `${singular}s`;
  const json = z.toJSONSchema(schema, { io: 'input', target: 'openapi-3.0', unrepresentable: 'any' });
  const openAPIV3Schema = { ...structural(json), required: ['metadata', 'spec'] };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${ARGO_GROUP}`, labels: { 'app.kubernetes.io/part-of': 'davit' } },
    spec: {
      group: ARGO_GROUP,
      scope: 'Namespaced',
      names: { kind, listKind: `${kind}List`, singular, plural, shortNames },
      versions: [{ name: ARGO_VERSION, served: true, storage: true, ...versionFields, schema: { openAPIV3Schema } }],
    },
  };
}

/** Rewrites JSON Schema into the subset that Kubernetes calls structural. */
function structural(schema: JsonSchema): JsonObject {
  const { type, description, properties, additionalProperties, items, anyOf } = schema;
  const described = description ? { description } : {};
  // The only union that Kubernetes has.
  if (anyOf)
    return { ...described, anyOf: [{ type: 'integer' }, { type: 'string' }], 'x-kubernetes-int-or-string': true };
  // Without zod's bounds, which are those of a double.
  if (type === 'integer') return { ...described, type, format: 'int64' };
  if (type === 'array') return { ...schema, items: structural(items as JsonSchema) };
  if (properties && additionalProperties) return { ...described, type, 'x-kubernetes-preserve-unknown-fields': true };
  if (additionalProperties)
    return { ...described, type, additionalProperties: structural(additionalProperties as JsonSchema) };
  if (!properties) return schema;
  const fields = Object.entries(properties).map(([name, field]) => [name, structural(field as JsonSchema)]);
  return { ...schema, properties: Object.fromEntries(fields) };
}
