import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dig, isJsonObject, type JsonObject } from '../../model/json.ts';
import { Problem } from '../../model/problem.ts';
import { fetchChart } from '../helm/remote-charts.ts';
import { confineSchemas } from '../helm/schemas.ts';
import type { Job } from '../job.ts';
import { isField } from '../tool-files.ts';
import { missing } from '../tree.ts';
import type { Folder } from './kustomization.ts';

/** The fields that say what Helm reads and runs. Kustomize would take them in any case, and only this one is checked. */
const TOP_FIELDS = ['helmCharts', 'helmGlobals'];
const CHART_FIELDS = ['name', 'repo', 'version', 'releaseName', 'valuesFile'];

/** A kustomization whose `helmCharts` name private copies, so that Kustomize has nothing to fetch or to look for. */
export async function withLocalCharts(
  job: Job,
  folder: Folder,
  { content, name }: { content: unknown; name: string },
): Promise<{ content: unknown; paths: string[] }> {
  if (!isJsonObject(content)) return { content, paths: [] };
  const charts = [content.helmCharts ?? []].flat().filter(isJsonObject);
  const globals = isJsonObject(content.helmGlobals) ? content.helmGlobals : {};
  const [refused] = [
    ...misspeltIn(content, TOP_FIELDS),
    ...Object.keys(content).filter((key) => isField(key, 'helmChartInflationGenerator')),
    // From configHome, Helm would load plugins, which are programs.
    ...Object.keys(globals).flatMap((key) => (key === 'chartHome' ? [] : `helmGlobals.${key}`)),
    ...charts.flatMap((chart) => misspeltIn(chart, CHART_FIELDS).map((key) => `helmCharts.${key}`)),
    ...(charts.some((chart) => textAt(chart, 'releaseName').startsWith('-'))
      ? ['a releaseName that starts with "-"']
      : []),
  ];
  if (refused !== undefined) {
    const fix = 'List charts under helmCharts, with its fields spelt as Kustomize documents them.';
    throw new Problem({ reason: 'NotSupported', message: `${name} has ${refused}, which is not supported.`, fix });
  }

  const [helmCharts, paths]: [JsonObject[], string[]] = [[], []];
  for (const chart of charts) {
    const path = await copyOf(chart, textAt(globals, 'chartHome') || 'charts', folder, job);
    // Kustomize loads the chart's own values as if they were a file of the kustomization.
    const defaults = (): Promise<Uint8Array> => readFile(join(path, 'values.yaml')).catch(() => Buffer.from('{}'));
    const valuesFile = chart.valuesFile || (await folder.adopt('values.yaml', await defaults()));
    const { repo: _repo, version: _version, ...rest } = chart;
    helmCharts.push({ ...rest, name: await folder.link(path), valuesFile });
    paths.push(path);
  }
  return { content: paths.length > 0 ? { ...content, helmCharts, helmGlobals: { chartHome: '.' } } : content, paths };
}

/** A chart that is kept in the repository wins, in the place to which Kustomize would pull it. */
async function copyOf(chart: JsonObject, home: string, folder: Folder, job: Job): Promise<string> {
  const [name = '', repository = '', version = ''] = ['name', 'repo', 'version'].map((field) => textAt(chart, field));
  const entry = join(home, repository && version ? `${name}-${version}` : '', name);
  const { path, stats } = await folder.add(entry);
  if (stats?.isDirectory()) {
    await confineSchemas(job, folder.stage);
    return folder.stage.pathOf(path);
  }
  const { remotes } = job.request;
  if (repository && remotes) return fetchChart(job, remotes, { repository, name, version });
  throw missing(`The chart ${folder.stage.tree.describe(path)}`, 'Add it there, or give it a repo in helmCharts.');
}

function misspeltIn(map: JsonObject, fields: readonly string[]): string[] {
  return Object.keys(map).filter((key) => fields.some((field) => key !== field && isField(key, field)));
}

function textAt(map: JsonObject, field: string): string {
  const value = dig(map, field);
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
