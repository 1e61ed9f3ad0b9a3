import { mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, isAbsolute, join, relative } from 'node:path';
import { isJsonObject, type JsonObject } from '../../model/json.ts';
import type { Job } from '../job.ts';
import type { Stage } from '../stage.ts';
import { KUSTOMIZATION_FILES } from '../tool-files.ts';
import { type Found, leavesRoot, type Tree } from '../tree.ts';

export interface Kustomization {
  folder: string;
  file: string;
  content: JsonObject;
}

export async function readKustomization(job: Job, tree: Tree, folder: string): Promise<Kustomization | undefined> {
  for (const file of KUSTOMIZATION_FILES) {
    const content = await job.readYaml(join(folder, file), tree);
    if (content !== undefined) return { folder, file, content: isJsonObject(content) ? content : {} };
  }
  return undefined;
}

/** The private copy of one kustomization's folder. */
export class Folder {
  readonly stage: Stage;
  /** The original's. */
  readonly path: string;
  #adopted = 0;

  constructor(stage: Stage, path: string) {
    this.stage = stage;
    this.path = path;
  }

  /** Copies what a path in the kustomization names. */
  add(entry: string): Promise<Found> {
    const { tree } = this.stage;
    if (!tree.isTrusted && (isAbsolute(entry) || /^(?:git::)?file:/i.test(entry))) throw leavesRoot(entry);
    return this.stage.add(tree.join(this.path, entry));
  }

  /** How the kustomization can name a copy. */
  entryFor(copy: string): string {
    return relative(this.stage.pathOf(this.path), copy) || '.';
  }

  /** Puts a file where Kustomize will load it, and returns its entry. It keeps its name, which may be a key. */
  async adopt(name: string, content: Uint8Array): Promise<string> {
    const folder = await this.#vacantPath();
    await mkdir(folder);
    const file = join(folder, basename(name).replace(/^\.*$/, 'file'));
    await writeFile(file, content);
    return this.entryFor(file);
  }

  /** Gives a copy that lies elsewhere an entry with no slash in it. */
  async link(copy: string): Promise<string> {
    const path = await this.#vacantPath();
    await symlink(copy, path);
    return this.entryFor(path);
  }

  async #vacantPath(): Promise<string> {
    const path = join(this.stage.pathOf(this.path), `.davit-${this.#adopted++}`);
    await rm(path, { recursive: true, force: true });
    return path;
  }
}
