import type { Destination } from '../../model/argo/application-spec.ts';
import { formatKind, type ObjectRef } from '../../model/identity.ts';
import { type Explanation, Problem } from '../../model/problem.ts';
import type { ConfigSecret, Entries } from '../configuration.ts';

/** What a cluster Secret says. */
export interface Registration {
  name: string;
  server: string;
  /** The Secret's name. The local cluster needs none. */
  secret?: string;
  /** JSON, with the credentials in it. It is parsed only once an app uses the cluster. */
  config: string;
  /** Empty for no limit. */
  namespaces: string[];
  /** Whether cluster-scoped objects are allowed in spite of a limit on namespaces. */
  clusterResources: boolean;
  project?: string;
  shard?: string;
  isSkipped?: boolean;
  refreshedAt?: string;
}

export const IN_CLUSTER: Registration = {
  name: 'in-cluster',
  server: 'https://kubernetes.default.svc',
  config: '',
  namespaces: [],
  clusterResources: false,
};

const registrations = new WeakMap<ConfigSecret, Registration>();

/** The same object for as long as the Secret is unchanged. */
export function registrationOf(secret: ConfigSecret): Registration {
  const registration = registrations.get(secret) ?? read(secret);
  registrations.set(secret, registration);
  return registration;
}

function read({ metadata: { name, annotations = {} }, data }: ConfigSecret): Registration {
  const text = (key: string): string => data[key]?.trim() ?? '';
  return {
    name: text('name'),
    server: normalizeServer(text('server')),
    secret: name,
    config: text('config'),
    namespaces: text('namespaces')
      .split(/[\s,]+/)
      .filter(Boolean),
    clusterResources: text('clusterResources') === 'true',
    project: text('project') || undefined,
    shard: text('shard') || undefined,
    isSkipped: /^(1|t|true)$/i.test(annotations['argocd.argoproj.io/skip-reconcile'] ?? ''),
    refreshedAt: annotations['argocd.argoproj.io/refresh'],
  };
}

export function normalizeServer(server: string): string {
  return server.replace(/(?<!\/)\/+$/, '');
}

/** The one cluster that a destination names. */
export function findRegistration(
  { server, name }: Destination,
  secrets: readonly ConfigSecret[],
  argoCdCm: Entries,
): Registration {
  if (Boolean(server) === Boolean(name)) {
    throw new Problem({
      reason: 'InvalidSpec',
      message: 'spec.destination must have either a server or a name.',
      fix: `Set one of them. The local cluster is ${IN_CLUSTER.server}.`,
    });
  }
  const all = secrets.map(registrationOf);
  const known = all.some(isLocal) ? all : [...all, IN_CLUSTER];
  const named = name ? all.filter((cluster) => cluster.name === name) : [];
  // As in Argo CD, the local cluster keeps its usual name beside any that a Secret gives it.
  const byName = named.length === 0 && name === IN_CLUSTER.name ? IN_CLUSTER : only(named, `the name "${name}"`);
  const address = server ? normalizeServer(server) : byName?.server;
  const found = only(
    known.filter((cluster) => cluster.server === address),
    `the server ${address}`,
  );
  if (!found) {
    throw unknown(
      `Davit knows no cluster "${server || name}".`,
      "Correct spec.destination, or add a Secret labelled argocd.argoproj.io/secret-type=cluster to the controller's namespace.",
    );
  }
  if (isLocal(found) && argoCdCm['cluster.inClusterEnabled'] === 'false') {
    throw unknown(
      'The local cluster is turned off.',
      'Choose another destination, or remove cluster.inClusterEnabled from argocd-cm.',
    );
  }
  return found;
}

export function isLocal({ server }: Pick<Registration, 'server'>): boolean {
  return server === IN_CLUSTER.server;
}

function only(matches: readonly Registration[], what: string): Registration | undefined {
  if (matches.length <= 1) return matches[0];
  const secrets = matches.map(({ secret }) => `"${secret}"`).sort();
  throw unknown(`The cluster Secrets ${secrets.join(' and ')} share ${what}.`, 'Change or delete all but one of them.');
}

function unknown(message: string, fix: string): Problem {
  return new Problem({ reason: 'UnknownCluster', message, fix });
}

/** Why the Secret's limits put an object out of reach, if they do. */
export function limitOn(
  ref: ObjectRef,
  { secret, namespaces, clusterResources }: Registration,
): Explanation | undefined {
  if (namespaces.length === 0 || (ref.namespace ? namespaces.includes(ref.namespace) : clusterResources))
    return undefined;
  const [what, fix] = ref.namespace
    ? [`the namespace "${ref.namespace}"`, "Change the app, or the Secret's namespaces."]
    : [
        `the cluster-scoped kind ${formatKind(ref)}`,
        'Change the app, or set clusterResources to "true" in the Secret.',
      ];
  return { reason: 'NotPermitted', message: `The cluster Secret "${secret}" does not permit ${what}.`, fix };
}

export function invalidSecret({ secret }: Registration, fault: string, fix: string): Problem {
  return new Problem({ reason: 'InvalidSpec', message: `The cluster Secret "${secret}" ${fault}.`, fix });
}
