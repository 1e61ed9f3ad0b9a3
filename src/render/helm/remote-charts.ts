import { isJsonObject } from '../../model/json.ts';
import { Problem } from '../../model/problem.ts';
import type { Job } from '../job.ts';
import type { RemoteChart, Remotes } from '../renderer.ts';
import { Stage } from '../stage.ts';
import { fieldValues, isField, LOCAL, LOCK_FILES, mapField } from '../tool-files.ts';
import { confineSchemas } from './schemas.ts';

/** The path of a private copy of the chart. */
export function fetchChart(job: Job, remotes: Remotes, chart: RemoteChart): Promise<string> {
  return remotes.withChart(chart, async (root) => {
    const stage = await Stage.openRemote(job, root, chart.name);
    const { path } = await stage.add(stage.tree.root);
    if (!job.request.helm?.skipSchemaValidation) await confineSchemas(job, stage);
    return stage.pathOf(path);
  });
}

/**
 * A chart's lists of dependencies, by file name, with a local copy in place of each remote chart. The locks have no
 * value, as they are to be removed: they chose the versions, and Helm would find them out of step with the new lists.
 */
export async function withFetchedDependencies(
  job: Job,
  remotes: Remotes,
  files: ReadonlyMap<string, unknown>,
  folder: string,
): Promise<Map<string, unknown>> {
  const locks = LOCK_FILES.filter((name) => files.has(name));
  const locked = locks.flatMap((name) => fieldValues(files.get(name), 'dependencies')).map(chartIn);

  const localize = async (dependency: unknown): Promise<unknown> => {
    const wanted = chartIn(dependency);
    if (!isJsonObject(dependency) || wanted.repository === '' || wanted.repository.startsWith(LOCAL)) return dependency;
    // A lock lists the dependencies in their order, and has the URL in place of an alias.
    const isAlias = /^(?:@|alias:)/.test(wanted.repository);
    const at = locked.findIndex(
      ({ name, repository }) => name === wanted.name && (isAlias || repository === wanted.repository),
    );
    if (locks.length > 0 && at === -1) throw notLocked(folder, wanted.name);
    const [pinned = wanted] = at === -1 ? [] : locked.splice(at, 1);
    const rest = Object.entries(dependency).filter(([key]) => !isField(key, 'repository'));
    return { ...Object.fromEntries(rest), repository: LOCAL + (await fetchChart(job, remotes, pinned)) };
  };

  const edited = new Map<string, unknown>();
  for (const [name, value] of files) {
    edited.set(name, locks.includes(name) ? undefined : await mapField(value, ['dependencies'], localize));
  }
  return edited;
}

function chartIn(dependency: unknown): RemoteChart {
  // Helm takes `version: 1.2` too.
  const [repository = '', name = '', version = ''] = ['repository', 'name', 'version'].map((field) =>
    fieldValues(dependency, field)
      .findLast((value) => typeof value === 'string' || typeof value === 'number')
      ?.toString(),
  );
  return { repository, name, version };
}

function notLocked(folder: string, name: string): Problem {
  return new Problem({
    reason: 'HelmDependencyFailed',
    message: `The lock file of ${folder} is out of sync: it lacks the dependency ${name}.`,
    fix: 'Run "helm dependency update" and keep the new lock file.',
  });
}
