import { readFileSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { FAILSAFE_SCHEMA, load, YAMLException } from 'js-yaml';
import { dig, isJsonObject } from '../../model/json.ts';

export interface Release {
  version: string;
  url: string;
  /** Hex digits. */
  digest?: string;
}

/** Each chart's releases stay JSON text until that chart is asked for, which costs the main thread almost nothing. */
export type IndexReply = { charts: Map<string, string> } | { fault: string };

function read(file: string): IndexReply {
  let index: unknown;
  try {
    // This schema keeps the version 1.10 from becoming the number 1.1.
    index = load(readFileSync(file, 'utf8'), { schema: FAILSAFE_SCHEMA, json: true });
  } catch (error) {
    if (error instanceof YAMLException) return { fault: `is not YAML (line ${(error.mark?.line ?? 0) + 1})` };
    throw error;
  }
  const entries = dig(index, 'entries');
  if (!isJsonObject(entries)) return { fault: 'is not the index of a Helm repository, since it has no "entries"' };
  return { charts: new Map(Object.entries(entries).map(([chart, list]) => [chart, JSON.stringify(releasesIn(list))])) };
}

/** As in Helm, one faulty entry does not spoil the rest. */
function releasesIn(list: unknown): Release[] {
  return (Array.isArray(list) ? list : []).filter(isJsonObject).flatMap(({ version, urls, digest }) => {
    const url: unknown = Array.isArray(urls) && urls[0];
    if (typeof version !== 'string' || typeof url !== 'string') return [];
    return { version, url, digest: /^(?:sha256:)?([\da-f]{64})$/i.exec(String(digest))?.[1]?.toLowerCase() };
  });
}

parentPort?.postMessage(read(workerData as string));
