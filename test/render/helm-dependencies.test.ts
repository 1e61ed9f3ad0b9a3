import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import { sentence } from '../../src/model/problem.ts';
import { scratchFolder } from '../programs/scratch.ts';
import { chart, configMap, type Files, namesIn, problemOf, workspace, writeFiles } from './workspace.ts';

const helm = (...args: string[]) => promisify(execFile)('helm', args);

function chartIn(folder: string, dependencies: Record<string, string> = {}): Files {
  const list = Object.entries(dependencies).map(([name, repository]) => ({ name, repository, version: '^1.0.0' }));
  return {
    [`${folder}/Chart.yaml`]: chart(basename(folder), `dependencies: ${JSON.stringify(list)}`),
    [`${folder}/templates/main.yaml`]: configMap('{{ .Chart.Name }}', '{version: {{ .Chart.Version }}}'),
  };
}

/** A chart repository on loopback that holds the chart `db`. */
async function chartRepository(password?: string) {
  const folder = await scratchFolder();
  const server = createServer((request, response) => {
    if (password && request.headers.authorization !== `Basic ${btoa(`me:${password}`)}`) response.writeHead(401).end();
    else {
      readFile(join(folder, basename(request.url ?? ''))).then(
        (bytes) => response.end(bytes),
        () => response.writeHead(404).end(),
      );
    }
  });
  const close = () => server.close().closeAllConnections();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(close);
  const publish = async (version: string) => {
    await helm('package', join(folder, 'db'), '--version', version, '--destination', folder);
    await helm('repo', 'index', folder);
  };
  await writeFiles(folder, chartIn('db'));
  await publish('1.0.0');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, publish, close };
}

afterEach(() => vi.unstubAllEnvs());

describe.each([
  [3, inject('helm3')],
  [4, inject('tools')],
])('Helm %i', (_, bin) => {
  beforeEach(async () => {
    const home = await scratchFolder();
    vi.stubEnv('PATH', [bin, process.env.PATH].join(delimiter));
    for (const name of ['CONFIG', 'CACHE', 'DATA']) vi.stubEnv(`HELM_${name}_HOME`, join(home, name));
  });

  it('builds local dependencies, and theirs, in a copy', async () => {
    const { url } = await chartRepository();
    const app = await workspace({
      ...chartIn('app', { api: 'file://../charts/api' }),
      ...chartIn('charts/api', { common: 'file://../common', db: url }),
      ...chartIn('charts/common'),
      ...chartIn('charts/unrelated'),
    });
    const before = await app.snapshot();
    const rendered = await app.untrusted();
    expect(namesIn(rendered).sort()).toEqual(['api', 'app', 'common', 'db']);
    expect(rendered.inputs).toEqual(['app', 'charts/api', 'charts/common']);
    expect(namesIn(await app.trusted())).toEqual(namesIn(rendered));
    expect(await app.snapshot()).toEqual(before);
  });

  it('keeps to the lock file, and needs no server for what the chart already holds', async () => {
    const repository = await chartRepository();
    const app = await workspace(chartIn('app', { db: repository.url }));
    await helm('dependency', 'update', app.request.path);
    const held = await app.untrusted();
    await repository.publish('1.1.0');
    const archive = join(app.request.path, 'charts/db-1.0.0.tgz');
    const bytes = await readFile(archive);
    await rm(archive);
    expect(await app.untrusted()).toEqual(held);

    repository.close();
    const problem = await problemOf(app.untrusted());
    expect(problem.reason).toBe('HelmDependencyFailed');
    expect(problem.message).toMatch(new RegExp(`${repository.url}.*connection refused`, 's'));
    expect(problem.message).not.toContain('davit-render-');
    await writeFiles(app.root, { 'app/charts/db-1.0.0.tgz': bytes });
    expect(await app.untrusted()).toEqual(held);
  });

  it("uses the user's own repositories for the CLI only", async () => {
    const { url } = await chartRepository('hunter2');
    await helm('repo', 'add', 'private', url, '--username=me', '--password=hunter2');
    for (const [repository, expected] of [
      ['@private', /URL in Chart\.yaml in place of its alias/],
      [`${url}/`, /401/],
    ] as const) {
      const app = await workspace(chartIn('app', { db: repository }));
      expect(namesIn(await app.trusted())).toEqual(['db', 'app']);
      expect(sentence(await problemOf(app.untrusted()))).toMatch(expected);
    }
  });
});

describe('a local dependency', () => {
  it('may be listed in requirements.yaml', async () => {
    const app = await workspace({
      'app/Chart.yaml': 'apiVersion: v1\nname: app\nversion: 1.0.0',
      'app/requirements.yaml': 'dependencies: [{name: db, version: 1.0.0, repository: "file://../db", alias: store}]',
      ...chartIn('db'),
    });
    expect(namesIn(await app.untrusted())).toEqual(['store']);
  });

  it('may not be outside the root, however it is named', async () => {
    const outside = { name: 'db', version: '1.0.0', repository: 'file://../../db' };
    for (const files of [
      chartIn('app', { db: 'file://../../db' }),
      chartIn('app', { db: `file://${await scratchFolder()}` }),
      { ...chartIn('app', { db: 'file://../db' }), db: { link: '../db' } },
      { ...chartIn('app', { api: 'file://../api' }), ...chartIn('api', { db: 'file://../../db' }) },
      { ...chartIn('app', { db: 'file://../db' }), 'app/Chart.lock': JSON.stringify({ dependencies: [outside] }) },
      { 'app/Chart.yaml': chart('app', `Dependencies: ${JSON.stringify([outside]).replace('repo', 'Repo')}`) },
    ]) {
      const app = await workspace({ ...files, ...chartIn('../db') });
      expect((await problemOf(app.untrusted())).reason).toBe('OutsideRoot');
    }
  });

  it('is named when it is missing, and a cycle is refused', async () => {
    const lost = await workspace(chartIn('app', { db: 'file://../db' }));
    expect((await problemOf(lost.untrusted())).message).toMatch(/dependencies of app: .*\bdb not found/);
    const cycle = await workspace({
      ...chartIn('app', { db: 'file://../db' }),
      ...chartIn('db', { app: 'file://../app' }),
    });
    expect((await problemOf(cycle.untrusted())).message).toContain('app → db → app');
  });
});
