import { isJsonObject } from '../model/json.ts';
import type { LiveObject } from '../model/object.ts';
import { hasCode } from './api-error.ts';
import type { Requests } from './requester.ts';
import { type ApiResource, apiVersionOf, collectionPath, withQuery } from './resource.ts';

export interface Selection {
  /** Every namespace when absent. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Leaves out all but `apiVersion`, `kind` and `metadata`, where the server can. */
  metadataOnly?: boolean;
}

export interface ListOptions extends Selection {
  signal?: AbortSignal;
}

/** The selected objects as they all were at one moment. */
export interface Snapshot {
  objects: LiveObject[];
  resourceVersion: string;
}

interface Page {
  metadata: { resourceVersion?: string; continue?: string };
  items: LiveObject[] | null;
}

const PAGE_SIZE = 500;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

export async function listAll(requester: Requests, resource: ApiResource, options: ListOptions): Promise<Snapshot> {
  try {
    return await readPages(requester, resource, options, PAGE_SIZE);
  } catch (error) {
    if (!hasCode(error, 410)) throw error;
    // The server forgot the moment that the pages belong to. That cannot happen again to a list read in one piece.
    return readPages(requester, resource, options);
  }
}

async function readPages(
  requester: Requests,
  resource: ApiResource,
  { namespace, labelSelector, fieldSelector, metadataOnly, signal }: ListOptions,
  limit?: number,
): Promise<Snapshot> {
  const collection = collectionPath(resource, namespace);
  const headers = {
    ...(metadataOnly && { accept: METADATA_ONLY }),
    ...(!requester.connection.disableCompression && { 'accept-encoding': 'gzip' }),
  };
  // Items of built-in kinds come without these, and those of a metadata list come as PartialObjectMetadata.
  const type = { apiVersion: apiVersionOf(resource), kind: resource.kind };
  const objects: LiveObject[] = [];
  let next: string | undefined;
  for (;;) {
    const path = withQuery(collection, { labelSelector, fieldSelector, limit, continue: next });
    const page = await requester.json({ path, headers, signal });
    if (!isPage(page)) throw requester.unexpectedAnswer();
    for (const item of page.items ?? []) objects.push(Object.assign(item, type));
    next = page.metadata.continue;
    if (!next) return { objects, resourceVersion: page.metadata.resourceVersion ?? '' };
  }
}

/** Anything else must not pass for an empty list. */
function isPage(page: object): page is Page {
  if (!('metadata' in page && 'items' in page)) return false;
  return isJsonObject(page.metadata) && (page.items === null || Array.isArray(page.items));
}
