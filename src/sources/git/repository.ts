import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../model/problem.ts';
import { Checkouts } from './checkouts.ts';
import { checkoutFailed } from './failures.ts';
import { GitError } from './git.ts';
import { Mirror } from './mirror.ts';
import { findRef, isFullCommit, isShortCommit, namespaceOf, type Refs, revisionNotFound } from './refs.ts';
import type { Remote } from './remote.ts';
import type { Scratch } from './scratch.ts';
import { Memo, Rounds } from './shared-work.ts';
import type { Tree } from './tree.ts';

export interface GitLimits {
  fetchMs: number;
  checkoutBytes: number;
  /** Files and folders. */
  checkoutEntries: number;
}

/** What one fetch saw. It is replaced only by one that differs, so identity tells whether anything changed. */
interface Snapshot {
  refs: Refs;
  /** The commits that the refs point at. */
  tips: ReadonlySet<string>;
  namespaces: readonly string[];
}

const COMMITS_REMEMBERED = 10_000;
const TREES_REMEMBERED = 8;

/** One remote repository, as of its last fetch. Get one from `GitRepositories.open`. */
export class GitRepository {
  readonly #mirror: Mirror;
  readonly #limits: GitLimits;
  readonly #checkouts: Checkouts;
  readonly #fetches = new Rounds((signal) => this.#fetchNow(signal));
  readonly #commits = new Memo<string>(COMMITS_REMEMBERED);
  readonly #trees = new Memo<Tree>(TREES_REMEMBERED);
  /** Others, such as a host's thousands of pull requests, are fetched once an app names a ref in them. */
  readonly #namespaces = new Set(['heads', 'tags']);
  /** Commits that failed to read from a new mirror too. Another download would not help. */
  readonly #unreadable = new Set<string>();
  #remote: Remote;
  #last: Snapshot | { failure: unknown } | undefined;
  #reported: Snapshot | undefined;

  constructor(remote: Remote, gitDir: string, scratch: Scratch, limits: GitLimits) {
    this.#remote = remote;
    this.#limits = limits;
    this.#mirror = new Mirror(gitDir, scratch, limits.fetchMs);
    this.#checkouts = new Checkouts(scratch, (commit, root, signal) => this.#fill(commit, root, signal));
  }

  /** With no credentials in it. */
  get url(): string {
    return this.#remote.url;
  }

