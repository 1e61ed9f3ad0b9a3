import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Problem } from '../../model/problem.ts';
import { stringifyFlowYaml } from '../../model/yaml.ts';
import type { Job } from '../job.ts';
import { runTool } from '../run-tool.ts';
import { asSentence } from '../tool-errors.ts';
import { fieldTexts, fieldValues } from '../tool-files.ts';

/**
 * Gives Helm a private list of just the repositories that a chart names. It honours a lock file only for repositories
 * on its list, and downloads the index of every one of them. The user's own entries bring aliases and credentials.
 */
export async function repositoryArgs(job: Job, wanted: readonly string[]): Promise<string[]> {
  const own = job.tree.isTrusted && wanted.length > 0 ? await ownRepositories(job) : [];
  const entries = wanted.flatMap((repository, index) => {
    const entry = own.find((each) => namesOf(each).includes(withoutSlash(repository)));
    return entry ?? (/^https?:\/\//.test(repository) ? { name: `dependency-${index}`, url: repository } : []);
  });
  const folder = await mkdtemp(join(await job.scratch(), 'repositories-'));
  const list = join(folder, 'repositories.yaml');
  await writeFile(list, stringifyFlowYaml({ repositories: [...new Set(entries)] }));
  return [`--repository-config=${list}`, `--repository-cache=${folder}`];
}

async function ownRepositories(job: Job): Promise<unknown[]> {
  const path = await runTool(job, {
    program: 'helm',
    args: ['env', 'HELM_REPOSITORY_CONFIG'],
    failure: (cause) =>
      new Problem({
        reason: 'HelmFailed',
        message: `Helm could not say where its repositories are listed: ${asSentence(cause)}`,
        fix: 'Check that "helm env" works.',
      }),
  });
  return fieldValues(await job.readYaml(path.trim()), 'repositories');
}

/** The ways in which Chart.yaml can refer to an entry. */
function namesOf(entry: unknown): string[] {
  const aliases = fieldTexts(entry, 'name').flatMap((name) => [`@${name}`, `alias:${name}`]);
  return [...fieldTexts(entry, 'url').map(withoutSlash), ...aliases];
}

function withoutSlash(url: string): string {
  return url.replace(/\/$/, '');
}
