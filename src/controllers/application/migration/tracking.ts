import { kindOf } from '../../../model/identity.ts';
import { annotationOf, type LiveObject } from '../../../model/object.ts';
import { CRD } from '../../../sync/order.ts';
import { claimOn, INSTALLATION_ID, OWNER, type Owner } from '../../../sync/ownership.ts';
import type { Entries } from '../../configuration.ts';

/** How Argo CD knew its objects, as argocd-cm tells. */
export interface Tracking {
  /** Unset, it was `label` before Argo CD 3.0 and `annotation` since. */
  method: string | undefined;
  labelKey: string;
  installation: string | undefined;
}

export function trackingIn(settings: Entries): Tracking {
  return {
    method: settings['application.resourceTrackingMethod'] || undefined,
    labelKey: settings['application.instanceLabelKey'] || 'app.kubernetes.io/instance',
    installation: settings.installationID || undefined,
  };
}

/** Davit goes on writing the marks that Argo CD would, for selectors that use them and for the way back. */
export function asSuccessor(owner: Owner, { method, labelKey, installation }: Tracking, wasLabelled: boolean): Owner {
  const isLabelled = method === undefined ? wasLabelled : method !== 'annotation';
  return { ...owner, argoInstallation: installation, instanceLabel: isLabelled ? labelKey : undefined };
}

/** By which sign an object in an Application's `status.resources` was Argo CD's for that app, if it was. */
export function argoCdSign(
  live: LiveObject,
  owner: Owner,
  tracking: Tracking,
): 'annotation' | 'label' | 'listed' | undefined {
  const { by } = claimOn(live, owner);
  if (annotationOf(live, OWNER) !== undefined || by === 'another') return undefined;
  if (by === 'us') return 'annotation';
  // Argo CD puts no mark on a CRD.
  if (kindOf(live) === CRD) return 'listed';
  const isLabelled = tracking.method !== 'annotation' && live.metadata.labels?.[tracking.labelKey] === owner.app;
  return isLabelled && annotationOf(live, INSTALLATION_ID) === tracking.installation ? 'label' : undefined;
}
