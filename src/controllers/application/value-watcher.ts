import { type ClusterValues, loadValues, OPT_IN, type Reference, referencesOf } from '../../apps/values-from.ts';
import type { KubeClient } from '../../kube/client.ts';
import { CONFIG_MAPS, SECRETS } from '../../kube/resource.ts';
import type { Application } from '../../model/argo/application.ts';
import type { LiveObject } from '../../model/object.ts';
import { explain, Problem } from '../../model/problem.ts';
import { Mirror } from '../runtime/mirror.ts';

interface Watch {
  mirror: Mirror;
  stop: AbortController;
  last?: { object: LiveObject | undefined; values: ClusterValues };
}

/** Follows the Secrets and ConfigMaps from which one app takes Helm values. */
export class ValueWatcher {
  readonly #onChange: () => void;
  readonly #watches = new Map<string, Watch>();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** Of the values as they were last read. */
  get secrets(): string[] {
    return [...this.#watches.values()].flatMap(({ last }) => last?.values.secrets ?? []);
  }

  /** The client is the app's own, which acts as `user` if its project names one, and so reads no more than that may. */
  async read(
    app: Application,
    { client, user }: { client: KubeClient; user?: string },
    signal: AbortSignal,
  ): Promise<ClusterValues[]> {
    const namespace = app.spec.destination.namespace ?? '';
    const wanted = referencesOf(app).map((reference) => ({
      reference,
      key: JSON.stringify([user, namespace, reference]),
    }));
    this.#stopWhere((key) => !wanted.some((each) => each.key === key));
    if (wanted.length > 0 && !namespace) throw noNamespace();
    const all: ClusterValues[] = [];
    for (const { reference, key } of wanted) {
      const watch = this.#watches.get(key) ?? this.#start(reference, namespace, client);
      this.#watches.set(key, watch);
      await watch.mirror.ready().catch((error: unknown) => {
        const why = explain(error);
        throw new Problem({
          ...why,
          message: `Helm values cannot be read from the ${reference.kind} ${reference.name}. ${why.message}`,
        });
      });
      const [object] = watch.mirror.all();
      if (!watch.last || watch.last.object !== object) {
        watch.last = { object, values: await loadValues(reference, object, { namespace, signal }) };
      }
      all.push(watch.last.values);
    }
    return all;
  }

  stop(): void {
    this.#stopWhere(() => true);
  }

  /** By name, so that a Role with `resourceNames` is enough. */
  #start({ kind, name }: Reference, namespace: string, client: KubeClient): Watch {
    const stop = new AbortController();
    const mirror = new Mirror(client, kind === 'Secret' ? SECRETS : CONFIG_MAPS, {
      namespace,
      fieldSelector: `metadata.name=${name}`,
      labelSelector: OPT_IN,
      signal: stop.signal,
      onChange: this.#onChange,
      onFailing: this.#onChange,
    });
    return { mirror, stop };
  }

  #stopWhere(isUnwanted: (key: string) => boolean): void {
    for (const [key, watch] of this.#watches) {
      if (!isUnwanted(key)) continue;
      watch.stop.abort();
      this.#watches.delete(key);
    }
  }
}

function noNamespace(): Problem {
  return new Problem({
    reason: 'InvalidSpec',
    message: 'Helm values are read from the destination namespace, and the app has none.',
    fix: 'Set spec.destination.namespace.',
  });
}
