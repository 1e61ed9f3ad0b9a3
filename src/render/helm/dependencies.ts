import { rm } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { Problem } from '../../model/problem.ts';
import type { Job } from '../job.ts';
import { runTool } from '../run-tool.ts';
import { Stage } from '../stage.ts';
import { asSentence, fixFor, withoutQuotations } from '../tool-errors.ts';
import { CHART_FILE, fieldTexts, fieldValues, LIST_FILES, LOCAL, LOCK_FILES } from '../tool-files.ts';
import { leavesRoot, missing, type Tree } from '../tree.ts';
import { withFetchedDependencies } from './remote-charts.ts';
import { repositoryArgs } from './repositories.ts';
import { confineSchemas } from './schemas.ts';

const FIXES = [
  [/out of sync/, 'Run "helm dependency update" and keep the new lock file.'],
  [/no repository definition/, "Write the repository's URL in Chart.yaml in place of its alias."],
  [/\b40[13]\b/, 'The repository wants credentials. Run "helm repo add", or keep the dependency in the charts folder.'],
  [/can't get a valid version/, 'Ask for a version that the dependency has.'],
] as const;

interface Build {
  job: Job;
  stage: Stage;
  built: Set<string>;
}

/** The path of the chart with all its dependencies: the user's own folder if that will do, else a copy. */
export async function completeChart(job: Job): Promise<string> {
  const { tree, source } = job;
  if (!source.stats?.isDirectory()) return source.path;
  const isComplete = await hasItsDependencies(job, source.path);
  if (isComplete && tree.isTrusted) return source.path;

  const stage = await Stage.open(job);
  const chart = await stage.add(source.path);
  if (!isComplete) await build(chart.path, [], { job, stage, built: new Set() });
  if (!tree.isTrusted && !job.request.helm?.skipSchemaValidation) await confineSchemas(job, stage);
  return stage.pathOf(chart.path);
}

async function hasItsDependencies(job: Job, chart: string): Promise<boolean> {
  const lists = await readFiles(job, chart, LIST_FILES);
  if (!lists.has(CHART_FILE)) {
    throw missing(job.tree.describe(join(chart, CHART_FILE)), "Name a chart's folder, or leave out the Helm options.");
  }
  const wanted = dependencyTexts(lists, 'name');
  if (wanted.length === 0) return true;

  const present = new Set<string>();
  const folder = (await job.tree.find(join(chart, 'charts'))).path;
  for (const { name } of await job.tree.list(folder)) {
    if (name.endsWith('.tgz')) present.add(name.replace(/(?:-v?\d+\.\d.*)?\.tgz$/, ''));
    else for (const each of fieldTexts(await job.readYaml(join(folder, name, CHART_FILE)), 'name')) present.add(each);
  }
  return wanted.every((name) => present.has(name));
}

/** Helm packs a local dependency as it finds it and would leave out that chart's own, so those are built first. */
async function build(chart: string, dependents: readonly string[], work: Build): Promise<void> {
  const { job, stage, built } = work;
  if (dependents.includes(chart)) throw cycle([...dependents.slice(dependents.indexOf(chart)), chart], job.tree);
  const files = await readFiles(job, chart, [...LIST_FILES, ...LOCK_FILES]);
  for (const [name, value] of files) await stage.write(join(chart, name), value);
  const repositories = [...new Set(dependencyTexts(files, 'repository'))];

  for (const repository of repositories.filter((each) => each.startsWith(LOCAL))) {
    const path = repository.slice(LOCAL.length);
    if (isAbsolute(path) && !job.tree.isTrusted) throw leavesRoot(repository);
    if (isAbsolute(path)) continue;
    const { path: local, stats } = await stage.add(job.tree.join(chart, path));
    if (!stats?.isDirectory() || built.has(local)) continue;
    if (!(await hasItsDependencies(job, local))) await build(local, [...dependents, chart], work);
  }

  const remote = repositories.filter((each) => each !== '' && !each.startsWith(LOCAL));
  const { remotes } = job.request;
  if (!remotes || remote.length === 0) await runBuild(chart, remote, work);
  else {
    for (const [name, value] of await withFetchedDependencies(job, remotes, files, job.tree.describe(chart))) {
      if (value === undefined) await rm(stage.pathOf(join(chart, name)));
      else await stage.write(join(chart, name), value);
    }
    await runBuild(chart, [], work);
    // Templates can read the list, as .Chart.Dependencies.
    for (const [name, value] of files) if (LIST_FILES.includes(name)) await stage.write(join(chart, name), value);
  }
  built.add(chart);
}

async function runBuild(chart: string, remote: readonly string[], { job, stage }: Build): Promise<void> {
  await runTool(job, {
    program: 'helm',
    args: ['dependency', 'build', ...(await repositoryArgs(job, remote)), '--', stage.pathOf(chart)],
    fetches: remote.length > 0,
    failure: (cause, output) => notBuilt(job.tree.describe(chart), unreachableIn(output) ?? cause),
  });
}

/** Helm tells of a repository that is down among its progress lines. Its error then names only a missing cache file. */
function unreachableIn(output: string): string | undefined {
  const [, url, why] = /Unable to get an update from .* \((.*)\):\n\s*(.*)/.exec(output) ?? [];
  return url && withoutQuotations(`${url} cannot be read: ${why}`);
}

async function readFiles(job: Job, chart: string, names: readonly string[]): Promise<Map<string, unknown>> {
  const files = new Map<string, unknown>();
  for (const name of names) {
    const value = await job.readYaml(join(chart, name));
    if (value !== undefined) files.set(name, value);
  }
  return files;
}

function dependencyTexts(files: Map<string, unknown>, field: string): string[] {
  return [...files.values()]
    .flatMap((file) => fieldValues(file, 'dependencies'))
    .flatMap((each) => fieldTexts(each, field));
}

function notBuilt(chart: string, cause: string): Problem {
  return new Problem({
    reason: 'HelmDependencyFailed',
    message: `Helm could not get the dependencies of ${chart}: ${asSentence(cause)}`,
    fix: fixFor(cause, FIXES) ?? 'Check the dependencies in Chart.yaml, and that their repositories can be reached.',
  });
}

function cycle(charts: readonly string[], tree: Tree): Problem {
  return new Problem({
    reason: 'HelmDependencyFailed',
    message: `Charts depend on one another in a circle: ${charts.map((chart) => tree.describe(chart)).join(' → ')}.`,
    fix: 'Remove one of those dependencies.',
  });
}
