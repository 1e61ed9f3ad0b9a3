import type { Scratch } from './scratch.ts';
import { SharedWork } from './shared-work.ts';

interface Checkout {
  commit: string;
  users: number;
  made: SharedWork<string>;
  /** Set as soon as there is a folder to delete. */
  root?: string;
}

type Fill = (commit: string, root: string, signal: AbortSignal) => Promise<void>;

/** One folder for each commit in use, and for the commit asked for last, which the next app is likely to want. */
export class Checkouts {
  readonly #scratch: Scratch;
  readonly #fill: Fill;
  readonly #byCommit = new Map<string, Checkout>();
  #kept: Checkout | undefined;

  constructor(scratch: Scratch, fill: Fill) {
    this.#scratch = scratch;
    this.#fill = fill;
  }

  async use<Result>(commit: string, use: (root: string) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const checkout = this.#checkoutOf(commit);
    const displaced = this.#kept;
    this.#kept = checkout;
    checkout.users++;
    try {
      const [root] = await Promise.all([checkout.made.join(signal), this.#removeIfUnused(displaced)]);
      if (await this.#scratch.renew(root)) return await use(root);
      // It lay idle and was swept, or the cache was emptied.
      this.#forget(checkout);
      return await this.use(commit, use, signal);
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

  #checkoutOf(commit: string): Checkout {
    const existing = this.#byCommit.get(commit);
    if (existing && !existing.made.isSpent) return existing;
    const made = new SharedWork(async (signal) => {
      const root = await this.#scratch.make();
      checkout.root = root;
      await this.#fill(commit, root, signal);
      return root;
    });
    const checkout: Checkout = { commit, users: 0, made };
    this.#byCommit.set(commit, checkout);
    return checkout;
  }

  #forget(checkout: Checkout): void {
    if (this.#byCommit.get(checkout.commit) === checkout) this.#byCommit.delete(checkout.commit);
    if (this.#kept === checkout) this.#kept = undefined;
  }

  async #removeIfUnused(checkout: Checkout | undefined): Promise<void> {
    if (!checkout || checkout.users > 0 || (checkout === this.#kept && !checkout.made.isSpent)) return;
    this.#forget(checkout);
    await checkout.made.ended;
    if (checkout.root) await this.#scratch.discard(checkout.root);
  }
}
