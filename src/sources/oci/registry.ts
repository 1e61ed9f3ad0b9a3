import { dig } from '../../model/json.ts';
import type { Access } from '../access/access.ts';
import { type Archive, digestMismatch, isDigest } from '../archives/archives.ts';
import { digestOf, readJson, readSmall } from '../http/bodies.ts';
import { assertOk, badAnswer } from '../http/failures.ts';
import type { Response } from '../http/request.ts';
import type { OciAddress } from './address.ts';
import { contentLayerOf, MANIFEST_TYPES } from './manifest.ts';
import { Session } from './session.ts';

const TAG = /^\w[\w.+-]{0,127}$/;
const MOST_PAGES = 1000;
const MOST_TAGS = 100_000;

/** The distribution API of one repository. A tag cannot hold a version's `+`, so Helm writes `_` for it. */
export class Registry {
  readonly #address: OciAddress;
  #access: Access;
  #session: Session;

  constructor(address: OciAddress, access: Access) {
    this.#address = address;
    this.#access = access;
    this.#session = new Session(address, access);
  }

  get access(): Access {
    return this.#access;
  }

  set access(access: Access) {
    this.#access = access;
    this.#session = new Session(this.#address, access);
  }

  async tags(signal: AbortSignal): Promise<string[]> {
    const { base } = this.#session;
    let tags: string[] = [];
    let next: URL | null = new URL('tags/list', base);
    for (let page = 0; next; page++) {
      if (page === MOST_PAGES || tags.length > MOST_TAGS) throw badAnswer(base, 'has too many tags to search by range');
      next = await this.#session.request(next, { signal }, async (response): Promise<URL | null> => {
        assertOk(response, this.#access);
        const listed = dig(await readJson(response), 'tags');
        if (!Array.isArray(listed) && listed !== null) throw badAnswer(response.url, 'is not a list of tags');
        tags = tags.concat((listed ?? []).map((tag) => String(tag).replaceAll('_', '+')));
        const link = /<([^>]+)>\s*;\s*rel="?next/.exec(String(response.headers.link))?.[1];
        return link === undefined ? null : URL.parse(link, response.url.href);
      });
    }
    return tags;
  }

  /** Asks with HEAD where that will do, which registries do not count as a pull. */
  async digestOf(tag: string, signal: AbortSignal): Promise<string | undefined> {
    const told = await this.#manifest(
      tag,
      'HEAD',
      async ({ headers }) => String(headers['docker-content-digest']),
      signal,
    );
    if (told === undefined || isDigest(told)) return told;
    return this.#manifest(tag, 'GET', async (response) => digestOf(await readSmall(response)), signal);
  }

  /** Undefined if there is no such tag or digest. */
  async archiveAt(reference: string, signal: AbortSignal): Promise<Archive | undefined> {
    const name = `${this.#address.url}${isDigest(reference) ? '@' : ':'}${reference}`;
    const manifest = await this.#manifest(reference, 'GET', readSmall, signal);
    if (!manifest) return undefined;
    if (isDigest(reference) && digestOf(manifest) !== reference) {
      throw digestMismatch(this.#address.url, reference, digestOf(manifest));
    }
    const layer = contentLayerOf(manifest, name);
    const download: Archive['download'] = (save, stop) =>
      this.#session.request(new URL(`blobs/${layer.digest}`, this.#session.base), { signal: stop }, (response) => {
        assertOk(response, this.#access);
        return save(response);
      });
    return { name, ...layer, download };
  }

  async #manifest<Result>(
    reference: string,
    method: 'GET' | 'HEAD',
    read: (response: Response) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result | undefined> {
    if (!isDigest(reference) && !TAG.test(reference)) return undefined;
    const url = new URL(`manifests/${reference.replaceAll('+', '_')}`, this.#session.base);
    return this.#session.request(url, { method, headers: { accept: MANIFEST_TYPES }, signal }, async (response) => {
      if (response.status === 404) return undefined;
      assertOk(response, this.#access);
      return read(response);
    });
  }
}
