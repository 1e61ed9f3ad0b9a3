import { dig } from '../../../model/json.ts';
import type { KubeObject } from '../../../model/object.ts';
import { degraded, type Health, healthy, progressing, suspended } from '../../verdict.ts';
import { type Clause, conditions, contract, field } from '../clauses.ts';
import { byConvention, conventional } from '../generic.ts';

/** Flux leaves Ready Unknown while it works, and sets it to False when an attempt has failed. A retry is ProgressingWithRetry. */
const flux = contract(
  conditions({
    'Stalled=True': degraded,
    'Ready=False/(Progressing|DependencyNotReady)|Reconciling=True/Progressing': progressing,
    'Ready=False': degraded,
    'Reconciling=True|Ready=Unknown': progressing,
    'Ready=True': healthy,
  }),
);

/** An OCI HelmRepository only holds an address, and no controller reports on it. */
function helmRepositoryHealth(repository: KubeObject): Health | undefined {
  return dig(repository, 'spec', 'type') === 'oci' ? byConvention(repository) : flux(repository);
}

export const DELIVERY: Record<string, Clause> = {
  'source.toolkit.fluxcd.io/Bucket|GitRepository|HelmChart|OCIRepository': flux,
  'source.toolkit.fluxcd.io/HelmRepository': helmRepositoryHealth,
  'kustomize.toolkit.fluxcd.io/Kustomization': flux,
  'helm.toolkit.fluxcd.io/HelmRelease': flux,
  'image.toolkit.fluxcd.io/ImagePolicy|ImageRepository|ImageUpdateAutomation': flux,
  'notification.toolkit.fluxcd.io/Receiver': flux,

  'flagger.app/Canary': contract(
    field('status.phase', {
      'Initialized|Succeeded': healthy,
      Failed: degraded,
      'Waiting|WaitingPromotion': suspended,
      '.+': progressing,
    }),
  ),
  'pulumi.com/Stack': conventional,
  'tower.ansible.com/AnsibleJob': contract(
    field('status.ansibleJobResult.status', { successful: healthy, 'failed|error|canceled': degraded }),
  ),
  'capabilities.3scale.net/ActiveDoc|Application|ApplicationAuth|Backend|CustomPolicyDefinition|Product': conventional,
  'capabilities.3scale.net/DeveloperAccount|DeveloperUser|OpenAPI|ProxyConfigPromote|Tenant': conventional,
};
