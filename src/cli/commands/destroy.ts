import { Command } from 'commander';
import type { DestroyFlags } from '../app/destroy.ts';
import { addAppFlags, addRunFlags } from '../sync-flags.ts';

const EXAMPLES = `
Examples:
  davit destroy --name shop
  davit destroy --name operator -n tools --prune-crds --yes`;

export function destroyCommand(): Command {
  const command = new Command('destroy')
    .usage('--name <app> [options]')
    .summary('delete what an app owns')
    .description('Show what an app owns, ask, and delete it. Objects that are marked to be kept stay.')
    .requiredOption('--name <app>', "the app's name")
    .option('--prune-crds', 'delete its CustomResourceDefinitions too');
  return addAppFlags(addRunFlags(command, 'the last objects are gone'), 'the one that the app was applied with')
    .addHelpText('after', EXAMPLES)
    .action(async (flags: DestroyFlags) => (await import('../app/destroy.ts')).destroy(flags));
}
