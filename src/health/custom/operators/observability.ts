import type { KubeObject } from '../../../model/object.ts';
import { conditionOf } from '../../fields.ts';
import { degraded, type Health, healthy, progressing, suspended } from '../../verdict.ts';
import { type Clause, conditions, contract, field, present } from '../clauses.ts';
import { byConvention, conventional } from '../generic.ts';

/** No pod is ready while a new one starts either. The message then quotes the pod, which only awaits its containers. */
function podsStarting(prometheus: KubeObject): Health | undefined {
  const { status, message = '' } = conditionOf(prometheus, 'Available') ?? {};
  const isStarting = status === 'False' && /^$|containers with (unready|incomplete) status/.test(message);
  return isStarting ? progressing('Its pods are starting') : undefined;
}

/** Yellow: it serves, and some of its copies or pods are still to come. */
const elastic = contract(
  field('status.phase', { 'Invalid|Stalled': degraded, 'ApplyingChanges|MigratingData': progressing }),
  field('status.health', { green: healthy, red: degraded, '.+': progressing }),
);

export const OBSERVABILITY: Record<string, Clause> = {
  'monitoring.coreos.com/Prometheus|PrometheusAgent|Alertmanager|ThanosRuler': contract(
    conditions({ 'Reconciled=False': degraded }),
    podsStarting,
    conditions({ 'Available=True': healthy, 'Available=False/NoPodReady': degraded, 'Available=.*': progressing }),
  ),
  'operator.victoriametrics.com/VMAgent|VMAlert|VMAlertmanager|VMAuth|VMCluster|VMSingle': contract(
    field('status.updateStatus', { operational: healthy, failed: degraded, paused: suspended, '.+': progressing }),
    byConvention,
  ),
  'grafana.integreatly.org/Grafana': contract(field('status.stageStatus', { success: healthy, failed: degraded })),
  'grafana.integreatly.org/GrafanaDashboard|GrafanaDatasource|GrafanaFolder': contract(
    byConvention,
    // Older versions have no conditions. They record the last error, or else a hash of what they applied.
    present('status.lastMessage', degraded),
    present('status.hash', () => healthy('Applied')),
  ),
  'elasticsearch.k8s.elastic.co/Elasticsearch': elastic,
  'beat.k8s.elastic.co/Beat': elastic,
  'logstash.k8s.elastic.co/Logstash': elastic,
  // Red only says that no pod is ready yet.
  'kibana.k8s.elastic.co/Kibana': contract(field('status.health', { green: healthy, '.+': progressing })),
  'jaegertracing.io/Jaeger': conventional,
  'kiali.io/Kiali': conventional,
  'core.humio.com/HumioAction|HumioAlert|HumioCluster|HumioIngestToken|HumioParser|HumioRepository|HumioView':
    conventional,
};
