import { posix } from 'node:path';

const SYMLINK = '120000';
const SUBMODULE = '160000';
const ENTRY = /(\d+) \w+ (\w+) +(\S+)\t([^\0]+)\0/g;

/** The index of one commit's files. */
export class Tree {
  readonly submodules: string[] = [];
  readonly bytes: number = 0;
  readonly #rootId: string;
  readonly #ids = new Map<string, string>();
  readonly #links = new Set<string>();
  readonly #foldersWithLinks = new Set<string>();

  /** `listing` is the output of `git ls-tree -r -t -l -z`. */
  constructor(rootId: string, listing: string) {
    this.#rootId = rootId;
    for (const [, mode, id = '', size, path = ''] of listing.matchAll(ENTRY)) {
      this.#ids.set(path, id);
      this.bytes += Number(size) || 0;
      if (mode === SUBMODULE) this.submodules.push(path);
      if (mode !== SYMLINK) continue;
      this.#links.add(path);
      for (const folder of stepsTo(path)) this.#foldersWithLinks.add(folder);
    }
  }

  /** Files and folders. */
  get entries(): number {
    return this.#ids.size;
  }

  idOf(anyPath: string): string | undefined {
    const path = normalize(anyPath);
    if (path === '') return this.#rootId;
    // Git's id covers a link's text, not what it leads to. That may be anywhere in the commit.
    const hasLink = this.#foldersWithLinks.has(path) || stepsTo(path).some((step) => this.#links.has(step));
    return hasLink ? `${this.#rootId}:${path}` : this.#ids.get(path);
  }

  submodulesAt(anyPath: string): string[] {
    const path = normalize(anyPath);
    return this.submodules.filter((submodule) => contains(path, submodule) || contains(submodule, path));
  }
}

/** As Git writes it: `a/b` for `./a/b/`, and empty for the root. */
function normalize(path: string): string {
  return posix.join('.', path, '.').replace(/^\.$/, '');
}

function contains(folder: string, path: string): boolean {
  return folder === '' || `${path}/`.startsWith(`${folder}/`);
}

/** `a`, `a/b` and `a/b/c`, for `a/b/c`. */
function stepsTo(path: string): string[] {
  return [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index));
}
