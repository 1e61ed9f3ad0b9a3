import { isDeepStrictEqual } from 'node:util';
import { Rounds } from '../cache/shared-work.ts';
import type { Feed } from '../source.ts';

type Ask<Answer> = (signal: AbortSignal) => Promise<Answer>;

/** No answer is used, and no question is polled, for longer than this without being asked again. */
const LIFE_MS = 60 * 60_000;

/** Something that a server is asked, such as which versions it has, and the latest answer. */
export class Question<Answer> {
  readonly #ask: Ask<Answer>;
  readonly #rounds = new Rounds((signal) => this.#askNow(signal));
  /** Old answers never stand in for a failed request. */
  #last: { answer: Answer } | 'failed' | undefined;
  #freshUntil = 0;
  #isAsking = false;
  #followedUntil: number | undefined;
  #hasChanged = false;

  constructor(ask: Ask<Answer>) {
    this.#ask = ask;
  }

  /** The latest answer, for something that cannot move. */
  async answer(signal?: AbortSignal): Promise<Answer> {
    if (typeof this.#last === 'object' && Date.now() < this.#freshUntil) return this.#last.answer;
    return this.#isAsking ? this.#rounds.any(signal) : this.#rounds.next(signal);
  }

  /** The latest answer. From here on the poll asks the question too. */
  follow(signal?: AbortSignal): Promise<Answer> {
    this.#followedUntil = Date.now() + LIFE_MS;
    return this.answer(signal);
  }

  /** The next reader gets a new answer. */
  expire(): void {
    this.#freshUntil = 0;
  }

  /** Asks again, if anyone follows the question. Says whether an answer has changed since the last poll. */
  async refresh(signal?: AbortSignal): Promise<boolean> {
    if (this.#followedUntil !== undefined) await this.#rounds.next(signal);
    return this.#hasChanged;
  }

  async poll(signal?: AbortSignal): Promise<boolean> {
    if (this.#followedUntil === undefined) return false;
    if (Date.now() > this.#followedUntil) {
      // Apps do not say when they move on to another tag. This wakes them, and those that still care ask again.
      this.#followedUntil = undefined;
      return true;
    }
    const hasChanged = await this.refresh(signal);
    this.#hasChanged = false;
    return hasChanged;
  }

  async #askNow(signal: AbortSignal): Promise<Answer> {
    this.#isAsking = true;
    try {
      const latest = { answer: await this.#ask(signal) };
      if (this.#last !== undefined && !isDeepStrictEqual(this.#last, latest)) this.#hasChanged = true;
      this.#last = latest;
      this.#freshUntil = Date.now() + LIFE_MS;
      return latest.answer;
    } catch (error) {
      if (!signal.aborted) this.#last = 'failed';
      throw error;
    } finally {
      this.#isAsking = false;
    }
  }
}

/** All that one Helm or OCI repository is asked. */
export class Questions implements Feed {
  readonly url: string;
  readonly #byKey = new Map<string, Question<unknown>>();

  constructor(url: string) {
    this.url = url;
  }

  of<Answer>(key: string, ask: Ask<Answer>): Question<Answer> {
    const question = this.#byKey.get(key) ?? new Question<unknown>(ask);
    this.#byKey.set(key, question);
    return question as Question<Answer>;
  }

  poll(signal?: AbortSignal): Promise<{ changed: boolean }> {
    return this.#askAll((question) => question.poll(signal));
  }

  refresh(signal?: AbortSignal): Promise<{ changed: boolean }> {
    return this.#askAll((question) => question.refresh(signal));
  }

  expire(): void {
    for (const question of this.#byKey.values()) question.expire();
  }

  /** One question that fails must not hide another's change. */
  async #askAll(ask: (question: Question<unknown>) => Promise<boolean>): Promise<{ changed: boolean }> {
    const outcomes = await Promise.allSettled([...this.#byKey.values()].map(ask));
    const changed = outcomes.some((outcome) => outcome.status === 'fulfilled' && outcome.value);
    const failure = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failure && !changed) throw failure.reason;
    return { changed };
  }
}
