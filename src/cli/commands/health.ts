import { Command } from 'commander';
import type { HealthFlags } from '../app/health.ts';
import { customizationsOption } from '../customizations-flag.ts';
import { outputOption } from '../output-flag.ts';

const EXAMPLES = `
Examples:
  davit health rollout.yaml
  kubectl get certificates -A -o yaml | davit health -
  davit health widget.yaml --customizations ./resource_customizations -o json`;

export function healthCommand(): Command {
  return new Command('health')
    .summary('judge saved objects')
    .description('Say how healthy each object is, and why, from its saved status. It needs no cluster.')
    .argument('<file...>', 'YAML or JSON, or - for stdin')
    .addOption(customizationsOption())
    .addOption(outputOption('print an array of {kind, name, status, message}'))
    .addHelpText('after', EXAMPLES)
    .action(async (files: string[], flags: HealthFlags) =>
      (await import('../app/health.ts')).printHealth(files, flags),
    );
}
