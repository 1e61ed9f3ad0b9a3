import { defineConfig } from 'vitest/config';
import { common } from './vitest.config.ts';

export default defineConfig({
  test: {
    ...common,
    maxWorkers: 2,
    include: ['test/conformance/*.conformance.ts', 'test/controllers/{sync,operations}.cluster.test.ts'],
    globalSetup: ['test/support/global-setup.ts', 'test/support/global-setup-cluster.ts'],
  },
});
