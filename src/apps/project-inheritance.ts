import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import type { AppProject, AppProjectSpec } from '../model/argo/project.ts';
import { LabelSelector, selects } from '../model/label-selector.ts';
import { Problem } from '../model/problem.ts';
import { parseYaml } from '../model/yaml.ts';

const GlobalProjects = z.array(z.object({ projectName: z.string(), labelSelector: LabelSelector.nullish() }));
export type GlobalProjects = z.infer<typeof GlobalProjects>;

const INHERITED = [
  'sourceRepos',
  'destinations',
  'destinationServiceAccounts',
  'clusterResourceWhitelist',
  'clusterResourceBlacklist',
  'namespaceResourceWhitelist',
  'namespaceResourceBlacklist',
  'syncWindows',
] as const;

/** argocd-cm's `globalProjects`. They may hold denials, so a setting that cannot be read is never taken as empty. */
export function parseGlobalProjects(text: string): GlobalProjects {
  const { data, error } = GlobalProjects.safeParse(parseYaml(text, 'argocd-cm: globalProjects') ?? []);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `globalProjects${toDotPath(path)} (${message})`);
  throw new Problem({
    reason: 'InvalidSpec',
    message: `argocd-cm has an invalid ${faults.join(' and ')}.`,
    fix: 'Make it a list of entries with a projectName and a labelSelector.',
  });
}

export function globalProjectsOf({ metadata }: AppProject, globals: GlobalProjects): string[] {
  return globals
    .filter(
      ({ projectName, labelSelector }) =>
        projectName !== metadata.name && selects(labelSelector ?? {}, metadata.labels),
    )
    .map(({ projectName }) => projectName);
}

/** The project with other lists after its own. An empty list adds nothing, so an absent whitelist stays absent. */
export function inheriting(project: AppProject, others: readonly AppProjectSpec[]): AppProject {
  const merged = INHERITED.flatMap((field) => {
    const added = others.flatMap((other): unknown[] => other[field] ?? []);
    return added.length > 0 ? [[field, [...(project.spec[field] ?? []), ...added]] as const] : [];
  });
  return { ...project, spec: { ...project.spec, ...Object.fromEntries(merged) } };
}
