import type { JsonObject } from '../model/json.ts';
import { explain } from '../model/problem.ts';
import type { ServedVersion } from './apis.ts';
import type { Requester } from './requester.ts';
import { apiVersionOf, type GroupVersion, groupVersionPath } from './resource.ts';

interface AggregatedGroup {
  metadata?: { name?: string };
  versions?: {
    version: string;
    freshness?: 'Current' | 'Stale';
    resources?: { resource: string; responseKind?: { kind?: string }; scope: string; verbs?: string[] }[];
  }[];
}

interface LegacyGroup {
  name: string;
  versions: { version: string }[];
  preferredVersion?: { version: string };
}

interface LegacyResource {
  name: string;
  kind: string;
  namespaced: boolean;
  verbs?: string[];
}

/** `/api` or `/apis`, in whichever form the server has. */
type Root =
  | { kind: 'APIGroupDiscoveryList'; items?: AggregatedGroup[] }
  | { kind: 'APIGroupList'; groups?: LegacyGroup[] }
  | { kind: 'APIVersions'; versions: string[] };

const AGGREGATED_IF_POSSIBLE = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join(',');

export async function readKubeVersion(requester: Requester): Promise<string> {
  const { gitVersion } = await read(requester, '/version');
  if (typeof gitVersion !== 'string') throw requester.unexpectedAnswer();
  return gitVersion;
}

/** Since Kubernetes 1.27 the root lists every kind. Before, and behind some proxies, each version takes a request. */
export async function readVersions(requester: Requester, path: '/api' | '/apis'): Promise<ServedVersion[]> {
  const root = (await read(requester, path, AGGREGATED_IF_POSSIBLE)) as Root;
  switch (root.kind) {
    case 'APIGroupDiscoveryList':
      return (root.items ?? []).flatMap(aggregatedVersions);
    case 'APIVersions':
      return Promise.all(root.versions.map((version) => readLegacyVersion(requester, { group: '', version })));
    case 'APIGroupList':
      return Promise.all(
        (root.groups ?? []).flatMap(preferredFirst).map((at) => readLegacyVersion(requester, at).catch(brokenAt(at))),
      );
    default:
      throw requester.unexpectedAnswer();
  }
}

function read(requester: Requester, path: string, accept = 'application/json'): Promise<JsonObject> {
  return requester.json({ path, headers: { accept }, silenceMs: requester.timing.discoveryMs });
}

function aggregatedVersions({ metadata, versions }: AggregatedGroup): ServedVersion[] {
  const group = metadata?.name ?? '';
  return (versions ?? []).map(({ version, freshness, resources }) => ({
    group,
    version,
    resources: (resources ?? []).flatMap(({ resource: plural, responseKind, scope, verbs }) => {
      // An entry with no kind only holds subresources.
      const kind = responseKind?.kind;
      return kind ? { group, version, kind, plural, namespaced: scope === 'Namespaced', verbs: verbs ?? [] } : [];
    }),
    fault: freshness === 'Stale' ? `The server behind ${apiVersionOf({ group, version })} does not answer.` : undefined,
  }));
}

function preferredFirst({ name: group, versions, preferredVersion }: LegacyGroup): GroupVersion[] {
  const ordered = [preferredVersion ?? [], versions].flat().map(({ version }) => version);
  return [...new Set(ordered)].map((version) => ({ group, version }));
}

async function readLegacyVersion(requester: Requester, at: GroupVersion): Promise<ServedVersion> {
  const document = await read(requester, groupVersionPath(at));
  if (!('resources' in document)) throw requester.unexpectedAnswer();
  const resources = ((document.resources ?? []) as LegacyResource[])
    .filter(({ name }) => !name.includes('/'))
    .map(({ name: plural, kind, namespaced, verbs }) => ({ ...at, kind, plural, namespaced, verbs: verbs ?? [] }));
  return { ...at, resources };
}

function brokenAt(at: GroupVersion): (error: unknown) => ServedVersion {
  return (error) => ({ ...at, resources: [], fault: `${apiVersionOf(at)} cannot be read. ${explain(error).message}` });
}
