import { dig, isJsonObject } from '../../../model/json.ts';
import type { KubeObject } from '../../../model/object.ts';
import { conditionsOf, objectsAt, textAt } from '../../fields.ts';
import { degraded, type Health, healthy, progressing, worstAmong } from '../../verdict.ts';
import { type Clause, conditions, contract, field } from '../clauses.ts';
import { acceptedBy, conditionsUnder, GATEWAY_CONDITIONS } from '../gateway-api.ts';
import { conventional } from '../generic.ts';

/** Older versions write a state as its number. */
const glooState = field('status.state', {
  'Accepted|1': healthy,
  'Rejected|2|Warning|3': degraded,
  '.+': progressing,
});

/** Each installation of Gloo reports under its own namespace, or in older versions at the top. */
function glooHealth(object: KubeObject): Health | undefined {
  const statuses = dig(object, 'status', 'statuses');
  const reports = isJsonObject(statuses) ? Object.values(statuses) : [object.status];
  return worstAmong(reports.map((status) => glooState({ ...object, status })));
}

function domainFailed(certificate: KubeObject): Health | undefined {
  const domains = objectsAt(certificate, 'status', 'domainStatus');
  const failed = domains.find((domain) => textAt(domain, 'status').startsWith('Failed'));
  return failed && degraded(textAt(failed, 'status'), textAt(failed, 'domain'));
}

export const NETWORKING: Record<string, Clause> = {
  'gateway.networking.k8s.io/GatewayClass': contract(conditions({ ...GATEWAY_CONDITIONS, 'Accepted=True': healthy })),
  'gateway.networking.k8s.io/Gateway': contract(
    conditions({ ...GATEWAY_CONDITIONS, '(Programmed|Ready)=True': healthy }, (gateway) => [
      ...conditionsOf(gateway),
      ...conditionsUnder('listeners', gateway),
    ]),
  ),
  'gateway.networking.k8s.io/HTTPRoute|GRPCRoute|TLSRoute|TCPRoute|UDPRoute': contract(acceptedBy('parents')),
  'gateway.networking.k8s.io/BackendTLSPolicy': contract(acceptedBy('ancestors')),

  'gateway.solo.io/Gateway|MatchableHttpGateway|RouteOption|RouteTable|VirtualHostOption|VirtualService':
    contract(glooHealth),
  'gloo.solo.io/Proxy|Settings|Upstream|UpstreamGroup': contract(glooHealth),
  'route.openshift.io/Route': contract(
    conditions({ 'Admitted=False': degraded, 'Admitted=True': healthy }, (route) => conditionsUnder('ingress', route)),
  ),
  'projectcontour.io/HTTPProxy': contract(
    field('status.currentStatus', { valid: healthy, 'invalid|orphaned': degraded }),
  ),
  'projectcontour.io/ExtensionService': contract(conditions({ 'Valid=True': healthy, 'Valid=False': degraded })),
  'networking.gke.io/ManagedCertificate': contract(
    domainFailed,
    field('status.certificateStatus', { Active: healthy, '.*Failed.*': degraded, '.+': progressing }),
  ),
  'operator.openshift.io/IngressController': conventional,
  'nmstate.io/NodeNetworkConfigurationPolicy': conventional,
};