  /**
   * Asks the remote for its refs. `changed` says whether `resolve` may answer otherwise than after the previous call.
   * So it covers a recovery from failure, and whatever `resolve` has fetched by itself in between.
   */
  async fetch(signal?: AbortSignal): Promise<{ changed: boolean }> {
    const before = this.#reported;
    this.#reported = await this.#fetches.next(signal);
    return { changed: this.#reported !== before };
  }

  /** The commit id of `HEAD` (or ''), a branch, a tag, a full ref name or a full or short commit id. */
  async resolve(revision: string, signal?: AbortSignal): Promise<string> {
    if (isFullCommit(revision)) return this.#commit(revision, signal);
    const name = revision || 'HEAD';
    const { refs } = await this.#snapshotWith(namespaceOf(name) ?? 'heads', signal);
    const commit = findRef(refs, name, this.url);
    if (commit) return commit;
    if (isShortCommit(name)) return this.#commit(name, signal);
    throw revisionNotFound(refs, name, this.url);
  }

  /**
   * Lends a folder with the commit's files. Others read it at the same time, so `use` must not write to it.
   * Symlinks are as committed, and may lead anywhere. Submodules are absent.
   */
  async withCheckout<T>(commit: string, use: (root: string) => Promise<T>, signal?: AbortSignal): Promise<T> {
    return this.#checkouts.use(await this.#commit(commit, signal), use, signal);
  }

  /** For cache keys: it changes whenever what can be read at the path does. Undefined if nothing is there. */
  async treeId(commit: string, path: string): Promise<string | undefined> {
    return (await this.#tree(commit)).idOf(path);
  }

  /** The submodules that are below the path, or that it is in. A render of such a path would lack their files. */
  async submodulesAt(commit: string, path: string): Promise<string[]> {
    return (await this.#tree(commit)).submodulesAt(path);
  }

  /** A server may know only one spelling of a URL. If the one in use fails, the next `resolve` tries this one. */
  offerSpelling(remote: Remote): void {
    if (remote.url === this.url || !this.#last || !('failure' in this.#last)) return;
    this.#remote = remote;
    this.#last = undefined;
  }

  releaseCheckouts(): Promise<void> {
    return this.#checkouts.clear();
  }

  async #fetchNow(signal: AbortSignal): Promise<Snapshot> {
    const namespaces = [...this.#namespaces];
    try {
      const refs = await this.#mirror.update(this.#remote, namespaces, signal);
      const snapshot = { refs, tips: new Set(refs.values()), namespaces };
      const last = this.#last;
      return (this.#last = last && 'refs' in last && isDeepStrictEqual(last, snapshot) ? last : snapshot);
    } catch (failure) {
      if (!signal.aborted) this.#last = { failure };
      throw failure;
    }
  }

  /** Old refs never stand in for a failed fetch: an app would claim to be at a head that may have moved. */
  #lastSnapshot(): Snapshot | undefined {
    if (this.#last && 'failure' in this.#last) throw this.#last.failure;
    return this.#last;
  }

  async #snapshotWith(namespace: string, signal: AbortSignal | undefined): Promise<Snapshot> {
    this.#namespaces.add(namespace);
    const snapshot = this.#lastSnapshot() ?? (await this.#fetches.any(signal));
    this.#reported ??= snapshot;
    return snapshot.namespaces.includes(namespace) ? snapshot : this.#fetches.next(signal);
  }

  async #commit(id: string, signal?: AbortSignal): Promise<string> {
    if (!isFullCommit(id) && !isShortCommit(id)) throw new TypeError(`Not a commit id: ${JSON.stringify(id)}`);
    if (this.#last && 'tips' in this.#last && this.#last.tips.has(id)) return id;
    return this.#commits.get(id, (stop) => this.#obtain(id, stop), signal);
  }

  async #obtain(id: string, signal: AbortSignal): Promise<string> {
    const find = (): Promise<string | undefined> => this.#mirror.findCommit(id, signal);
    const held = await find();
    if (held) return held;

    const { refs } = await (this.#lastSnapshot() ? this.#fetches.next(signal) : this.#snapshotWith('heads', signal));
    const fetched = await find();
    if (fetched) return fetched;

    if (isFullCommit(id)) await this.#mirror.fetchCommit(this.#remote, id, signal);
    const asked = await find();
    if (asked) return asked;
    throw revisionNotFound(refs, id, this.url);
  }

  #tree(id: string, signal?: AbortSignal): Promise<Tree> {
    const read = async (stop: AbortSignal): Promise<Tree> => {
      const commit = await this.#commit(id, stop);
      return this.#healing(commit, () => this.#mirror.readTree(commit, stop), stop);
    };
    return this.#trees.get(id, read, signal);
  }

  async #fill(commit: string, root: string, signal: AbortSignal): Promise<void> {
    const tree = await this.#tree(commit, signal);
    const { checkoutBytes, checkoutEntries } = this.#limits;
    if (tree.bytes > checkoutBytes || tree.entries > checkoutEntries) {
      throw new Problem({
        reason: 'TooLarge',
        message: `Commit ${commit} of ${this.url} has ${describeSize(tree.entries, tree.bytes)}. The limits are ${describeSize(checkoutEntries, checkoutBytes)}.`,
        fix: 'Keep the manifests in a smaller repository.',
      });
    }
    await this.#healing(commit, () => this.#mirror.extract(commit, root, signal), signal);
    // Git leaves an empty folder, which would read as "nothing is wanted".
    for (const submodule of tree.submodules) await rmdir(join(root, submodule));
  }

  /** A commit that the mirror had and now cannot read is downloaded again, once. */
  async #healing<Result>(commit: string, read: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      if (this.#unreadable.has(commit)) throw checkoutFailed(error, this.#remote, commit);
    }
    this.#mirror.markDamaged();
    await this.#fetches.next(signal);
    await this.#obtain(commit, signal);
    this.#unreadable.add(commit);
    const result = await this.#healing(commit, read, signal);
    this.#unreadable.delete(commit);
    return result;
  }
}

function describeSize(entries: number, bytes: number): string {
  return `${entries} files and folders, and ${Math.ceil(bytes / 2 ** 20)} MiB`;
}
