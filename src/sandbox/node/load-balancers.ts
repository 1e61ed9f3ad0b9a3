import type { KubeClient } from '../../kube/client.ts';
import type { ApiResource } from '../../kube/resource.ts';
import { dig } from '../../model/json.ts';
import type { Simulation } from './follow.ts';
import { INGRESSES, patchStatus, SERVICES } from './resources.ts';

/** From a range that is kept for documentation, so it leads nowhere. */
const PLACEHOLDER_IP = '192.0.2.2';

export function simulateLoadBalancers(client: KubeClient): Simulation[] {
  const giveAddress = (resource: ApiResource, fieldSelector?: string): Simulation => ({
    resource,
    fieldSelector,
    async act(object) {
      // As in a cloud, a Service that names a class is left to that class's controller.
      if (dig(object, 'status', 'loadBalancer', 'ingress') || dig(object, 'spec', 'loadBalancerClass')) return;
      await patchStatus(client, resource, object, { loadBalancer: { ingress: [{ ip: PLACEHOLDER_IP }] } });
    },
  });
  return [giveAddress(SERVICES, 'spec.type=LoadBalancer'), giveAddress(INGRESSES)];
}
