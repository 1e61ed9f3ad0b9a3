import type { Application, ApplicationSource } from '../model/argo/application.ts';
import type { Destination } from '../model/argo/application-spec.ts';
import type { AppProject } from '../model/argo/project.ts';
import { formatKind, type ObjectRef } from '../model/identity.ts';
import { type Explanation, Problem, throwIfAny } from '../model/problem.ts';
import { normalizeRepoUrl } from '../model/repo-url.ts';
import { isAdmitted, matchesGlob, matchesGlobOrRegExp } from '../model/globs.ts';

export interface ClusterName {
  name: string;
  server: string;
  /** The project that its Secret gives it to. */
  project?: string;
}

/** A server resolves these, and so would serve a repository other than the one that a glob matched. */
const DOT_SEGMENT = /[/\\:](\.|%2e){1,2}([/\\]|%2f|$)/i;
const ACCOUNT = /^([a-z0-9-]+:)?[a-z0-9.-]+$/;

export function permitsRepository({ spec }: AppProject, repoURL: string): boolean {
  const patterns = (spec.sourceRepos ?? []).map((pattern) => pattern.replace(/[^!].*/s, normalizeRepoUrl));
  const url = normalizeRepoUrl(repoURL);
  return !DOT_SEGMENT.test(url) && isAdmitted(patterns, (glob) => glob === '*' || matchesGlob(glob, url, '/'));
}

/** What one AppProject lets its apps do on one cluster. */
export class ProjectRules {
  readonly project: AppProject;
  readonly #cluster: ClusterName;

  constructor(project: AppProject, cluster: ClusterName) {
    this.project = project;
    this.#cluster = cluster;
  }

