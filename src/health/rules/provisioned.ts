import { dig } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { textAt } from '../fields.ts';
import { degraded, type Health, healthy, progressing, unknown } from '../verdict.ts';

export function serviceHealth(service: KubeObject): Health {
  return textAt(service, 'spec', 'type') === 'LoadBalancer' ? loadBalancerHealth(service) : healthy('Exists');
}

export function loadBalancerHealth({ status }: KubeObject): Health {
  const addresses = dig(status, 'loadBalancer', 'ingress');
  return Array.isArray(addresses) && addresses.length > 0
    ? healthy('Has an address')
    : progressing('Waiting for a load balancer to give it an address');
}

export function claimHealth({ status }: KubeObject): Health {
  switch (textAt(status, 'phase')) {
    case 'Bound':
      return healthy('Bound');
    case 'Pending':
      return progressing('Waiting for a volume');
    case 'Lost':
      return degraded('Its volume no longer exists');
    default:
      return unknown('It reports no known phase');
  }
}
