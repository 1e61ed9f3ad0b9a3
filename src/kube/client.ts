import { dig, isJsonObject, type JsonObject, stringifyJson } from '../model/json.ts';
import type { KubeObject, LiveObject } from '../model/object.ts';
import { hasCode } from './api-error.ts';
import type { Connection } from './connection.ts';
import { Discovery } from './discovery.ts';
import { listAll, type ListOptions } from './list.ts';
import { type ApiRequest, Requester, type RequesterOptions } from './requester.ts';
import { type Address, type ApiResource, collectionPath, objectPath, withQuery } from './resource.ts';
import { watch, type WatchEvent, type WatchOptions } from './watch.ts';

export type { WatchEvent };

export interface ClientOptions extends RequesterOptions {
  /** Called right before each attempt of a write that is not a dry run, after all waiting. It throws to forbid it. */
  beforeWrite?: () => void;
}

export interface WriteOptions {
  dryRun?: boolean;
  fieldManager?: string;
  signal?: AbortSignal;
}

export interface UpdateOptions extends WriteOptions {
  subresource?: string;
}

export interface PatchOptions extends UpdateOptions {
  type: keyof typeof PATCH_TYPES;
  body: unknown;
}

export interface DeleteOptions {
  /** With either of these, the server answers 409 if the object is no longer the one that was seen. */
  uid?: string;
  resourceVersion?: string;
  propagation?: 'Background' | 'Foreground' | 'Orphan';
  gracePeriodSeconds?: number;
  dryRun?: boolean;
  signal?: AbortSignal;
}

interface Write extends Pick<ApiRequest, 'method' | 'path' | 'body' | 'atMostOnce'> {
  contentType?: string;
}

const PATCH_TYPES = {
  json: 'application/json-patch+json',
  merge: 'application/merge-patch+json',
  strategic: 'application/strategic-merge-patch+json',
};

/** Reads and writes the objects of one cluster. A refusal is thrown as an `ApiError`, an abort as the signal's reason. */
export class KubeClient {
  readonly connection: Connection;
  readonly discovery: Discovery;
  readonly #requester: Requester;
  readonly #beforeWrite: ClientOptions['beforeWrite'];

  constructor(connection: Connection, options: ClientOptions = {}) {
    this.connection = connection;
    this.#requester = new Requester(connection, options);
    this.#beforeWrite = options.beforeWrite;
    this.discovery = new Discovery(this.#requester);
  }

  async get(
    resource: ApiResource,
    address: Address,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<LiveObject | undefined> {
    try {
      return this.#asObject(await this.#requester.json({ path: objectPath(resource, address), signal }));
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** All the selected objects, or an error. Never some of them. */
  async list(resource: ApiResource, options: ListOptions = {}): Promise<LiveObject[]> {
    return (await listAll(this.#requester, resource, options)).objects;
  }

  watch(resource: ApiResource, options: WatchOptions): AsyncIterable<WatchEvent> {
    return watch(this.#requester, resource, options);
  }

  /** Server-side apply. It takes over fields from other managers, and refuses unknown fields. */
  async apply(resource: ApiResource, object: KubeObject, options: WriteOptions = {}): Promise<LiveObject> {
    const path = `${withQuery(objectPath(resource, object.metadata), writeQuery(options, 'Strict'))}&force=true`;
    const body = readableAsYaml(stringifyJson(object));
    const write = { method: 'PATCH', path, body, contentType: 'application/apply-patch+yaml' };
    return this.#asObject(await this.#write(write, options));
  }

  /** Refuses unknown fields. */
  async create(resource: ApiResource, object: KubeObject, options: WriteOptions = {}): Promise<LiveObject> {
    const path = withQuery(collectionPath(resource, object.metadata.namespace), writeQuery(options, 'Strict'));
    const write = { method: 'POST', path, body: stringifyJson(object), atMostOnce: true };
    return this.#asObject(await this.#write(write, options));
  }

  /** Replaces the whole object, and refuses unknown fields. */
  async update(resource: ApiResource, object: KubeObject, options: UpdateOptions = {}): Promise<LiveObject> {
    const path = withQuery(objectPath(resource, object.metadata, options.subresource), writeQuery(options, 'Strict'));
    return this.#asObject(await this.#write({ method: 'PUT', path, body: stringifyJson(object) }, options));
  }

  async patch(resource: ApiResource, address: Address, options: PatchOptions): Promise<LiveObject> {
    const { type, body, subresource } = options;
    const path = withQuery(objectPath(resource, address, subresource), writeQuery(options));
    // A JSON patch can append to a list or remove by position.
    const atMostOnce = type === 'json';
    const write = { method: 'PATCH', path, body: stringifyJson(body), contentType: PATCH_TYPES[type], atMostOnce };
    return this.#asObject(await this.#write(write, options));
  }

  async delete(resource: ApiResource, address: Address, options: DeleteOptions = {}): Promise<'gone' | 'terminating'> {
    const { uid, resourceVersion, propagation, gracePeriodSeconds, dryRun } = options;
    const body = stringifyJson({
      apiVersion: 'v1',
      kind: 'DeleteOptions',
      preconditions: { uid, resourceVersion },
      propagationPolicy: propagation,
      gracePeriodSeconds,
      // The server ignores the query of a DELETE that has a body.
      dryRun: dryRun ? ['All'] : undefined,
    });
    // With no precondition, a second attempt could delete the object's successor.
    const write = { method: 'DELETE', path: objectPath(resource, address), body, atMostOnce: !uid && !resourceVersion };
    try {
      return lingers(await this.#write(write, options)) ? 'terminating' : 'gone';
    } catch (error) {
      if (hasCode(error, 404)) return 'gone';
      throw error;
    }
  }

  /** Fails the requests under way and ends the watches. An idle client needs no closing for the process to exit. */
  close(): void {
    this.#requester.close();
  }

  #write(write: Write, { dryRun, signal }: WriteOptions): Promise<JsonObject> {
    const { method, path, body, contentType = 'application/json' } = write;
    const atMostOnce = write.atMostOnce && !dryRun;
    const beforeSend = dryRun ? undefined : this.#beforeWrite;
    const headers = { 'content-type': contentType };
    return this.#requester.json({ method, path, headers, body, atMostOnce, beforeSend, signal });
  }

  #asObject(answer: JsonObject): LiveObject {
    if (!isJsonObject(answer.metadata)) throw this.#requester.unexpectedAnswer();
    return answer as LiveObject;
  }
}

function writeQuery(options: WriteOptions, fieldValidation?: 'Strict'): Record<string, string | undefined> {
  return { fieldManager: options.fieldManager || 'davit', dryRun: options.dryRun ? 'All' : undefined, fieldValidation };
}

/** JSON allows these in a string as they are. YAML refuses them, or folds them as line breaks. */
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

function readableAsYaml(json: string): string {
  return json.replace(UNSAFE_IN_YAML, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The answer to a delete is a Status or the object's last state, which can be marked for deletion and yet be gone. */
function lingers({ metadata }: JsonObject): boolean {
  if (!dig(metadata, 'deletionTimestamp')) return false;
  const finalizers = dig(metadata, 'finalizers');
  return dig(metadata, 'deletionGracePeriodSeconds') !== 0 || (Array.isArray(finalizers) && finalizers.length > 0);
}
