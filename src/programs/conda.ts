import { once } from 'node:events';
import { Problem } from '../model/problem.ts';
import { findOnPath, isProgram } from './find.ts';
import { spawnTethered } from './tether.ts';

const OUTPUT_CHARACTERS = 4096;

/** The path of micromamba, mamba or conda, in that order: the quickest first. */
export async function findConda(): Promise<string> {
  const { MAMBA_EXE, CONDA_EXE } = process.env;
  const onPath = await Promise.all(['micromamba', 'mamba', 'conda'].map((name) => findOnPath(name)));
  // Their shell set-up can define a function in place of a PATH entry. It then names the program in a variable.
  for (const path of [...onPath, MAMBA_EXE, CONDA_EXE]) {
    if (path && (await isProgram(path))) return path;
  }
  throw new Problem({
    reason: 'ProgramMissing',
    message: 'Davit installs its pinned programs with micromamba, mamba or conda, and none of them is on PATH.',
    fix: 'Install micromamba (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html).',
  });
}

export async function createPrefix(conda: string, prefix: string, packages: readonly string[]): Promise<void> {
  const onlyCondaForge = ['--override-channels', '--channel', 'conda-forge'];
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, ...onlyCondaForge, ...packages];
  const child = spawnTethered(conda, args, { env: process.env, output: 'pipe' });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-OUTPUT_CHARACTERS)));
  }
  const [exitCode] = await once(child, 'close');
  if (exitCode === 0) return;
  throw new Problem({
    reason: 'InstallFailed',
    message: `${conda} could not install ${packages.join(', ')}:\n${output.trim()}`,
    fix: `Check that conda-forge can be reached and has these packages for ${process.platform}-${process.arch}, then try again.`,
  });
}
