import { Option } from 'commander';
import type { HealthJudge } from '../customizations/judge.ts';

export interface CustomizationsFlag {
  customizations?: string;
}

export function customizationsOption(): Option {
  return new Option('--customizations <dir>', "Lua health checks, laid out as Argo CD's resource_customizations");
}

/** Undefined without the flag: the built-in rules need no judge. */
export async function judgeFor({ customizations }: CustomizationsFlag): Promise<HealthJudge | undefined> {
  if (customizations === undefined) return undefined;
  const { scriptsInFolder } = await import('../customizations/folder.ts');
  const { HealthChecks } = await import('../customizations/health-checks.ts');
  return new HealthChecks(await scriptsInFolder(customizations)).judge;
}
