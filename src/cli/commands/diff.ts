import { Command } from 'commander';
import { addPlanFlags, type PlanFlags } from '../sync-flags.ts';

const EXAMPLES = `
Examples:
  davit diff ./shop
  davit diff ./chart -f prod.yaml --name shop --context prod
  davit diff ./shop -o json | jq '.changes[] | select(.action == "delete")'

Exit codes: 0 for no differences, 1 for differences, 2 for any error.`;

export function diffCommand(): Command {
  const command = new Command('diff')
    .summary('show what an apply would create, change and delete')
    .description('Show what an apply would create, change and delete. It changes nothing, and hides secret values.');
  return addPlanFlags(command)
    .addHelpText('after', EXAMPLES)
    .action(async (path: string, flags: PlanFlags) => (await import('../app/diff.ts')).diff(path, flags));
}
