import { annotationOf, type KubeObject } from '../../../model/object.ts';
import { degraded, type Health, healthy, progressing, suspended, unknown } from '../../verdict.ts';
import { type Clause, conditions, contract, decidedBy, field, present } from '../clauses.ts';
import { byConvention, conventional } from '../generic.ts';

function postgresPaused(cluster: KubeObject): Health | undefined {
  if (annotationOf(cluster, 'cnpg.io/hibernation') === 'on') return suspended('Hibernated');
  return annotationOf(cluster, 'cnpg.io/reconciliationLoop') === 'disabled' ? suspended('Not reconciled') : undefined;
}

const percona = contract(
  field('status.state', { ready: healthy, error: degraded, paused: suspended, '.+': progressing }),
);

export const DATA: Record<string, Clause> = {
  'postgresql.cnpg.io/Cluster': contract(
    postgresPaused,
    field('status.phase', {
      'Cluster in healthy state': healthy,
      'Waiting for user action': suspended,
      'Failing over|.*(unrecoverable|unable to|cannot|invalid|failed).*': degraded,
      '.+': progressing,
    }),
  ),
  'acid.zalan.do/postgresql': contract(
    field('status.PostgresClusterStatus', { Running: healthy, '.*Failed|Invalid': degraded, '.+': progressing }),
  ),
  'pxc.percona.com/PerconaXtraDBCluster': percona,
  'psmdb.percona.com/PerconaServerMongoDB': percona,
  'k8s.mariadb.com/MariaDB|Database|User|Grant|Backup|Restore|SqlJob': conventional,
  'db.atlasgo.io/AtlasMigration|AtlasSchema': conventional,
  'clickhouse-keeper.altinity.com/ClickHouseKeeperInstallation': conventional,
  'clickhouse.altinity.com/ClickHouseInstallation': conventional,

  'kafka.strimzi.io/Kafka|KafkaBridge|KafkaConnect|KafkaConnector|KafkaMirrorMaker2|KafkaTopic|KafkaUser': contract(
    conditions({
      'ReconciliationPaused=True': suspended,
      'NotReady=True/Creating': progressing,
      'NotReady=True|Ready=False': degraded,
      'Ready=True': healthy,
    }),
  ),
  'platform.confluent.io/Connect|ControlCenter|Kafka|KsqlDB|SchemaRegistry|Zookeeper': conventional,
  'rabbitmq.com/RabbitmqCluster': contract(
    conditions({
      'ReconcileSuccess=False': degraded,
      '(AllReplicasReady|ClusterAvailable)=(False|Unknown)': progressing,
      'AllReplicasReady=True': healthy,
    }),
  ),
  'rabbitmq.com/Binding|Exchange|Federation|Permission|Policy|Queue|Shovel|User|Vhost': decidedBy('Ready'),

  'ceph.rook.io/CephCluster': contract(
    field('status.ceph.health', { 'HEALTH_(WARN|ERR)': degraded }),
    field('status.phase', { 'Ready|Connected': healthy, Failure: degraded, '.+': progressing }),
  ),
  'ceph.rook.io/CephObjectStore|CephBlockPool|CephFilesystem': contract(
    field('status.phase', { 'Ready|Connected': healthy, 'Failure|ReconcileFailed': degraded, '.+': progressing }),
  ),
  'objectbucket.io/ObjectBucketClaim': conventional,
  'minio.min.io/Tenant': contract(field('status.currentState', { Initialized: healthy }), byConvention),
  'trident.netapp.io/TridentBackendConfig|TridentOrchestrator': contract(
    field('status.lastOperationStatus', { Failed: degraded }),
    byConvention,
  ),
  'astra.netapp.io/AppVault|Backup|ExecHooksRun|ResourceBackup|ResticVolumeBackup|Snapshot': conventional,
  'snapshot.storage.k8s.io/VolumeSnapshot|VolumeSnapshotContent': contract(
    field('status.readyToUse', { true: healthy }),
    present('status.error.message', degraded),
  ),

  'sparkoperator.k8s.io/SparkApplication': contract(
    field('status.applicationState.state', {
      // A streaming job never completes.
      'RUNNING|COMPLETED': healthy,
      'FAILED|SUBMISSION_FAILED': degraded,
      UNKNOWN: unknown,
      '.+': progressing,
    }),
  ),
  'flink.apache.org/FlinkDeployment': contract(
    field('status.jobManagerDeploymentStatus', { ERROR: degraded }),
    present('status.error', degraded),
    field('status.lifecycleState', { SUSPENDED: suspended, FAILED: degraded }),
    field('status.jobStatus.state', { 'RUNNING|FINISHED': healthy, SUSPENDED: suspended, FAILED: degraded }),
    field('status.lifecycleState', { STABLE: healthy, '.+': progressing }),
    field('status.jobManagerDeploymentStatus', { READY: healthy }),
  ),
};
