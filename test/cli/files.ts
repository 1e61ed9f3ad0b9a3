import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import type { Ended } from '../support/davit.ts';

/** Text as it is, or objects as a stream of documents. */
export type Files = Record<string, string | object[]>;

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), typeof content === 'string' ? content : documents(content));
  }
}

export function documents(objects: object[]): string {
  return objects.map((object) => `---\n${JSON.stringify(object)}\n`).join('');
}

export function configMap(name: string, data: object = {}, annotations?: object) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, annotations }, data };
}

export function configMaps(count: number) {
  return Array.from({ length: count }, (_, index) => configMap(`c${index}`));
}

export function secret(name: string, stringData: object) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData };
}

export function deployment(name: string, container: object = {}, annotations: object = {}) {
  const labels = { app: name };
  const containers = [{ name: 'main', image: 'shop:1', ...container }];
  const template = { metadata: { labels, annotations }, spec: { containers } };
  const spec = { selector: { matchLabels: labels }, template };
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name }, spec };
}

export function chart(folder: string, template: string): Files {
  return {
    [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: some-chart\nversion: 1.0.0\n',
    [`${folder}/templates/all.yaml`]: template,
  };
}

/** Exit 2, with the cause and a fix, and no stack trace. */
export function expectProblem({ exitCode, stderr }: Ended, cause: string | RegExp, fix: string): void {
  expect(stderr.slice(stderr.indexOf('Error: '), stderr.lastIndexOf('Fix: '))).toMatch(cause);
  expect(stderr.slice(stderr.indexOf('Fix: '))).toContain(fix);
  expect(stderr).not.toMatch(/^\s+at .*:\d+|bug in Davit/m);
  expect(exitCode).toBe(2);
}
