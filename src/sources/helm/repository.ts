import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Problem } from '../../model/problem.ts';
import { type Access, authorizationOf } from '../access/access.ts';
import { ArchiveSource } from '../archives/archive-source.ts';
import { type Archive, Archives } from '../archives/archives.ts';
import { type Question, Questions } from '../archives/questions.ts';
import type { Place } from '../cache/place.ts';
import { decoded, saveTo } from '../http/bodies.ts';
import { assertOk, badAnswer, shown } from '../http/failures.ts';
import { request } from '../http/request.ts';
import { parseOciUrl } from '../oci/address.ts';
import { Registry } from '../oci/registry.ts';
import type { Source } from '../source.ts';
import { isExactVersion, pickVersion, versionNotFound } from '../versions.ts';
import type { Release } from './helm-index.entry.ts';
import { IndexFile } from './index-file.ts';

/** An HTTP server with an index.yaml, which is fetched once for all its charts. */
export class HelmRepository {
  readonly feed: Questions;
  /** Ends with a slash. */
  readonly #url: URL;
  readonly #place: Place;
  readonly #archives: Archives;
  readonly #index: Question<IndexFile>;
  #access: Access;
  #fetched: { index: IndexFile; etag: string | undefined } | undefined;

  constructor(url: URL, access: Access, place: Place) {
    this.feed = new Questions(shown(url).replace(/\/$/, ''));
    this.#url = url;
    this.#access = access;
    this.#place = place;
    this.#archives = new Archives(place);
    this.#index = this.feed.of('index', (signal) => this.#fetchIndex(signal));
  }

  chart(name: string, passCredentials: boolean): Source {
    const url = `${this.feed.url}/${name}`;
    const resolve = async (revision: string, signal: AbortSignal | undefined): Promise<string> =>
      isExactVersion(revision) ? revision : this.#pick(await this.#index.follow(signal), name, revision).version;
    const locate = async (version: string, signal: AbortSignal): Promise<Archive> => {
      const release = await this.#release(name, version, signal);
      return this.#archiveOf(release, `Version ${release.version} of ${url}`, passCredentials, signal);
    };
    return new ArchiveSource({ kind: 'chart', url, resolve, locate }, this.feed, this.#archives);
  }

  offer(access: Access): void {
    if (!isDeepStrictEqual(access, this.#access)) this.feed.expire();
    this.#access = access;
  }

  release(): Promise<void> {
    return this.#archives.release();
  }

  async #release(name: string, version: string, signal: AbortSignal): Promise<Release> {
    const held = this.#fetched?.index.chart(name);
    if (held && pickVersion(version, held.versions)) return this.#pick(await this.#index.answer(signal), name, version);
    // It may have been published a moment ago.
    this.#index.expire();
    const index = await this.#index.answer(signal);
    const isListed = pickVersion(version, index.chart(name)?.versions ?? []) !== undefined;
    return this.#pick(isListed ? index : await this.#index.follow(signal), name, version);
  }

  #pick(index: IndexFile, name: string, revision: string): Release {
    const chart = index.chart(name);
    if (!chart) {
      const nearest = index.nearestTo(name);
      throw new Problem({
        reason: 'ChartNotFound',
        message: `${this.feed.url} has no chart ${JSON.stringify(name)}.`,
        fix: `Correct the chart's name.${nearest ? ` The nearest is ${nearest}.` : ''}`,
      });
    }
    const picked = pickVersion(revision, chart.versions);
    const release = chart.releases.find(({ version }) => version === picked);
    if (!release) throw versionNotFound(`${this.feed.url}/${name}`, revision, chart.versions);
    return release;
  }

  async #archiveOf(release: Release, name: string, passCredentials: boolean, signal: AbortSignal): Promise<Archive> {
    if (release.url.startsWith('oci://')) return this.#archiveInRegistry(release, passCredentials, signal);
    const url = this.#resolve(release.url);
    if (!url || !/^https?:$/.test(url.protocol))
      throw badAnswer(this.#url, `gives no HTTP address for ${release.version}`);
    const home = passCredentials ? url.origin : this.#url.origin;
    const download: Archive['download'] = (save, stop) => {
      const access = this.#access;
      return request(url, { access, home, authorization: authorizationOf(access), signal: stop }, (response) => {
        if (url.origin !== home && response.status === 401) throw credentialsWithheld(url, home);
        assertOk(response, access);
        return save(response);
      });
    };
    return { name, format: 'chart', digest: release.digest && `sha256:${release.digest}`, download };
  }

  /** Some repositories have moved their charts to a registry, and keep only the index. */
  async #archiveInRegistry({ url, version }: Release, passCredentials: boolean, signal: AbortSignal): Promise<Archive> {
    const [, repository = url, tag = version] = /^(oci:\/\/.+\/[^/]+):([^/]+)$/.exec(url) ?? [];
    const address = parseOciUrl(repository);
    const { authorities, insecure, proxy, noProxy } = this.#access;
    const mayPass = passCredentials || `https://${address.host}` === this.#url.origin;
    const access = mayPass ? this.#access : { grant: '', authorities, insecure, proxy, noProxy };
    const archive = await new Registry(address, access).archiveAt(tag, signal);
    if (!archive) throw versionNotFound(address.url, tag, []);
    return archive;
  }

  /** As in Helm, the repository's query, which may be a signed permission, goes with every relative address. */
  #resolve(reference: string): URL | null {
    const url = URL.parse(reference, this.#url.href);
    if (url && !URL.canParse(reference) && url.origin === this.#url.origin) url.search ||= this.#url.search;
    return url;
  }

  #fetchIndex(signal: AbortSignal): Promise<IndexFile> {
    const url = new URL(`index.yaml${this.#url.search}`, this.#url);
    const [access, before] = [this.#access, this.#fetched];
    const headers = { 'accept-encoding': 'gzip', 'if-none-match': before?.etag };
    const options = { headers, access, home: url.origin, authorization: authorizationOf(access), signal };
    return this.#place.scratch.use(async (folder) => {
      const file = join(folder, 'index.yaml');
      const { digest, etag } = await request(url, options, async (response) => {
        if (before && response.status === 304) return { digest: before.index.digest, etag: before.etag };
        assertOk(response, access);
        const saved = await saveTo(file, decoded(response), this.#place.limits.downloadBytes);
        return { digest: saved, etag: response.headers.etag };
      });
      const index =
        before?.index.digest === digest ? before.index : await IndexFile.read(file, { url, digest }, signal);
      this.#fetched = { index, etag };
      return index;
    });
  }
}

function credentialsWithheld(url: URL, home: string): Problem {
  return new Problem({
    reason: 'RepoAuthFailed',
    message: `${shown(url)} wants credentials, and those of ${home} are not sent to another host.`,
    fix: 'If that host may have them, set helm.passCredentials.',
  });
}
