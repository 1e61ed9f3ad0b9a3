import { Command } from 'commander';
import type { ApplyFlags } from '../app/apply.ts';
import { customizationsOption } from '../customizations-flag.ts';
import { addPlanFlags, addRunFlags } from '../sync-flags.ts';

const EXAMPLES = `
Examples:
  davit apply ./shop
  davit apply ./chart -f prod.yaml -n shop --create-namespace
  davit apply ./shop --yes --timeout 10m -o json
  my-generator | davit apply - --name shop --yes`;

export function applyCommand(): Command {
  const command = new Command('apply')
    .summary('make the cluster equal to a source')
    .description('Show the plan, ask, apply it, prune what the source no longer has, and wait for health.')
    .option('--run-hooks', 'run the hooks even if nothing differs');
  return addPlanFlags(addRunFlags(command, 'the app is healthy'))
    .addOption(customizationsOption())
    .addHelpText('after', EXAMPLES)
    .action(async (path: string, flags: ApplyFlags) => (await import('../app/apply.ts')).apply(path, flags));
}
