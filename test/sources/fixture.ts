import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Problem } from '../../src/model/problem.ts';
import { GitRepositories } from '../../src/sources/git/repositories.ts';
import type { GitLimits, GitRepository } from '../../src/sources/git/repository.ts';
import { namesIn } from '../../src/sources/git/scratch.ts';
import { serveRepository } from '../support/git-server.ts';
import { type FileChanges, makeRepository } from '../support/git.ts';

/** An origin with one commit, opened over file:// with an empty cache. */
export async function overFile(files: FileChanges = { 'app.yaml': 'one' }, limits?: Partial<GitLimits>) {
  const origin = await makeRepository();
  const first = await origin.commit(files);
  const cacheDir = await mkdtemp(join(tmpdir(), 'davit-git-'));
  onTestFinished(async () => {
    await origin.remove();
    await rm(cacheDir, { recursive: true, force: true });
  });
  const restart = () => new GitRepositories({ cacheDir, allowFileRepos: true, limits });
  const repositories = restart();
  const inCache = async (folder: 'mirrors' | 'scratch') =>
    (await namesIn(join(cacheDir, folder))).map((name) => join(cacheDir, folder, name));
  return { origin, first, cacheDir, repositories, restart, inCache, repository: repositories.open(origin.url) };
}

export async function overHttp(files?: FileChanges, limits?: Partial<GitLimits>) {
  const local = await overFile(files, limits);
  const server = await serveRepository(local.origin);
  onTestFinished(() => server.close());
  return { ...local, server, repository: local.repositories.open(server.url) };
}

export function readAt(repository: GitRepository, commit: string, path = 'app.yaml'): Promise<string> {
  return repository.withCheckout(commit, (root) => readFile(join(root, path), 'utf8'));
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
