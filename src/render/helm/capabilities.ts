import type { RenderRequest } from '../renderer.ts';

type Cluster = RenderRequest['cluster'];

/** Helm's flags for what a chart sees of the cluster, less their dashes: Kustomize has the same under another prefix. */
export function capabilityFlags(own: Partial<NonNullable<Cluster>>, cluster: Cluster): string[] {
  // A provider's suffix, as in v1.33.2-eks-1, would count as a prerelease and fail a chart's ">=1.25".
  const kubeVersion = (own.kubeVersion || cluster?.kubeVersion)?.replace(/[-+].*/, '');
  const apiVersions = own.apiVersions?.length ? own.apiVersions : (cluster?.apiVersions ?? []);
  return [
    ...(kubeVersion ? [`kube-version=${kubeVersion}`] : []),
    ...apiVersions.map((version) => `api-versions=${version}`),
  ];
}
