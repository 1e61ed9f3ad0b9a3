import { isDeepStrictEqual } from 'node:util';
import type { Access } from '../access/access.ts';
import { ArchiveSource } from '../archives/archive-source.ts';
import { type Archive, Archives, isDigest } from '../archives/archives.ts';
import { type Question, Questions } from '../archives/questions.ts';
import type { Place } from '../cache/place.ts';
import type { Source } from '../source.ts';
import { highestMatch, isExactVersion, isVersion, pickVersion, versionNotFound } from '../versions.ts';
import type { OciAddress } from './address.ts';
import { Registry } from './registry.ts';

/** One repository in a registry. Argo CD reads it either as a chart, by version, or as an artifact, by digest. */
export class OciRepository {
  readonly feed: Questions;
  readonly #registry: Registry;
  readonly #archives: Archives;
  readonly #tags: Question<string[]>;

  constructor(address: OciAddress, access: Access, place: Place) {
    this.feed = new Questions(address.url);
    this.#registry = new Registry(address, access);
    this.#archives = new Archives(place);
    this.#tags = this.feed.of('tags', (signal) => this.#registry.tags(signal));
  }

  asChart(): Source {
    const resolve = async (revision: string, signal: AbortSignal | undefined): Promise<string> =>
      isExactVersion(revision) || isDigest(revision) ? revision : this.#version(revision, signal);
    const locate = async (version: string, signal: AbortSignal): Promise<Archive> => {
      const archive = await this.#registry.archiveAt(version, signal);
      // Helm takes the tag v1.2.3 for the version 1.2.3.
      return archive ?? this.#archiveAt(await this.#version(version, signal), signal);
    };
    return new ArchiveSource({ kind: 'chart', url: this.feed.url, resolve, locate }, this.feed, this.#archives);
  }

  asArtifact(): Source {
    const resolve = async (revision: string, signal: AbortSignal | undefined): Promise<string> =>
      isDigest(revision) ? revision : this.#digest(revision || 'latest', signal);
    const locate = (digest: string, signal: AbortSignal): Promise<Archive> => this.#archiveAt(digest, signal);
    return new ArchiveSource({ kind: 'oci', url: this.feed.url, resolve, locate }, this.feed, this.#archives);
  }

  offer(access: Access): void {
    if (isDeepStrictEqual(access, this.#registry.access)) return;
    this.#registry.access = access;
    this.feed.expire();
  }

  release(): Promise<void> {
    return this.#archives.release();
  }

  async #version(revision: string, signal: AbortSignal | undefined): Promise<string> {
    const tags = await this.#tags.follow(signal);
    const version = pickVersion(revision, tags);
    if (version === undefined) throw versionNotFound(this.feed.url, revision, tags);
    return version;
  }

  async #digest(revision: string, signal: AbortSignal | undefined): Promise<string> {
    const digestOf = (tag: string): Promise<string | undefined> =>
      this.feed.of(`tag ${tag}`, (stop) => this.#registry.digestOf(tag, stop)).follow(signal);
    const exact = await digestOf(revision);
    if (exact) return exact;
    const tags = await this.#tags.follow(signal);
    const tag = isVersion(revision) ? undefined : highestMatch(revision, tags);
    const digest = tag && (await digestOf(tag));
    if (!digest) throw versionNotFound(this.feed.url, revision, tags);
    return digest;
  }

  async #archiveAt(reference: string, signal: AbortSignal): Promise<Archive> {
    const archive = await this.#registry.archiveAt(reference, signal);
    if (!archive) throw versionNotFound(this.feed.url, reference, []);
    return archive;
  }
}
