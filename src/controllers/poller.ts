import { explain, sentence } from '../model/problem.ts';
import type { GitRepository } from '../sources/git/repositories.ts';
import type { Metrics } from './metrics.ts';
import type { Log } from './runtime/log.ts';
import { type Next, WorkQueue } from './runtime/work-queue.ts';

export interface PollerOptions {
  intervalMs: number;
  /** Called for each app whose repository moved, began to fail or recovered. */
  onChange: (app: string) => void;
  log: Log;
  metrics: Metrics;
  signal: AbortSignal;
}

interface Polled {
  apps: Set<string>;
  failure?: string;
}

/** A repository that is down is asked again sooner than a long interval would allow. */
const RETRY_MS = 10_000;

/** One poll for each repository, however many apps use it. */
export class Poller {
  readonly #options: PollerOptions;
  readonly #polled = new Map<GitRepository, Polled>();
  readonly #byApp = new Map<string, readonly GitRepository[]>();
  readonly #queue = new WorkQueue<GitRepository>((repository) => this.#poll(repository));

  constructor(options: PollerOptions) {
    this.#options = options;
  }

  /** Sets the repositories that an app reads. */
  track(app: string, repositories: readonly GitRepository[]): void {
    for (const repository of this.#byApp.get(app) ?? []) this.#polled.get(repository)?.apps.delete(app);
    if (repositories.length > 0) this.#byApp.set(app, repositories);
    else this.#byApp.delete(app);
    for (const repository of repositories) (this.#polled.get(repository) ?? this.#start(repository)).apps.add(app);
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  #start(repository: GitRepository): Polled {
    const polled = { apps: new Set<string>() };
    this.#polled.set(repository, polled);
    // The app's own first fetch may fail, and only a poll would find that it has recovered.
    this.#queue.wakeAfter(repository, Math.min(this.#options.intervalMs, RETRY_MS));
    return polled;
  }

  async #poll(repository: GitRepository): Promise<Next> {
    const { intervalMs, onChange, log, metrics, signal } = this.#options;
    const polled = this.#polled.get(repository);
    if (!polled?.apps.size) {
      this.#polled.delete(repository);
      return { kind: 'idle' };
    }
    const failureBefore = polled.failure;
    let changed: boolean;
    try {
      ({ changed } = await repository.fetch(signal));
      polled.failure = undefined;
    } catch (error) {
      signal.throwIfAborted();
      polled.failure = sentence(explain(error));
      changed = polled.failure !== failureBefore;
      if (changed) log.warn({ repository: repository.url }, polled.failure);
    }
    metrics.polls.inc({ result: polled.failure ? 'failed' : 'ok' });
    if (changed) polled.apps.forEach((app) => onChange(app));
    return { kind: 'after', ms: polled.failure ? Math.min(intervalMs, RETRY_MS) : intervalMs };
  }
}
