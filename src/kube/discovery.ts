import { isDeepStrictEqual } from 'node:util';
import { abortable } from './abort.ts';
import { type Apis, indexApis, type ServedVersion } from './apis.ts';
import { readKubeVersion, readVersions } from './discovery-documents.ts';
import type { Requester } from './requester.ts';
import { type ApiResource, apiVersionOf } from './resource.ts';

export type { Apis };

/** Knows which kinds a cluster serves. */
export class Discovery {
  /** Called when an answer differs from the one before, whoever asked for it. */
  onChange: (() => void) | undefined;
  readonly #requester: Requester;
  #apis: Apis | undefined;
  #lastKnown = new Map<string, ApiResource[]>();
  #reading: Promise<Apis> | undefined;
  #readingNext: Promise<Apis> | undefined;

  constructor(requester: Requester) {
    this.#requester = requester;
  }

  /** The last answer. Only the first call asks the cluster. */
  async current(signal?: AbortSignal): Promise<Apis> {
    return this.#apis ?? abortable(this.#reading ?? this.#read(), signal);
  }

  /** An answer that was asked for after this call, so it has the CRD that the caller saw become established. */
  refresh(signal?: AbortSignal): Promise<Apis> {
    if (this.#reading) {
      const readNext = (): Promise<Apis> => {
        this.#readingNext = undefined;
        return this.#read();
      };
      this.#readingNext ??= this.#reading.then(readNext, readNext);
    }
    return abortable(this.#readingNext ?? this.#read(), signal);
  }

  #read(): Promise<Apis> {
    return (this.#reading ??= this.#ask().finally(() => (this.#reading = undefined)));
  }

  async #ask(): Promise<Apis> {
    const [kubeVersion, core, groups] = await Promise.all([
      readKubeVersion(this.#requester),
      readVersions(this.#requester, '/api'),
      readVersions(this.#requester, '/apis'),
    ]);
    const versions = [...core, ...groups].map((served) => this.#orLastKnown(served));
    this.#lastKnown = new Map(versions.map((served) => [apiVersionOf(served), served.resources]));
    const before = this.#apis;
    const after = (this.#apis = indexApis(kubeVersion, versions));
    if (before && !isDeepStrictEqual(outlineOf(before), outlineOf(after))) this.onChange?.();
    return after;
  }

  /** A chart that sees fewer APIs renders fewer objects, and those would be pruned. */
  #orLastKnown(served: ServedVersion): ServedVersion {
    const lastKnown = served.fault ? this.#lastKnown.get(apiVersionOf(served)) : undefined;
    return lastKnown?.length ? { ...served, resources: lastKnown } : served;
  }
}

function outlineOf({ kubeVersion, apiVersions, broken }: Apis): unknown {
  return [kubeVersion, apiVersions, new Set(broken.keys())];
}
