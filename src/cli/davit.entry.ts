#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { sandboxCommand } from './commands/sandbox.ts';

await new Command('davit')
  .description(manifest.description)
  .version(manifest.version)
  .addCommand(sandboxCommand())
  .parseAsync();
