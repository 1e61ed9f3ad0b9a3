import { LRUCache } from 'lru-cache';

type Work<Result> = (signal: AbortSignal) => Promise<Result>;

/** Work that several callers wait for. Each can give up alone, and the work stops when the last one has. */
export class SharedWork<Result> {
  /** Resolves when the work has ended, however it did. */
  readonly ended: Promise<void>;
  readonly #result: Promise<Result>;
  readonly #stop = new AbortController();
  #state: 'running' | 'done' | 'failed' = 'running';
  #waiters = 0;

  constructor(work: Work<Result>) {
    this.#result = work(this.#stop.signal);
    this.ended = this.#result.then(
      () => void (this.#state = 'done'),
      () => void (this.#state = 'failed'),
    );
  }

  /** Whether to join it would give only an old failure, or another caller's abort. */
  get isSpent(): boolean {
    return this.#state === 'failed' || this.#stop.signal.aborted;
  }

  join(signal?: AbortSignal): Promise<Result> {
    this.#waiters++;
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        reject(signal?.reason);
        if (--this.#waiters === 0 && this.#state === 'running') this.#stop.abort(signal?.reason);
      };
      if (signal?.aborted) return leave();
      signal?.addEventListener('abort', leave);
      void this.#result.then(resolve, reject).finally(() => signal?.removeEventListener('abort', leave));
    });
  }
}

/** Remembers the latest results by key. Callers share work that is under way, and a failure is tried again. */
export class Memo<Result> {
  readonly #works: LRUCache<string, SharedWork<Result>>;

  constructor(max: number) {
    this.#works = new LRUCache({ max });
  }

  get(key: string, work: Work<Result>, signal?: AbortSignal): Promise<Result> {
    let shared = this.#works.get(key);
    if (!shared || shared.isSpent) this.#works.set(key, (shared = new SharedWork(work)));
    return shared.join(signal);
  }

  delete(key: string): void {
    this.#works.delete(key);
  }
}

/** Runs one piece of work again and again, never twice at once. */
export class Rounds<Result> {
  readonly #work: Work<Result>;
  #latest: SharedWork<Result> | undefined;
  #waiting: SharedWork<Result> | undefined;

  constructor(work: Work<Result>) {
    this.#work = work;
  }

  /** The result of a round that begins after this call, so that it sees all that happened before. */
  next(signal?: AbortSignal): Promise<Result> {
    if (!this.#waiting || this.#waiting.isSpent) {
      const previous = this.#latest;
      this.#latest = this.#waiting = new SharedWork(async (stop) => {
        await previous?.ended;
        stop.throwIfAborted();
        this.#waiting = undefined;
        return this.#work(stop);
      });
    }
    return this.#waiting.join(signal);
  }

  /** The result of the latest round, even one that has begun or ended, unless that failed. */
  any(signal?: AbortSignal): Promise<Result> {
    return this.#latest && !this.#latest.isSpent ? this.#latest.join(signal) : this.next(signal);
  }
}
