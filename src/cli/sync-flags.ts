import { type Command, Option } from 'commander';
import { DEFAULT_POLICY } from '../sync/policy.ts';
import { addClusterFlags, type ClusterFlags } from './cluster-flags.ts';
import { milliseconds, repeated, share, wholeNumber } from './flag-values.ts';
import { type OutputFlag, outputOption } from './output-flag.ts';
import { addSourceFlags, type SourceFlags } from './source-flags.ts';

/** For every command that works on an app in a cluster. */
export interface AppFlags extends ClusterFlags, OutputFlag {
  /** In milliseconds. */
  timeout: number;
}

export interface MassDeleteFlags {
  massDeleteShare: number;
  massDeleteObjects: number;
}

/** What shapes a plan. `diff` takes all of these, so that it can show what any `apply` would do. */
export interface PlanFlags extends AppFlags, SourceFlags, MassDeleteFlags {
  prune: boolean;
  pruneCrds?: boolean;
  allowEmpty?: boolean;
  recreate?: boolean;
  createNamespace?: boolean;
  syncOption?: string[];
}

/** How a plan is shown, approved and carried out. */
export interface RunFlags extends OutputFlag {
  yes?: boolean;
  allowMassDelete?: boolean;
  wait: boolean;
  verbose?: boolean;
}

export function addAppFlags(command: Command, namespaceHelp: string): Command {
  const timeout = new Option('--timeout <duration>', 'give up after this long, not counting time at a prompt');
  command
    .addOption(timeout.argParser(milliseconds).default(milliseconds('5m'), '5m'))
    .addOption(outputOption('print one document for a script to read'));
  return addClusterFlags(command, `${namespaceHelp} (default: the context's)`);
}

export function addPlanFlags(command: Command): Command {
  addAppFlags(addSourceFlags(command), "for the app's inventory, and objects that name none")
    .optionsGroup('Plan:')
    .option('--create-namespace', 'create that namespace if it is missing')
    .option('--recreate', 'delete and create an object whose immutable fields change')
    .option('--sync-option <option>', "one of Argo CD's, such as PruneLast=true (repeatable)", repeated)
    .option('--no-prune', 'leave the objects that the source no longer has')
    .option('--prune-crds', 'prune CustomResourceDefinitions too')
    .option('--allow-empty', 'accept a source that has no objects');
  return addMassDeleteFlags(command).optionsGroup('Options:');
}

export function addMassDeleteFlags(command: Command): Command {
  const limits = DEFAULT_POLICY.massDeletion;
  return command
    .option('--mass-delete-share <share>', 'hold a prune of more than this share of the app', share, limits.share)
    .option('--mass-delete-objects <count>', 'but only from this many objects', wholeNumber, limits.objects);
}

export function addRunFlags(command: Command, awaited: string): Command {
  return command
    .option('-y, --yes', 'go ahead without asking; needed when there is no terminal')
    .option('--allow-mass-delete', 'approve deletions that are held; --yes alone never does')
    .option('--no-wait', `do not wait until ${awaited}`)
    .option('-v, --verbose', 'show the whole plan, however long');
}
