import { InvalidArgumentError, Option } from 'commander';
import { afterShortFlag } from './flag-values.ts';

export type Format = 'json' | 'yaml';

export interface OutputFlag {
  output?: Format;
}

export function outputOption(help: string): Option {
  return new Option('-o, --output <json|yaml>', help).argParser((text): Format => {
    const format = afterShortFlag(text);
    if (format === 'json' || format === 'yaml') return format;
    throw new InvalidArgumentError('Expected json or yaml.');
  });
}
