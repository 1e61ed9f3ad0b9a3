import type { KubeClient } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import type { Destination } from '../../model/argo/application-spec.ts';
import type { Owner } from '../../sync/ownership.ts';
import type { Configuration } from '../configuration.ts';
import type { Settings } from '../settings.ts';
import { Cluster, type ClusterListener } from './cluster.ts';
import { connectionTo } from './connection.ts';
import { HubIdentity } from './hub-identity.ts';
import { findRegistration, isLocal, type Registration } from './registration.ts';

export interface ClustersOptions extends ClusterListener {
  configuration: Configuration;
  settings: Pick<Settings, 'namespace' | 'clusterExec'>;
  signal: AbortSignal;
}

/** The clusters that apps may name as their destination. Only those in use are connected. */
export class Clusters {
  readonly #hub: KubeClient;
  readonly #options: ClustersOptions;
  readonly #identity: HubIdentity;
  readonly #connected = new Map<string, Cluster>();

  constructor(hub: KubeClient, options: ClustersOptions) {
    const { configuration, settings, signal } = options;
    this.#hub = hub;
    this.#options = options;
    this.#identity = new HubIdentity(hub, settings.namespace, configuration);
    signal.addEventListener('abort', () => this.#connected.forEach((cluster) => cluster.close(signal.reason)));
  }

  /** Await the configuration first. */
  find(destination: Destination): Registration {
    const { configuration } = this.#options;
    return findRegistration(destination, configuration.secretsOfType('cluster'), configuration.configMap('argocd-cm'));
  }

  /** Whether the cluster's Secret asks that its apps be left alone. */
  async isSkipped(destination: Destination): Promise<boolean> {
    try {
      await this.#options.configuration.ready();
      return this.find(destination).isSkipped ?? false;
    } catch {
      return false; // The reconcile meets the same fault, and reports it.
    }
  }

  /** An app as the objects on a cluster know it. Other hubs may deploy to a remote one. */
  async ownerOn(cluster: Registration, owner: Owner): Promise<Owner> {
    return isLocal(cluster) ? owner : { ...owner, realm: `${owner.realm}@${await this.#identity.get()}` };
  }

  /** The caller must `join` it before the next await, and `leave` it when done. */
  connect(registration: Registration): Cluster {
    this.#options.signal.throwIfAborted();
    const known = this.#connected.get(registration.server);
    known?.update(registration, () => this.#connectionTo(registration));
    if (known) return known;
    const cluster = new Cluster(registration, this.#hub.sibling(this.#connectionTo(registration)), this.#options);
    this.#connected.set(cluster.server, cluster);
    cluster.closed.addEventListener('abort', () => this.#connected.delete(cluster.server));
    return cluster;
  }

  /** For when the configuration changes: a sync under way gets the new credentials, or loses its cluster, at once. */
  review(): void {
    for (const cluster of this.#connected.values()) {
      try {
        this.connect(this.find({ server: cluster.server }));
      } catch (error) {
        cluster.close(error);
      }
    }
  }

  #connectionTo(registration: Registration): Connection {
    return connectionTo(registration, this.#hub.connection, this.#options.settings.clusterExec);
  }
}
