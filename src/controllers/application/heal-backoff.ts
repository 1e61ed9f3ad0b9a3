const AT_ONCE = 5;
const LONGEST_MS = 300_000;
const CALM_MS = 10_000;

/** Repairs are immediate until they come in a row, which means that something is undoing them. */
export class HealBackoff {
  #inARow = 0;
  #lastAt = -Infinity;

  get inARow(): number {
    return this.#inARow;
  }

  /** How long the next repair must wait. */
  waitMs(now = performance.now()): number {
    return Math.max(0, this.#lastAt + this.#delayMs() - now);
  }

  noteRepair(now = performance.now()): void {
    const wasCalm = now - this.#lastAt > this.#delayMs() + CALM_MS;
    this.#inARow = wasCalm ? 1 : this.#inARow + 1;
    this.#lastAt = now;
  }

  #delayMs(): number {
    return this.#inARow < AT_ONCE ? 0 : Math.min(1000 * 2 ** (this.#inARow - AT_ONCE), LONGEST_MS);
  }
}
