import { Command } from 'commander';
import type { RenderFlags } from '../app/render.ts';
import { namespaceOption } from '../cluster-flags.ts';
import { outputOption } from '../output-flag.ts';
import { addSourceFlags } from '../source-flags.ts';

const EXAMPLES = `
Examples:
  davit render ./shop
  davit render ./chart -f prod.yaml --set image.tag=2.1 -n shop
  davit render ./shop -o json | jq -r '.items[].metadata.name'`;

export function renderCommand(): Command {
  const command = new Command('render')
    .summary('print the objects that a source renders')
    .description('Print the objects that a source renders, with the values of its Secrets. It needs no cluster.')
    .addOption(outputOption('YAML documents, the default, or one v1 List in JSON'))
    .addOption(namespaceOption('the namespace that a chart sees (default: default)'));
  return addSourceFlags(command)
    .addHelpText('after', EXAMPLES)
    .action(async (path: string, flags: RenderFlags) => (await import('../app/render.ts')).printRender(path, flags));
}
