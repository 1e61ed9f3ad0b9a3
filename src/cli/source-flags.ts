import type { Command } from 'commander';
import { notEmpty, repeated } from './flag-values.ts';

export const STDIN = '-';

export interface SourceFlags {
  name?: string;
  recursive?: boolean;
  include?: string;
  exclude?: string;
  values?: string[];
  set?: string[];
  setString?: string[];
  releaseName?: string;
  kubeVersion?: string;
  apiVersions?: string[];
}

/** The path to render and how to render it, the same for every command that takes one. */
export function addSourceFlags(command: Command): Command {
  command
    .argument('<path>', `a folder of manifests, a Helm chart, a kustomization, a file, or ${STDIN} for stdin`, notEmpty)
    .option('--name <app>', "the app's name (default: made from the path)", notEmpty);
  return addRenderFlags(command);
}

export function addRenderFlags(command: Command): Command {
  return command
    .optionsGroup('Folders of manifests:')
    .option('-R, --recursive', 'read subfolders too')
    .option('--include <glob>', 'read only the files that match', notEmpty)
    .option('--exclude <glob>', 'leave out the files that match')
    .optionsGroup('Helm charts:')
    .option('-f, --values <file>', 'a values file (repeatable)', repeated)
    .option('--set <key=value>', "a value, as Helm's --set reads it (repeatable)", repeated)
    .option('--set-string <key=value>', 'a value that is always a string (repeatable)', repeated)
    .option('--release-name <name>', "the release's name (default: the app's)", notEmpty)
    .option('--kube-version <version>', 'the Kubernetes version that the chart sees')
    .option('--api-versions <api>', 'one more API for the chart to see (repeatable)', repeated)
    .optionsGroup('Options:');
}
