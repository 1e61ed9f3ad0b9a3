import { dig } from '../../model/json.ts';
import { type Access, authorizationOf } from '../access/access.ts';
import { readJson } from '../http/bodies.ts';
import { assertOk, badAnswer } from '../http/failures.ts';
import { request, type RequestOptions, type Response } from '../http/request.ts';
import type { OciAddress } from './address.ts';

type Options = Pick<RequestOptions, 'method' | 'headers' | 'signal'>;

/** Requests to one repository of a registry, signed in as the registry demands. */
export class Session {
  /** Ends with a slash. */
  readonly base: URL;
  readonly #access: Access;
  readonly #scope: string;
  /** What the registry last accepted. When a token expires, it challenges again. */
  #authorization: string | undefined;

  constructor({ host, path }: OciAddress, access: Access) {
    // Docker Hub's name is not its API's.
    const apiHost = host === 'docker.io' ? 'registry-1.docker.io' : host;
    this.base = new URL(`${access.plainHttp ? 'http' : 'https'}://${apiHost}/v2/${path}/`);
    this.#access = access;
    this.#scope = `repository:${path}:pull`;
  }

  async request<Result>(url: URL, options: Options, read: (response: Response) => Promise<Result>): Promise<Result> {
    const home = this.base.origin;
    const send = <T>(then: (response: Response) => Promise<T>): Promise<T> =>
      request(url, { ...options, access: this.#access, home, authorization: this.#authorization }, then);
    const first = await send(async (response) => {
      // A store that a download is redirected to may not ask for the registry's credentials.
      const isChallenge = response.status === 401 && response.origin === home;
      return isChallenge
        ? { challenge: String(response.headers['www-authenticate']) }
        : { result: await read(response) };
    });
    if (first.challenge === undefined) return first.result;
    this.#authorization = await this.#answer(first.challenge, options.signal);
    return send(read);
  }

  async #answer(challenge: string, signal: AbortSignal): Promise<string | undefined> {
    const access = this.#access;
    const authorization = authorizationOf(access);
    if (access.bearerToken || !/^bearer /i.test(challenge)) return authorization;

    const parameter = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`, 'i').exec(challenge)?.[1] ?? '';
    const url = URL.parse(parameter('realm'));
    if (!url || ![this.base.protocol, 'https:'].includes(url.protocol)) {
      throw badAnswer(this.base, 'names no HTTPS address to sign in at');
    }
    if (parameter('service')) url.searchParams.set('service', parameter('service'));
    url.searchParams.set('scope', parameter('scope') || this.#scope);
    const answer = await request(url, { access, home: url.origin, authorization, signal }, (response) => {
      assertOk(response, access);
      return readJson(response);
    });
    const token = dig(answer, 'token') || dig(answer, 'access_token');
    if (typeof token !== 'string') throw badAnswer(url, 'answered with no token');
    return `Bearer ${token}`;
  }
}
