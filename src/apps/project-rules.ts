import type { Application, ApplicationSource } from '../model/argo/application.ts';
import type { AppProject } from '../model/argo/project.ts';
import { formatKind, type ObjectRef } from '../model/identity.ts';
import { type Explanation, throwIfAny } from '../model/problem.ts';
import { normalizeRepoUrl } from '../model/repo-url.ts';
import { isAdmitted, matchesGlob } from './globs.ts';

export interface ClusterName {
  name: string;
  server: string;
}

export function permitsRepository({ spec }: AppProject, repoURL: string): boolean {
  const patterns = (spec.sourceRepos ?? []).map((pattern) => pattern.replace(/[^!].*/s, normalizeRepoUrl));
  const url = normalizeRepoUrl(repoURL);
  return isAdmitted(patterns, (pattern) => pattern === '*' || matchesGlob(pattern, url, '/'));
}

/** What one AppProject lets its apps do. */
export class ProjectRules {
  readonly project: AppProject;
  readonly #cluster: ClusterName;

  constructor(project: AppProject, cluster: ClusterName) {
    this.project = project;
    this.#cluster = cluster;
  }

  /** Must pass before anything is fetched or taken from a cache. */
  assertAllowsSources(sources: readonly ApplicationSource[]): void {
    const refused = sources.filter(({ repoURL }) => !permitsRepository(this.project, repoURL));
    throwIfAny(
      refused.map(({ repoURL }) =>
        this.#refusal(`the repository ${repoURL.replace(/\/\/[^/]*@/, '//')}`, 'sourceRepos'),
      ),
    );
  }

  assertAllowsDestination({ spec }: Application): void {
    const refusal = this.#namespaceRefusal(spec.destination.namespace ?? '');
    throwIfAny(refusal ? [refusal] : []);
  }

  /** Why an app may neither write nor delete an object, if it may not. */
  refusalOf(ref: ObjectRef): Explanation | undefined {
    const { spec } = this.project;
    const matches = ({ group, kind, name }: { group: string; kind: string; name?: string }): boolean =>
      matchesGlob(group, ref.group) && matchesGlob(kind, ref.kind) && matchesGlob(name || '*', ref.name);
    const [scope, allowed, denied] = ref.namespace
      ? ['namespace', spec.namespaceResourceWhitelist, spec.namespaceResourceBlacklist]
      : ['cluster', spec.clusterResourceWhitelist ?? [], spec.clusterResourceBlacklist];
    if (denied?.some(matches)) return this.#refusal(`the kind ${formatKind(ref)}`, `${scope}ResourceBlacklist`);
    if (allowed && !allowed.some(matches))
      return this.#refusal(`the kind ${formatKind(ref)}`, `${scope}ResourceWhitelist`);
    return ref.namespace ? this.#namespaceRefusal(ref.namespace) : undefined;
  }

  #namespaceRefusal(namespace: string): Explanation | undefined {
    const { name, server } = this.#cluster;
    const admits = (pattern: string | undefined, value: string): boolean =>
      isAdmitted([pattern ?? ''], (glob) => matchesGlob(glob, value));
    const denies = (pattern: string | undefined, value: string): boolean =>
      pattern?.startsWith('!') === true && !admits(pattern, value);
    let isAllowed = false;
    for (const rule of this.project.spec.destinations ?? []) {
      const clusterFits =
        (Boolean(rule.name) && admits(rule.name, name)) || (Boolean(rule.server) && admits(rule.server, server));
      const namespaceFits = admits(rule.namespace, namespace);
      const clusterDenied = denies(rule.name, name) || denies(rule.server, server);
      if (clusterFits && namespaceFits) isAllowed = true;
      else if ((clusterDenied && namespaceFits) || (clusterFits && denies(rule.namespace, namespace))) {
        isAllowed = false;
        break;
      }
    }
    return isAllowed ? undefined : this.#refusal(`the namespace "${namespace}" on ${server}`, 'destinations');
  }

  #refusal(what: string, field: string): Explanation {
    return {
      reason: 'NotPermitted',
      message: `The project "${this.project.metadata.name}" does not permit ${what}.`,
      fix: `Change the app, or the project's spec.${field}.`,
    };
  }
}
