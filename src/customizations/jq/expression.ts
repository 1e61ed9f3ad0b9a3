import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { stringifyJson } from '../../model/json.ts';
import { MEBIBYTE } from '../../model/limits.ts';
import { Problem } from '../../model/problem.ts';
import { type Failure, ScriptWorkers } from '../script-workers.ts';
import { type JqPath, type JqResult, type JqTask, MEMORY_LIMIT_MEBIBYTES, TIME_LIMIT_MS } from './task.ts';

/** Starting jq costs far more than one more object does, so those that wait are taken together. */
const LARGEST_BATCH = MEBIBYTE / 4;
/** A starved machine can also run into a limit, so an expression gets another chance. */
const RETRY_MS = 30_000;
const LONGEST_QUOTED = 200;

const workers = new ScriptWorkers<JqTask, JqResult>('jq');
const answers = new LRUCache<string, JqPath[]>({ maxSize: 200_000, sizeCalculation: (paths) => paths.length + 4 });

interface Question {
  document: string;
  resolve: (paths: JqPath[]) => void;
  reject: (problem: Problem) => void;
}

/** A jq path expression at work for one app. It never holds more than one thread. */
export class JqExpression {
  readonly source: string;
  readonly #origin: string;
  readonly #waiting: Question[] = [];
  #isRunning = false;
  #hasWorked = false;
  #failure: { problem: Problem; until: number } | undefined;

  constructor(source: string, origin: string) {
    this.source = source;
    this.#origin = origin;
  }

  /** Shows a fault when the expression is new, and not only once something differs. */
  async assertWorks(sample: unknown): Promise<void> {
    if (!this.#hasWorked) await this.pathsIn(sample);
    this.#hasWorked = true;
  }

  async pathsIn(value: unknown): Promise<JqPath[]> {
    const document = stringifyJson(value);
    const key = createHash('sha256').update(JSON.stringify(this.source)).update(document).digest('base64');
    const paths =
      answers.get(key) ??
      (await new Promise<JqPath[]>((resolve, reject) => {
        this.#waiting.push({ document, resolve, reject });
        if (!this.#isRunning) void this.#answerAll();
      }));
    answers.set(key, paths);
    return paths;
  }

  async #answerAll(): Promise<void> {
    this.#isRunning = true;
    while (this.#waiting.length > 0) {
      const batch = this.#nextBatch();
      const answer = await this.#run(batch.map(({ document }) => document));
      for (const [index, { resolve, reject }] of batch.entries()) {
        if (answer instanceof Problem) reject(answer);
        else resolve(answer[index] ?? []);
      }
    }
    this.#isRunning = false;
  }

  #nextBatch(): Question[] {
    let size = 0;
    const full = this.#waiting.findIndex(({ document }) => (size += document.length) > LARGEST_BATCH);
    return this.#waiting.splice(0, full === -1 ? Infinity : Math.max(full, 1));
  }

  async #run(documents: string[]): Promise<JqPath[][] | Problem> {
    if (this.#failure && Date.now() < this.#failure.until) return this.#failure.problem;
    const outcome = await workers.run({ expression: this.source, documents });
    if (outcome.ended === 'returned') return outcome.paths;
    const [cause, fix] = describeFailure(outcome);
    const message = `The jq expression "${this.source.trim().slice(0, LONGEST_QUOTED)}" in ${this.#origin} ${cause}.`;
    this.#failure = {
      problem: new Problem({ reason: 'InvalidExpression', message, fix }),
      until: Date.now() + RETRY_MS,
    };
    return this.#failure.problem;
  }
}

function describeFailure(failure: Failure): [cause: string, fix: string] {
  if (failure.ended === 'error')
    return [`is not valid: ${failure.message}`, 'Write a path, such as .spec.containers[] | select(.name == "proxy").'];
  const limit =
    failure.ended === 'out of time' ? `${TIME_LIMIT_MS / 1000} s` : `${MEMORY_LIMIT_MEBIBYTES} MiB of memory`;
  return [`took more than the limit of ${limit}`, 'Look in it for a loop or a recursion that does not end.'];
}
