import type { KubeClient } from '../../kube/client.ts';
import type { ApiResource } from '../../kube/resource.ts';
import type { JsonObject } from '../../model/json.ts';
import type { LiveObject } from '../../model/object.ts';

/** Not Davit's own name, so that what the sandbox writes counts as another controller's. */
export const FIELD_MANAGER = 'sandbox-node';

const core = { group: '', version: 'v1', namespaced: true, verbs: ['create', 'delete', 'list', 'patch', 'watch'] };

export const SERVICES: ApiResource = { ...core, kind: 'Service', plural: 'services' };
export const INGRESSES: ApiResource = { ...core, group: 'networking.k8s.io', kind: 'Ingress', plural: 'ingresses' };
export const CLAIMS: ApiResource = { ...core, kind: 'PersistentVolumeClaim', plural: 'persistentvolumeclaims' };
export const VOLUMES: ApiResource = {
  ...core,
  kind: 'PersistentVolume',
  plural: 'persistentvolumes',
  namespaced: false,
};
export const STORAGE_CLASSES: ApiResource = {
  ...core,
  group: 'storage.k8s.io',
  kind: 'StorageClass',
  plural: 'storageclasses',
  namespaced: false,
};

/** The server refuses the write if the object has changed since it was seen. */
export async function patchStatus(
  client: KubeClient,
  resource: ApiResource,
  { metadata }: LiveObject,
  status: JsonObject,
): Promise<void> {
  await client.patch(resource, metadata, {
    type: 'merge',
    subresource: 'status',
    fieldManager: FIELD_MANAGER,
    body: { metadata: { resourceVersion: metadata.resourceVersion }, status },
  });
}
