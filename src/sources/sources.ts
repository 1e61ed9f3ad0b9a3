import { Problem } from '../model/problem.ts';
import { GitRepositories, type GitRepositoriesOptions } from './git/repositories.ts';
import type { Location, Source } from './source.ts';

/** One copy of each repository, however many apps use it. */
export class Sources {
  readonly #repositories: GitRepositories;
  readonly #opened = new WeakMap<object, Source>();

  constructor(options: GitRepositoriesOptions) {
    this.#repositories = new GitRepositories(options);
  }

  /** Does no I/O. Throws a Problem for a location that may not be fetched. */
  open({ repoURL, chart }: Location, _project: string): Source {
    if (chart) throw new Problem({ reason: 'Unsupported', message: 'Charts from a repository are not supported.' });
    const repository = this.#repositories.open(repoURL);
    const source: Source = this.#opened.get(repository) ?? {
      kind: 'git',
      url: repository.url,
      feed: { url: repository.url, poll: (signal) => repository.fetch(signal) },
      fetch: (signal) => repository.fetch(signal),
      resolve: (revision, signal) => repository.resolve(revision, signal),
      withCheckout: (revision, use, signal) => repository.withCheckout(revision, use, signal),
      treeId: (revision, path) => repository.treeId(revision, path),
    };
    this.#opened.set(repository, source);
    return source;
  }

  /** Forgets and deletes what no app reads any more. */
  retain(inUse: Iterable<Source>): Promise<void> {
    return this.#repositories.retain([...inUse].map(({ url }) => url));
  }
}
