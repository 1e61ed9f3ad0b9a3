// For *.cluster.test.ts files: the built `davit serve`, on the shared sandbox, in a namespace of its own.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, expect, inject, vi } from 'vitest';
import { APPLICATIONS } from '../../src/model/argo/resources.ts';
import { stringifyYaml } from '../../src/model/yaml.ts';
import { builtEntry } from '../../src/programs/built-entry.ts';
import { signIn } from '../../src/sandbox/credentials.ts';
import { admin, freshNamespace } from './cluster.ts';
import { type FileChanges, makeRepository, type TestRepository } from './git.ts';

export const IN_CLUSTER = 'https://kubernetes.default.svc';
export const AUTOMATED = { automated: { prune: true, selfHeal: true } };
export const FINALIZER = 'resources-finalizer.argocd.argoproj.io';

export interface Serving {
  namespace: string;
  /** Its name in the audit log. */
  user: string;
  url: string;
  pid: number;
  /** All that it has printed. */
  log(): string;
  /** Resolves with the exit code. */
  exited: Promise<number | null>;
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

export interface ServeOptions {
  namespace?: string;
  args?: string[];
  /** By default the user is an administrator. */
  groups?: string[];
  user?: string;
  env?: Record<string, string>;
}

const running: ChildProcess[] = [];
/** The controllers that are told of each commit. Polling dozens of repositories often enough would take a whole core. */
const webhooks = new Set<string>();

export async function serve(options: ServeOptions = {}): Promise<Serving> {
  const { namespace = await freshNamespace('gitops'), args = [], groups = ['system:masters'] } = options;
  const user = options.user ?? `davit-${namespace}`;
  const kubeconfig = await signIn(inject('sandbox'), { name: user, groups });
  const cache = await mkdtemp(join(tmpdir(), 'davit-cache-'));
  const flags = [
    '--kubeconfig',
    kubeconfig,
    '-n',
    namespace,
    '--listen',
    '127.0.0.1:0',
    '--poll',
    '3s',
    '--allow-file-repos',
  ];
  const child = spawn(process.execPath, [builtEntry('davit'), 'serve', ...flags, ...args], {
    env: { ...process.env, DAVIT_CACHE_DIR: cache, ...options.env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'close')
    .then(([code]) => code)
    .finally(() => rm(cache, { recursive: true, force: true }));
  running.push(child);
  const lines: string[] = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line));
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => {
      lines.push(line);
      if (line.includes('"Listening."')) resolve(JSON.parse(line).url);
    });
    void exited.then(() => reject(new Error(`davit serve ended:\n${lines.join('\n')}`)));
  });
  if (!args.includes('--poll')) webhooks.add(`${url}/api/webhook`);
  void exited.then(() => webhooks.delete(`${url}/api/webhook`));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  return { namespace, user, url, pid: child.pid!, log: () => lines.join('\n'), exited, stop };
}

/** Waits until the check passes. Unlike `expect.poll`, it works in concurrent tests. */
export function eventually<Result>(check: () => Result | Promise<Result>, timeout = 60_000): Promise<Result> {
  return vi.waitFor(check, { timeout, interval: 150 });
}

export const yaml = (...objects: object[]): string => objects.map((object) => stringifyYaml(object)).join('---\n');

export interface AppOptions {
  files?: FileChanges;
  repository?: TestRepository;
  /** Laid over the defaults, field by field. */
  spec?: Record<string, unknown>;
  source?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
  /** The destination. By default a new one, whose name the app takes too. */
  namespace?: string;
}

const repositories: TestRepository[] = [];

// Also ends the controllers of tests that failed before they could.
afterAll(async () => {
  for (const child of running.splice(0)) child.kill('SIGKILL');
  await Promise.all(repositories.splice(0).map((repository) => repository.remove()));
});

function withWebhooks(repository: TestRepository): TestRepository {
  const body = JSON.stringify({ repository: { clone_url: repository.url } });
  const push = { method: 'POST', headers: { 'x-github-event': 'push' }, body };
  return {
    ...repository,
    async commit(changes, message) {
      const id = await repository.commit(changes, message);
      // A controller that is frozen or stopping misses it, and has its poll.
      for (const webhook of webhooks) fetch(webhook, push).catch(() => {});
      return id;
    },
  };
}

/** An Application with automated prune and self-heal, its own repository and its own destination namespace. */
export async function createApp(controller: Pick<Serving, 'namespace'>, options: AppOptions) {
  const namespace = options.namespace ?? (await freshNamespace('app'));
  const repository = options.repository ?? withWebhooks(await makeRepository(options.files));
  if (!options.repository) repositories.push(repository);
  const metadata = { namespace: controller.namespace, name: namespace, ...options.metadata };
  const spec = {
    project: 'default',
    source: { repoURL: repository.url, path: '.', ...options.source },
    destination: { server: IN_CLUSTER, namespace },
    syncPolicy: AUTOMATED,
    ...options.spec,
  };
  await admin.create(APPLICATIONS, { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata, spec });

  const read = (): Promise<any> => admin.get(APPLICATIONS, metadata);
  /** Waits until the status matches, and returns it. */
  const expectStatus = (expected: object) =>
    eventually(async () => {
      const { status } = await read();
      expect(status, `status: ${status?.health?.message}`).toMatchObject(expected);
      return status;
    });
  return {
    name: metadata.name,
    namespace,
    repository,
    read,
    expectStatus,
    patch: (body: object) =>
      admin.patch(APPLICATIONS, metadata, { type: 'merge', body, fieldManager: 'kubectl-patch' }),
    remove: () => admin.delete(APPLICATIONS, metadata),
    /** Waits until the repository's head is Synced and Healthy, with no sync under way. */
    expectLive: async () => {
      const revision = await repository.git('rev-parse', 'HEAD');
      const message = `Commit ${revision.slice(0, 7)} is live.`;
      return expectStatus({ sync: { status: 'Synced', revision }, health: { status: 'Healthy', message } });
    },
    expectCondition: (type: string, message: RegExp) =>
      expectStatus({
        conditions: expect.arrayContaining([
          expect.objectContaining({ type, message: expect.stringMatching(message) }),
        ]),
      }),
  };
}
