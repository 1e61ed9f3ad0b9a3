import { groupBy } from '../../model/collections.ts';
import { kindOf } from '../../model/identity.ts';
import { isJsonObject, type JsonObject, stringifyJson } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { Problem } from '../../model/problem.ts';

/** Found in manifests saved with `kubectl get -o yaml`. Server-side apply would refuse them or take them as conditions. */
const SERVER_METADATA = new Set([
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
]);
const STALE_ANNOTATIONS = new Set([
  'kubectl.kubernetes.io/last-applied-configuration',
  'deployment.kubernetes.io/revision',
]);

/** Rewrites what `kubectl apply` takes, and server-side apply does not, into a form with the same meaning. */
export function normalize({ status: _status, ...object }: KubeObject): KubeObject {
  const { name, annotations, ...rest } = object.metadata;
  const metadata = {
    name,
    ...without(rest, SERVER_METADATA),
    annotations: without(annotations ?? {}, STALE_ANNOTATIONS),
  };
  const result = { ...object, metadata };
  const kind = kindOf(result);
  if (kind === 'Secret') return withEncodedData(result);
  if (kind === 'ClusterRole.rbac.authorization.k8s.io') return withoutAggregatedRules(result);
  return withoutRepeats(result) as KubeObject;
}

/** Kubernetes fills in an aggregated role's rules. Applying the customary `rules: []` would revoke them for a moment. */
function withoutAggregatedRules(role: KubeObject): KubeObject {
  const { rules: _rules, ...rest } = role;
  return role.aggregationRule ? rest : role;
}

function without<Value>(record: Record<string, Value>, keys: ReadonlySet<string>): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.has(key)));
}

/** The server tracks `stringData` but stores `data`, so a key dropped from `stringData` would stay live. */
function withEncodedData({ stringData, data, ...secret }: KubeObject): KubeObject {
  const encoded = [
    // Folded base64 is the same value.
    ...secretEntries('data', data).map(([key, value]) => [key, value.replaceAll(/[\r\n]/g, '')]),
    ...secretEntries('stringData', stringData).map(([key, value]) => [key, Buffer.from(value).toString('base64')]),
  ];
  return encoded.length > 0 ? { ...secret, data: Object.fromEntries(encoded) } : secret;
}

/** Checked here because the server's own refusal would quote the value. */
function secretEntries(field: string, values: unknown): [string, string][] {
  const wrong = (message: string, fix: string): Problem => new Problem({ reason: 'InvalidManifest', message, fix });
  if (values == null) return [];
  if (!isJsonObject(values)) throw wrong(`${field} is not a map.`, 'Write it as "key: value" lines.');
  return Object.entries(values).map(([key, value]) => {
    if (value !== null && typeof value !== 'string')
      throw wrong(`${field}.${key} is not a string.`, 'Put it in quotes.');
    return [key, value ?? ''];
  });
}

/** Finds pod specs in maps at any depth, so that it covers CronJobs and custom workloads too. */
function withoutRepeats(value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  if (Array.isArray(value.containers)) return withLists(value, POD_LISTS);
  let result = value;
  for (const [key, item] of Object.entries(value)) {
    const next = withoutRepeats(item);
    if (next !== item) result = { ...result, [key]: next };
  }
  return result;
}

type Rewrites = Record<string, (items: JsonObject[]) => unknown[]>;

const CONTAINER_LISTS: Rewrites = { env: lastOfEachName, ports: distinct };
const POD_LISTS: Rewrites = {
  containers: (containers) => containers.map((container) => withLists(container, CONTAINER_LISTS)),
  initContainers: (containers) => containers.map((container) => withLists(container, CONTAINER_LISTS)),
  imagePullSecrets: distinct,
  hostAliases: oneForEachAddress,
};

/** A custom resource may use the same field names for lists of another shape, which are left alone. */
function withLists(holder: JsonObject, rewrites: Rewrites): JsonObject {
  const result = { ...holder };
  for (const [field, rewrite] of Object.entries(rewrites)) {
    const items = holder[field];
    if (Array.isArray(items) && items.every(isJsonObject)) result[field] = rewrite(items);
  }
  return result;
}

function distinct(items: JsonObject[]): JsonObject[] {
  return [...new Map(items.map((item) => [stringifyJson(item), item])).values()];
}

function oneForEachAddress(aliases: JsonObject[]): JsonObject[] {
  return [...groupBy(aliases, (alias) => alias.ip ?? alias).values()].flatMap((same) =>
    same.length === 1 ? same : { ...same[0], hostnames: same.flatMap(({ hostnames }) => hostnames ?? []) },
  );
}

/** The last value of a repeated variable is the one that the container gets. */
function lastOfEachName(env: JsonObject[]): JsonObject[] {
  const lastIndex = new Map(env.map(({ name }, index) => [name, index]));
  return env.filter(({ name }, index) => {
    if (typeof name !== 'string') return true;
    const last = lastIndex.get(name) ?? index;
    const reference = `$(${name})`;
    if (env.slice(index + 1, last + 1).some(({ value }) => typeof value === 'string' && value.includes(reference))) {
      throw new Problem({
        reason: 'InvalidManifest',
        message: `env has ${name} twice, and ${reference} reads the earlier value. Server-side apply takes each name once.`,
        fix: 'Give the earlier variable another name.',
      });
    }
    return index === last;
  });
}
