import { type Command, Option } from 'commander';
import { afterShortFlag } from './flag-values.ts';

/** Fit to pass to `loadConnection`. */
export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
}

/** kubectl's flags for choosing a cluster. What the namespace is for differs by command. */
export function addClusterFlags(command: Command, namespaceHelp: string): Command {
  return command
    .optionsGroup('Cluster:')
    .option('--kubeconfig <file>', 'read this file in place of KUBECONFIG or ~/.kube/config')
    .option('--context <name>', 'use this context in place of the current one')
    .addOption(namespaceOption(namespaceHelp))
    .optionsGroup('Options:');
}

export function namespaceOption(help: string): Option {
  return new Option('-n, --namespace <name>', help).argParser(afterShortFlag);
}
