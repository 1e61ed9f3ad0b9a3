import { normalizeRepoUrl } from '../../model/repo-url.ts';

/** Argo CD's form, less what people write in one place and not in the other: a user name, `oci://` and a last slash. */
export function comparable(url: string): string {
  const parsed = /^https?:\/\//i.test(url) ? URL.parse(url) : null;
  const plain = parsed ? parsed.origin + parsed.pathname : url.replace(/^oci:\/\//i, '');
  return normalizeRepoUrl(plain.replace(/\/$/, '')).replace(/\/$/, '');
}

/**
 * Whether a prefix ends where a host or a step of the path does, so that `https://git.example.com` gives nothing to
 * `https://git.example.com.other.example`. Both are `comparable`.
 */
export function isBelow(url: string, prefix: string): boolean {
  if (url === prefix) return true;
  if (/^\w+:$/.test(prefix)) return false; // A scheme alone names no host.
  // The server would follow `team/../other` out of the prefix.
  return url.startsWith(`${prefix}/`) && !/(?:\.|%2e){2}(?:[/\\;]|%2f|%5c|$)/.test(url.slice(prefix.length));
}
