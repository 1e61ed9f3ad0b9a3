import { Command } from 'commander';
import type { DestroyFlags } from '../app/destroy.ts';
import { notEmpty } from '../flag-values.ts';
import { addRenderFlags } from '../source-flags.ts';
import { addAppFlags, addRunFlags } from '../sync-flags.ts';

const EXAMPLES = `
Examples:
  davit destroy --name shop
  davit destroy --name shop ./chart -f prod.yaml
  davit destroy --name operator -n tools --prune-crds --yes`;

export function destroyCommand(): Command {
  const command = new Command('destroy')
    .usage('--name <app> [options] [path]')
    .summary('delete what an app owns')
    .description('Show what an app owns, ask, and delete it. Objects that are marked to be kept stay.')
    .argument('[path]', "the app's source, to run its PreDelete and PostDelete hooks", notEmpty)
    .requiredOption('--name <app>', "the app's name")
    .option('--prune-crds', 'delete its CustomResourceDefinitions too');
  addAppFlags(addRunFlags(command, 'the last objects are gone'), 'the one that the app was applied with').optionsGroup(
    'Options:',
  );
  return addRenderFlags(command)
    .addHelpText('after', EXAMPLES)
    .action(async (path: string | undefined, flags: DestroyFlags) =>
      (await import('../app/destroy.ts')).destroy(path, flags),
    );
}
