import { isDeepStrictEqual } from 'node:util';
import type { KubeClient } from '../../kube/client.ts';
import { type ApiResource, CRDS } from '../../kube/resource.ts';
import { Mirror } from '../runtime/mirror.ts';
import { type Next, WorkQueue } from '../runtime/work-queue.ts';
import { LiveCache, type OnMemberChange } from './live-cache.ts';

export const IN_CLUSTER = { name: 'in-cluster', server: 'https://kubernetes.default.svc' };

const API_SERVICES: ApiResource = {
  group: 'apiregistration.k8s.io',
  version: 'v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
  verbs: [],
};
/** Discovery shows a new CRD a moment after its watch event, and CRDs come in bursts. */
const DISCOVERY_DELAY_MS = 300;

export interface ClusterListener {
  onMemberChange: OnMemberChange;
  /** The cluster gained or lost kinds, so renders and plans may differ. */
  onApisChange: (server: string) => void;
}

/** A cluster that apps deploy to: its client, its cache, and its discovery kept current. */
export class Cluster {
  readonly name: string;
  readonly server: string;
  readonly client: KubeClient;
  readonly cache: LiveCache;
  readonly #listener: ClusterListener;
  readonly #signal: AbortSignal;
  #apiVersions: readonly string[] | undefined;

  constructor({ name, server }: typeof IN_CLUSTER, client: KubeClient, listener: ClusterListener, signal: AbortSignal) {
    this.name = name;
    this.server = server;
    this.client = client;
    this.cache = new LiveCache(client, listener.onMemberChange, signal);
    this.#listener = listener;
    this.#signal = signal;

    // Without the right to watch these, a missing kind is still found: by the refresh that a failed plan makes.
    const refresher = new WorkQueue(() => this.#refreshApis());
    const onChange = (): void => refresher.wakeAfter(server, DISCOVERY_DELAY_MS);
    for (const resource of [CRDS, API_SERVICES]) new Mirror(client, resource, { metadataOnly: true, signal, onChange });
    signal.addEventListener('abort', () => void refresher.stop());
  }

  async #refreshApis(): Promise<Next> {
    this.#apiVersions ??= (await this.client.discovery.current(this.#signal)).apiVersions;
    const { apiVersions } = await this.client.discovery.refresh(this.#signal);
    if (isDeepStrictEqual(apiVersions, this.#apiVersions)) return { kind: 'idle' };
    this.#apiVersions = apiVersions;
    this.#listener.onApisChange(this.server);
    return { kind: 'idle' };
  }
}
