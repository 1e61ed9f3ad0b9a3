import type { Scratch } from './scratch.ts';
import { SharedWork } from './shared-work.ts';

interface Checkout {
  key: string;
  users: number;
  made: SharedWork<string>;
  /** Set as soon as there is a folder to delete. */
  root?: string;
}

type Fill = (root: string, signal: AbortSignal) => Promise<void>;

/** One folder for each revision in use, and for the one asked for last, which the next app is likely to want. */
export class Checkouts {
  readonly #scratch: Scratch;
  readonly #byKey = new Map<string, Checkout>();
  #kept: Checkout | undefined;

  constructor(scratch: Scratch) {
    this.#scratch = scratch;
  }

  async use<Result>(
    key: string,
    fill: Fill,
    use: (root: string) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const checkout = this.#checkoutOf(key, fill);
    const displaced = this.#kept;
    this.#kept = checkout;
    checkout.users++;
    try {
      const [root] = await Promise.all([checkout.made.join(signal), this.#removeIfUnused(displaced)]);
      if (await this.#scratch.renew(root)) return await use(root);
      // It lay idle and was swept, or the cache was emptied.
      this.#forget(checkout);
      return await this.use(key, fill, use, signal);
    } finally {
      checkout.users--;
      await this.#removeIfUnused(checkout);
    }
  }

  /** Checkouts that are in use go when their last user is done. */
  async clear(): Promise<void> {
    const displaced = this.#kept;
    this.#kept = undefined;
    await this.#removeIfUnused(displaced);
  }

  #checkoutOf(key: string, fill: Fill): Checkout {
    const existing = this.#byKey.get(key);
    if (existing && !existing.made.isSpent) return existing;
    const made = new SharedWork(async (signal) => {
      const root = await this.#scratch.make();
      checkout.root = root;
      await fill(root, signal);
      return root;
    });
    const checkout: Checkout = { key, users: 0, made };
    this.#byKey.set(key, checkout);
    return checkout;
  }

  #forget(checkout: Checkout): void {
    if (this.#byKey.get(checkout.key) === checkout) this.#byKey.delete(checkout.key);
    if (this.#kept === checkout) this.#kept = undefined;
  }

  async #removeIfUnused(checkout: Checkout | undefined): Promise<void> {
    if (!checkout || checkout.users > 0 || (checkout === this.#kept && !checkout.made.isSpent)) return;
    this.#forget(checkout);
    await checkout.made.ended;
    if (checkout.root) await this.#scratch.discard(checkout.root);
  }
}
