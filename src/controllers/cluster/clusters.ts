import type { KubeClient } from '../../kube/client.ts';
import type { Destination } from '../../model/argo/application-spec.ts';
import { Problem } from '../../model/problem.ts';
import { Cluster, type ClusterListener, IN_CLUSTER } from './cluster.ts';

/** The clusters that apps may name as their destination. */
export class Clusters {
  readonly #inCluster: Cluster;

  constructor(client: KubeClient, listener: ClusterListener, signal: AbortSignal) {
    this.#inCluster = new Cluster(IN_CLUSTER, client, listener, signal);
  }

  resolve({ server, name }: Destination): Cluster {
    const fix = `Set spec.destination.server to ${IN_CLUSTER.server}, or its name to ${IN_CLUSTER.name}.`;
    if (Boolean(server) === Boolean(name)) {
      throw new Problem({
        reason: 'InvalidSpec',
        message: 'spec.destination must have either a server or a name.',
        fix,
      });
    }
    if (server?.replace(/\/+$/, '') === IN_CLUSTER.server || name === IN_CLUSTER.name) return this.#inCluster;
    throw new Problem({ reason: 'UnknownCluster', message: `Davit knows no cluster "${server || name}".`, fix });
  }
}
