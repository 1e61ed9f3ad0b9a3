import { codeOf, explain, Problem } from '../../model/problem.ts';
import { type Access, howToGetIn, howToTrust } from '../access/access.ts';
import { cacheUnusable } from '../cache/scratch.ts';
import { LIMITS } from '../limits.ts';

const CHECK_NETWORK = 'Check the address, the network, and that the server is up.';
const UNTRUSTED = /^CERT_|SELF_SIGNED|^UNABLE_TO_|^ERR_TLS_CERT_ALTNAME/;
const NOT_TLS = /^ERR_SSL_(?:WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)/;

/** Without the query, which may be a signed permission. */
export function shown({ origin, pathname }: URL): string {
  return origin + pathname;
}

export function connectionFault(error: unknown, url: URL): Problem {
  if (error instanceof Problem) return error;
  const code = codeOf(error) ?? '';
  if (code === 'ENOSPC') return cacheUnusable(error);
  // OpenSSL's errors keep their readable part in `reason`.
  const words = (error instanceof Error && 'reason' in error ? String(error.reason) : explain(error).message) || code;
  if (UNTRUSTED.test(code)) {
    const message = `${url.origin} has a TLS certificate that is not trusted: ${words}.`;
    return new Problem({ reason: 'RepoUntrusted', message, fix: howToTrust(url.href) });
  }
  if (NOT_TLS.test(code)) {
    const fix = 'Use http:// for a Helm repository. For a registry, set insecureOCIForceHttp in its Secret.';
    return new Problem({ reason: 'RepoUnreachable', message: `${url.origin} does not speak TLS.`, fix });
  }
  const fix = code.includes('SSL')
    ? "Check tlsClientCertData and tlsClientCertKey in the repository's Secret."
    : CHECK_NETWORK;
  return new Problem({ reason: 'RepoUnreachable', message: `${url.origin} cannot be reached: ${words}.`, fix });
}

/** The body is not quoted, since a server can echo a secret. */
export function assertOk({ url, status }: { url: URL; status: number }, access: Access): void {
  if (status === 200) return;
  const answered = (reason: string, what: string, fix: string): Problem =>
    new Problem({ reason, message: `${shown(url)} ${what} (HTTP ${status}).`, fix });
  if (status === 401 || status === 403) throw answered('RepoAuthFailed', 'refused access', howToGetIn(access));
  if (status === 404) throw answered('RepoNotFound', 'was not found', howToGetIn(access));
  if (status === 429) throw answered('RepoUnreachable', 'limits requests', 'Give credentials, or poll less often.');
  throw answered('RepoUnreachable', 'answered with an error', CHECK_NETWORK);
}

export function badAnswer(url: URL, fault: string): Problem {
  return new Problem({
    reason: 'FetchFailed',
    message: `${shown(url)} ${fault}.`,
    fix: 'Check the URL, and any proxy or sign-in page in front of the server.',
  });
}

export function tookTooLong(url: URL): Problem {
  const message = `Fetching ${shown(url)} took more than ${LIMITS.fetchMs / 1000} s.`;
  return new Problem({ reason: 'RepoUnreachable', message, fix: CHECK_NETWORK });
}
