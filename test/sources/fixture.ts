import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Problem } from '../../src/model/problem.ts';
import type { Access } from '../../src/sources/access/access.ts';
import { namesIn } from '../../src/sources/cache/scratch.ts';
import type { Limits } from '../../src/sources/limits.ts';
import type { Source } from '../../src/sources/source.ts';
import { Sources, type SourcesOptions } from '../../src/sources/sources.ts';
import { serveRepository } from '../support/git-server.ts';
import { type FileChanges, makeRepository } from '../support/git.ts';

/** Sources with an empty cache. What is put in `access` is given for every URL. */
export async function emptyCache(options: Partial<SourcesOptions> = {}) {
  const cacheDir = await mkdtemp(join(tmpdir(), 'davit sources %d-'));
  onTestFinished(() => rm(cacheDir, { recursive: true, force: true }));
  const access: Access = { grant: '' };
  const keyring = { accessTo: () => ({ ...access }), permits: async () => true };
  const restart = () => {
    const sources = new Sources({ cacheDir, allowFileRepos: true, keyring, ...options });
    return {
      open: (repoURL: string, more: { chart?: string; passCredentials?: boolean; project?: string } = {}) =>
        sources.open({ repoURL, ...more }, more.project ?? 'default'),
      retain: (inUse: Source[]) => sources.retain(inUse),
    };
  };
  const inCache = async (folder: 'mirrors' | 'scratch') =>
    (await namesIn(join(cacheDir, folder))).map((name) => join(cacheDir, folder, name));
  return { cacheDir, access, repositories: restart(), restart, inCache };
}

export async function originWith(files: FileChanges) {
  const origin = await makeRepository(files);
  onTestFinished(() => origin.remove());
  return origin;
}

/** An origin with one commit, opened over file:// with an empty cache. */
export async function overFile(files: FileChanges = { 'app.yaml': 'one' }, limits?: Partial<Limits>) {
  const origin = await originWith(files);
  const cache = await emptyCache({ limits: { idleMs: 0, ...limits } });
  const first = await origin.git('rev-parse', 'HEAD');
  return { ...cache, origin, first, repository: cache.repositories.open(origin.url) };
}

export async function overHttp(files?: FileChanges, limits?: Partial<Limits>) {
  const local = await overFile(files, limits);
  const server = await serveRepository(local.origin);
  onTestFinished(() => server.close());
  return { ...local, server, repository: local.repositories.open(server.url) };
}

export function readAt(repository: Source, commit: string, path = 'app.yaml'): Promise<string> {
  return repository.withCheckout(commit, (root) => readFile(join(root, path), 'utf8'));
}

export async function readHead(source: Source, revision = '', path?: string): Promise<string> {
  return readAt(source, await source.resolve(revision), path);
}

export async function problemFrom(attempt: Promise<unknown>): Promise<Problem> {
  const outcome = await attempt.catch((error: unknown) => error);
  if (outcome instanceof Problem) return outcome;
  throw new Error('Expected a Problem', { cause: outcome });
}

/** Holds whoever awaits `pass()` until `open()`. `reached` resolves when the first one arrives. */
export function gate() {
  let open = () => {};
  let arrive = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const pass = () => {
    arrive();
    return opened;
  };
  return { open, reached, pass };
}
