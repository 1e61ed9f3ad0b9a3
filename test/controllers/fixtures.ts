import { kubectl } from '../support/cluster.ts';

type InNamespace = { namespace: string };

export const CHART = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/values.yaml': 'tier: tin\n',
  'chart/templates/settings.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\ndata:\n  tier: {{ required "tier is required" .Values.tier }}\n',
};

export function jsonPath({ namespace }: InNamespace, object: string, path: string): Promise<string> {
  return kubectl('-n', namespace, 'get', object, '-o', `jsonpath={${path}}`);
}

/** Sorted, and without what Kubernetes puts in every namespace. */
export async function names(app: InNamespace, resource: string): Promise<string[]> {
  const listed = await jsonPath(app, resource, '.items[*].metadata.name');
  return listed.split(' ').filter((name) => name !== '' && name !== 'kube-root-ca.crt');
}

export const now = (offsetMs = 0): string => new Date(Date.now() + offsetMs).toISOString().replace(/\.\d+/, '');
