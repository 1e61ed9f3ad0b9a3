import type { KubeClient } from '../../kube/client.ts';
import { dig } from '../../model/json.ts';
import { annotationOf, type KubeObject, type LiveObject } from '../../model/object.ts';
import type { Simulation } from './follow.ts';
import { CLAIMS, FIELD_MANAGER, VOLUMES } from './resources.ts';

const PROVISIONER = 'sandbox.davit.dev';
const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';

export const DEFAULT_STORAGE_CLASS: KubeObject = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'standard', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner: PROVISIONER,
};

/** An external provisioner with no storage behind it. kube-controller-manager does the binding. */
export function simulateVolumes(client: KubeClient): Simulation[] {
  const provision: Simulation = {
    resource: CLAIMS,
    async act(claim) {
      const asksUs = annotationOf(claim, 'volume.kubernetes.io/storage-provisioner') === PROVISIONER;
      if (!asksUs || dig(claim, 'spec', 'volumeName')) return;
      await client.apply(VOLUMES, volumeFor(claim), { fieldManager: FIELD_MANAGER });
    },
  };
  const reclaim: Simulation = {
    resource: VOLUMES,
    async act(volume) {
      const { metadata } = volume;
      const isSpent =
        dig(volume, 'status', 'phase') === 'Released' &&
        dig(volume, 'spec', 'persistentVolumeReclaimPolicy') === 'Delete';
      if (!isSpent || annotationOf(volume, PROVISIONED_BY) !== PROVISIONER || metadata.deletionTimestamp) return;
      await client.delete(VOLUMES, metadata, { uid: metadata.uid });
    },
  };
  return [provision, reclaim];
}

function volumeFor({ metadata: { namespace, name, uid }, spec }: LiveObject): KubeObject {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `pvc-${uid}`, annotations: { [PROVISIONED_BY]: PROVISIONER } },
    spec: {
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace, name, uid },
      storageClassName: dig(spec, 'storageClassName'),
      accessModes: dig(spec, 'accessModes'),
      volumeMode: dig(spec, 'volumeMode'),
      capacity: { storage: dig(spec, 'resources', 'requests', 'storage') },
      persistentVolumeReclaimPolicy: 'Delete',
      csi: { driver: PROVISIONER, volumeHandle: uid },
    },
  };
}
