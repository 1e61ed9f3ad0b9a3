import { Command } from 'commander';
import { type OutputFlag, outputOption } from '../output-flag.ts';

const EXAMPLES = `
Examples:
  davit crds | kubectl apply -f -
  davit crds | davit apply - --name davit-crds --yes`;

export function crdsCommand(): Command {
  return new Command('crds')
    .summary("print Davit's CustomResourceDefinitions")
    .description('Print the CustomResourceDefinitions of Application, ApplicationSet and AppProject.')
    .addOption(outputOption('YAML documents, the default, or one v1 List in JSON'))
    .addHelpText('after', EXAMPLES)
    .action(printCrds);
}

async function printCrds({ output }: OutputFlag): Promise<void> {
  const { customResourceDefinitions } = await import('../../model/argo/crds.ts');
  const { printObjects } = await import('../terminal/documents.ts');
  printObjects(customResourceDefinitions(), output);
}
