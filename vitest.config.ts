import { defineConfig } from 'vitest/config';

const patience = { testTimeout: 90_000, hookTimeout: 120_000, expect: { poll: { timeout: 45_000, interval: 100 } } };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { ...patience, name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/**/*.cluster.test.ts'] } },
      { test: { ...patience, name: 'cluster', include: ['test/**/*.cluster.test.ts'] } },
    ],
  },
});
