import { explain, Problem } from '../model/problem.ts';
import { authorizationOf, loginIn } from '../sources/access/access.ts';
import { digestOf, readSmall } from '../sources/http/bodies.ts';
import { shown } from '../sources/http/failures.ts';
import { request } from '../sources/http/request.ts';
import type { Feed } from '../sources/source.ts';

export interface Download {
  content: Buffer;
  digest: string;
}

/** A values file or a Kustomize resource at a URL. It is polled like a repository, since it can change like one. */
export class WebFile implements Feed {
  readonly url: string;
  readonly #address: URL;
  #latest: Download | undefined;

  constructor(url: string) {
    if (!URL.canParse(url))
      throw new Problem({ reason: 'InvalidOption', message: 'The URL of a file is not valid.', fix: 'Correct it.' });
    this.#address = new URL(url);
    this.url = shown(this.#address);
  }

  async read(signal: AbortSignal, { again }: { again: boolean }): Promise<Download> {
    return (again ? undefined : this.#latest) ?? this.#download(signal);
  }

  async poll(signal = new AbortController().signal): Promise<{ changed: boolean }> {
    const before = this.#latest?.digest;
    return { changed: (await this.#download(signal)).digest !== before };
  }

  async #download(signal: AbortSignal): Promise<Download> {
    const address = this.#address;
    const authorization = authorizationOf(loginIn(address) ?? {});
    try {
      const content = await request(
        address,
        { access: { grant: '' }, home: address.origin, authorization, signal },
        (response) => {
          if (response.status === 200) return readSmall(response);
          throw new Problem({ reason: 'FetchFailed', message: `${this.url} answered with HTTP ${response.status}.` });
        },
      );
      return (this.#latest = { content, digest: digestOf(content) });
    } catch (error) {
      signal.throwIfAborted();
      this.#latest = undefined;
      const fix = 'Check the URL and its server, or keep the file in the repository.';
      throw new Problem({ ...explain(error), fix }, { cause: error });
    }
  }
}
