import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { distance } from 'fastest-levenshtein';
import pLimit from 'p-limit';
import { MAX_STEP_MS } from '../../model/limits.ts';
import { codeOf, Problem } from '../../model/problem.ts';
import { builtEntry } from '../../programs/built-entry.ts';
import { badAnswer, shown } from '../http/failures.ts';
import type { IndexReply, Release } from './helm-index.entry.ts';

export interface Chart {
  releases: readonly Release[];
  versions: readonly string[];
}

const HEAP_MEBIBYTES = 2048;
const LONGEST_COMPARED = 255;

const inTurn = pLimit(2);

/** What a Helm repository's index.yaml lists. Two compare as equal when their digests are. */
export class IndexFile {
  readonly digest: string;
  readonly #texts: ReadonlyMap<string, string>;
  readonly #charts = new Map<string, Chart>();

  private constructor(digest: string, texts: ReadonlyMap<string, string>) {
    this.digest = digest;
    this.#texts = texts;
  }

  /** Parses in a worker thread, since a large repository's index takes seconds. */
  static async read(file: string, from: { url: URL; digest: string }, signal: AbortSignal): Promise<IndexFile> {
    const reply = await inTurn(() => parse(file, from.url, signal));
    if ('fault' in reply) throw badAnswer(from.url, reply.fault);
    return new IndexFile(from.digest, reply.charts);
  }

  chart(name: string): Chart | undefined {
    const text = this.#texts.get(name);
    if (text !== undefined && !this.#charts.has(name)) {
      const releases = JSON.parse(text) as Release[];
      this.#charts.set(name, { releases, versions: releases.map(({ version }) => version) });
    }
    return this.#charts.get(name);
  }

  nearestTo(name: string): string | undefined {
    return [...this.#texts.keys()]
      .filter((other) => other.length < LONGEST_COMPARED)
      .map((other) => ({ other, apart: distance(other, name.slice(0, LONGEST_COMPARED)) }))
      .sort((a, b) => a.apart - b.apart)[0]?.other;
  }
}

async function parse(file: string, url: URL, signal: AbortSignal): Promise<IndexReply> {
  signal.throwIfAborted();
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MEBIBYTES };
  const worker = new Worker(builtEntry('helm-index'), { workerData: file, execArgv: [], resourceLimits });
  const deadline = AbortSignal.timeout(MAX_STEP_MS);
  try {
    const [reply] = await once(worker, 'message', { signal: AbortSignal.any([signal, deadline]) });
    return reply as IndexReply;
  } catch (error) {
    signal.throwIfAborted();
    if (!deadline.aborted && codeOf(error) !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    throw new Problem({
      reason: 'TooLarge',
      message: `${shown(url)} cannot be read within ${MAX_STEP_MS / 1000} s and ${HEAP_MEBIBYTES} MiB of memory.`,
      fix: 'Remove old versions from it, or take the chart from an OCI registry.',
    });
  } finally {
    await worker.terminate();
  }
}
