import { expect, onTestFinished } from 'vitest';
import { type ClientOptions, KubeClient, type WatchEvent } from '../../src/kube/client.ts';
import type { Connection } from '../../src/kube/connection.ts';
import type { Selection } from '../../src/kube/list.ts';
import { type ApiResource, CONFIG_MAPS, CRDS } from '../../src/kube/resource.ts';
import type { KubeObject } from '../../src/model/object.ts';

/** Marks the tests' own ConfigMaps, apart from the one that Kubernetes puts in each namespace. */
export const OURS = 'from=test';

export function configMap(namespace: string, name: string, data: Record<string, string> = {}): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, labels: { from: 'test' } }, data };
}

/** Defines the cluster-scoped kind Widget in a group, and waits until discovery has it. */
export async function defineKind(client: KubeClient, group: string): Promise<ApiResource> {
  const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
  await client.apply(CRDS, {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: { group, scope: 'Cluster', names: { kind: 'Widget', plural: 'widgets' }, versions },
  });
  const kind = { group, kind: 'Widget' };
  await expect.poll(async () => (await client.discovery.refresh()).find(kind)).toBeDefined();
  return (await client.discovery.current()).find(kind)!;
}

/** A client that is closed with the test, and that retries without delay. */
export function clientOf(connection: Connection, options: ClientOptions = {}): KubeClient {
  const client = new KubeClient(connection, { ...options, timing: { backoffMs: 10, ...options.timing } });
  onTestFinished(() => client.close());
  return client;
}

/** Runs a watch until the test ends. `seen` grows by a line such as `listed a,b` or `changed a` for each event. */
export function record(client: KubeClient, selection: Selection, resource: ApiResource = CONFIG_MAPS) {
  const stop = new AbortController();
  const seen: string[] = [];
  const ended = (async () => {
    for await (const event of client.watch(resource, { labelSelector: OURS, ...selection, signal: stop.signal })) {
      seen.push(`${event.type} ${subjectOf(event)}`.trim());
    }
  })();
  onTestFinished(() => stop.abort());
  return { seen, ended, stop: () => stop.abort() };
}

function subjectOf(event: WatchEvent): string {
  if (event.type === 'failing') return event.why.reason;
  return (event.type === 'listed' ? event.objects : [event.object]).map(({ metadata }) => metadata.name).join();
}
