import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { Problem } from '../../model/problem.ts';
import { mirrorKeyOf, parseRemote, type Remote } from './remote.ts';
import { type GitLimits, GitRepository } from './repository.ts';
import { namesIn, Scratch } from './scratch.ts';

export type { GitRepository };

export interface GitRepositoriesOptions {
  /** Its `mirrors` and `scratch` folders are Davit's to fill and to empty. */
  cacheDir: string;
  allowFileRepos: boolean;
  limits?: Partial<GitLimits>;
}

const LIMITS: GitLimits = { fetchMs: 5 * 60_000, checkoutBytes: 2 ** 30, checkoutEntries: 200_000 };

/** One mirror for each repository, however many apps use it and however they spell its URL. */
export class GitRepositories {
  readonly #mirrorsDir: string;
  readonly #scratch: Scratch;
  readonly #allowFileRepos: boolean;
  readonly #limits: GitLimits;
  readonly #byFolder = new Map<string, GitRepository>();

  constructor({ cacheDir, allowFileRepos, limits }: GitRepositoriesOptions) {
    this.#mirrorsDir = resolve(cacheDir, 'mirrors');
    this.#scratch = new Scratch(resolve(cacheDir, 'scratch'));
    this.#allowFileRepos = allowFileRepos;
    this.#limits = { ...LIMITS, ...limits };
  }

  /** Does no I/O. Throws a Problem for a URL that may not be fetched. */
  open(url: string): GitRepository {
    const remote = parseRemote(url, this.#allowFileRepos);
    const folder = folderOf(remote);
    const repository =
      this.#byFolder.get(folder) ??
      new GitRepository(remote, join(this.#mirrorsDir, folder), this.#scratch, this.#limits);
    this.#byFolder.set(folder, repository);
    repository.offerSpelling(remote);
    return repository;
  }

  /** Forgets and deletes every other mirror, those of earlier runs too. A checkout that is in use stays until it is not. */
  async retain(urls: Iterable<string>): Promise<void> {
    const wanted = new Set([...urls].map((url) => this.#folderIfValid(url)));
    const unused = [...this.#byFolder].filter(([folder]) => !wanted.has(folder));
    for (const [folder] of unused) this.#byFolder.delete(folder);
    for (const [, repository] of unused) await repository.releaseCheckouts();

    for (const folder of await namesIn(this.#mirrorsDir)) {
      const isInUse = wanted.has(folder) || this.#byFolder.has(folder);
      if (!isInUse) await this.#scratch.discard(join(this.#mirrorsDir, folder));
    }
    await this.#scratch.sweep();
  }

  #folderIfValid(url: string): string | undefined {
    try {
      return folderOf(parseRemote(url, this.#allowFileRepos));
    } catch (error) {
      // Its app hears of it from `open`.
      if (error instanceof Problem) return undefined;
      throw error;
    }
  }
}

function folderOf(remote: Remote): string {
  return createHash('sha256').update(mirrorKeyOf(remote)).digest('hex');
}