  /** Whether an Application may use the project at all. Those in the project's own namespace always may. */
  assertAdmits({ metadata: { namespace = '' } }: Application): void {
    const { metadata, spec } = this.project;
    if (namespace === metadata.namespace) return;
    if (spec.sourceNamespaces?.some((pattern) => matchesGlobOrRegExp(pattern, namespace))) return;
    throw new Problem(this.#refusal(`Applications in the namespace "${namespace}"`, 'sourceNamespaces'));
  }

  /** Must pass before anything is fetched or taken from a cache. */
  assertAllowsSources(sources: readonly ApplicationSource[]): void {
    throwIfAny(sources.flatMap((source) => this.#sourceRefusal(source) ?? this.#signatureRefusal(source) ?? []));
  }

  assertAllowsDestination({ spec }: Application): void {
    const refusal = this.destinationRefusal(spec.destination.namespace ?? '');
    if (refusal) throw new Problem(refusal);
  }

  /** Why an app may neither write nor delete objects of this kind and name, if it may not. */
  kindRefusal(ref: ObjectRef): Explanation | undefined {
    const { spec } = this.project;
    const matches = ({ group, kind, name }: { group: string; kind: string; name?: string }): boolean =>
      matchesGlob(group, ref.group) && matchesGlob(kind, ref.kind) && matchesGlob(name || '*', ref.name);
    const [scope, allowed, denied] = ref.namespace
      ? ['namespace', spec.namespaceResourceWhitelist, spec.namespaceResourceBlacklist]
      : ['cluster', spec.clusterResourceWhitelist ?? [], spec.clusterResourceBlacklist];
    if (denied?.some(matches)) return this.#refusal(`the kind ${formatKind(ref)}`, `${scope}ResourceBlacklist`);
    if (allowed && !allowed.some(matches))
      return this.#refusal(`the kind ${formatKind(ref)}`, `${scope}ResourceWhitelist`);
    return undefined;
  }

  destinationRefusal(namespace: string): Explanation | undefined {
    const { metadata, spec } = this.project;
    const { server, project } = this.#cluster;
    const verdicts = new Set(spec.destinations?.map((rule) => verdictOf(rule, this.#cluster, namespace)));
    if (verdicts.has('denies') || !verdicts.has('allows'))
      return this.#refusal(`the namespace "${namespace}" on ${server}`, 'destinations');
    if (spec.permitOnlyProjectScopedClusters && project !== metadata.name)
      return this.#refusal(`${server}, whose Secret does not name the project`, 'permitOnlyProjectScopedClusters');
    return undefined;
  }

  /** The user name of the first ServiceAccount that the project gives for the app's destination. */
  serviceAccountOf({ metadata, spec: { destination } }: Application): string | undefined {
    const account = this.project.spec.destinationServiceAccounts?.find(
      ({ server, namespace = '' }) =>
        matchesGlob(server, this.#cluster.server) && matchesGlob(namespace, destination.namespace ?? ''),
    )?.defaultServiceAccount;
    if (account === undefined) return undefined;
    if (!ACCOUNT.test(account)) {
      throw new Problem({
        reason: 'InvalidSpec',
        message: `The project "${this.project.metadata.name}" has the invalid defaultServiceAccount ${JSON.stringify(account)}.`,
        fix: 'Write it as name or namespace:name.',
      });
    }
    const qualified = account.includes(':') ? account : `${destination.namespace || metadata.namespace}:${account}`;
    return `system:serviceaccount:${qualified}`;
  }

  /** What the project asks for, is not done, and puts nothing at risk. */
  get warnings(): Explanation[] {
    const { metadata, spec } = this.project;
    if (!spec.orphanedResources) return [];
    const message = `spec.orphanedResources of the project "${metadata.name}" is not supported: Davit does not look for orphans.`;
    return [{ reason: 'Unsupported', message }];
  }

  #sourceRefusal({ repoURL }: ApplicationSource): Explanation | undefined {
    if (permitsRepository(this.project, repoURL)) return undefined;
    const shown = repoURL.replace(/\/\/[^/]*@/, '//');
    if (DOT_SEGMENT.test(repoURL)) {
      const message = `The repository ${shown} has "." or ".." in its path.`;
      return { reason: 'InvalidSpec', message, fix: 'Write its plain URL, so that the project can be checked.' };
    }
    return this.#refusal(`the repository ${shown}`, 'sourceRepos');
  }

  /** As in Argo CD, signatures are demanded of Git alone. */
  #signatureRefusal({ repoURL, chart }: ApplicationSource): Explanation | undefined {
    const { metadata, spec } = this.project;
    if (chart || repoURL.startsWith('oci://')) return undefined;
    const covers = (glob: string): boolean =>
      matchesGlob(glob, repoURL) || matchesGlob(normalizeRepoUrl(glob), normalizeRepoUrl(repoURL));
    const hasPolicy = spec.sourceIntegrity?.git.policies.some(
      ({ repos, gpg }) =>
        gpg.mode !== 'none' &&
        repos.some(({ url }) => !url.startsWith('!') && covers(url)) &&
        !repos.some(({ url }) => url.startsWith('!') && matchesGlob(url.slice(1), repoURL)),
    );
    if (!hasPolicy && !spec.signatureKeys?.length) return undefined;
    const field = hasPolicy ? 'sourceIntegrity' : 'signatureKeys';
    return {
      reason: 'Unsupported',
      message: `The project "${metadata.name}" requires signed commits (spec.${field}), which Davit cannot check, so the app is not synced.`,
      fix: 'Require signatures at the Git host instead, and remove the field.',
    };
  }

  #refusal(what: string, field: string): Explanation {
    return {
      reason: 'NotPermitted',
      message: `The project "${this.project.metadata.name}" does not permit ${what}.`,
      fix: `Change the app, or the project's spec.${field}.`,
    };
  }
}

/** Argo CD's rule, in which a denied name counts in every namespace, and a denied namespace only along with a server. */
function verdictOf(rule: Destination, cluster: ClusterName, namespace: string): 'allows' | 'denies' | undefined {
  const fits = (pattern: string | undefined, value: string): boolean =>
    isAdmitted([pattern ?? ''], (glob) => matchesGlob(glob, value));
  const nameFits = cluster.name !== '' && fits(rule.name, cluster.name);
  const serverFits = fits(rule.server, cluster.server);
  const namespaceFits = fits(rule.namespace, namespace);
  if ((nameFits || serverFits) && namespaceFits) return 'allows';
  const isDenied =
    (!nameFits && rule.name?.startsWith('!')) ||
    (!serverFits && rule.server?.startsWith('!') && namespaceFits) ||
    (!namespaceFits && rule.namespace?.startsWith('!') && serverFits);
  return isDenied ? 'denies' : undefined;
}
