import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

const [folder, ...filters] = process.argv.slice(2);
if (!folder || !existsSync(join(folder, 'crds', 'argo-cd'))) {
  console.error('Usage: npm run conformance -- FOLDER, where FOLDER holds the outside test data. See CONTRIBUTING.md.');
  process.exit(2);
}
const { status } = spawnSync('npx', ['vitest', 'run', '--config', 'vitest.conformance.config.ts', ...filters], {
  env: { ...process.env, DAVIT_CONFORMANCE_DATA: resolve(folder) },
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
