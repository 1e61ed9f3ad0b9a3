import { dig } from '../../../model/json.ts';
import type { KubeObject } from '../../../model/object.ts';
import { degraded, type Health, healthy, progressing, suspended } from '../../verdict.ts';
import { type Clause, conditions, contract } from '../clauses.ts';
import { conventional, genericHealth } from '../generic.ts';

const crossplane = contract(
  conditions({
    'Synced=False/ReconcilePaused': suspended,
    '(Synced|LastAsyncOperation)=False|\\w*Healthy=False/Unhealthy.*': degraded,
    '(Ready|\\w*Healthy|Installed|Established|Offered)=(False|Unknown)': progressing,
    '(Ready|\\w*Healthy|Established)=True': healthy,
  }),
);

/** Providers bring thousands of kinds. Managed resources and packages, which always get a status, are told by their spec. */
function crossplaneFamily(object: KubeObject): Health | undefined {
  if (dig(object, 'spec', 'forProvider') || dig(object, 'spec', 'package')) return crossplane(object);
  // Settings are in force as soon as they exist.
  return /(Config|ConfigUsage|^Composition)$/.test(object.kind) ? healthy('Exists') : genericHealth(object);
}

export const CLOUD: Record<string, Clause> = {
  '*.crossplane.io': crossplaneFamily,
  '*.upbound.io': crossplaneFamily,
  'pkg.crossplane.io/ProviderRevision|ConfigurationRevision|FunctionRevision': crossplane,
  'apiextensions.crossplane.io/CompositeResourceDefinition': crossplane,

  // AWS Controllers for Kubernetes
  '*.services.k8s.aws': contract(
    conditions({
      'ACK.Terminal=True': degraded,
      'ACK.Recoverable=True': progressing,
      '(Ready|ACK.ResourceSynced)=True': healthy,
      '(Ready|ACK.ResourceSynced)=.*': progressing,
    }),
  ),

  // Google's Config Connector. Its settings are in the group `core`, and have no conditions.
  '*.cnrm.cloud.google.com': contract(
    conditions({
      'Ready=True': healthy,
      'Ready=False/(.*Failed|.*Invalid|ManagementConflict)': degraded,
      'Ready=.*': progressing,
    }),
  ),
  'core.cnrm.cloud.google.com/ConfigConnector|ConfigConnectorContext': genericHealth,

  'services.cloud.sap.com/ServiceInstance|ServiceBinding': conventional,
};
