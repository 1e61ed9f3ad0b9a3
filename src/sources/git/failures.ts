import { Problem } from '../../model/problem.ts';
import { GitError } from './git.ts';
import type { Remote } from './remote.ts';

/** Git exits with 128 whatever went wrong, so only its text tells the causes apart. The first match wins. */
const REMOTE_FAULTS = [
  {
    sign: /Authentication failed|could not read (?:Username|Password)|Permission denied \(|returned error: 40[13]/,
    reason: 'RepoAuthFailed',
    what: 'refused access',
    fix: 'Check the URL, and give credentials that may read the repository. Some hosts answer so when it does not exist.',
  },
  {
    sign: /Host key verification failed/,
    reason: 'RepoUntrusted',
    what: 'has an SSH host key that is unknown or has changed',
    fix: 'Check the key with whoever runs the host, then add it to known_hosts.',
  },
  {
    sign: /unable to access .*certificate/i,
    reason: 'RepoUntrusted',
    what: 'has a TLS certificate that is not trusted',
    fix: "Correct the certificate, or name its authority's file in GIT_SSL_CAINFO.",
  },
  {
    sign: /repository .*not (?:found|exported)|does not appear to be a git repository|is this a git repository/i,
    reason: 'RepoNotFound',
    what: 'is not a Git repository, or is hidden from these credentials',
    fix: 'Check the URL.',
  },
  {
    sign: /unable to (?:access '\w+:\/\/|connect|look up)|Could not resolve host|^ssh: |^kex_exchange|Operation too slow|Connection reset|RPC failed/m,
    reason: 'RepoUnreachable',
    what: 'cannot be reached',
    fix: 'Check the address, the network, and that the server is up.',
  },
];

/** Undefined unless the fault is known to lie with the remote or the way to it. */
export function remoteFault(error: unknown, remote: Remote): Problem | undefined {
  if (error instanceof Problem && error.reason === 'ProgramTimedOut') {
    return new Problem({
      reason: 'RepoUnreachable',
      message: `Fetching ${remote.url} took too long. ${error.message}`,
      fix: 'Check the network and the server, and whether the repository holds very large files.',
    });
  }
  if (!(error instanceof GitError)) return undefined;
  const fault = REMOTE_FAULTS.find(({ sign }) => sign.test(error.message));
  if (!fault) return undefined;
  return new Problem({
    reason: fault.reason,
    message: `${remote.url} ${fault.what}: ${quote(error, remote)}`,
    fix: fault.fix,
  });
}

export function fetchFailed(error: GitError, remote: Remote): Problem {
  return new Problem({
    reason: 'FetchFailed',
    message: `${remote.url} could not be fetched: ${quote(error, remote)}`,
    fix: 'See whether "git clone" works on it, and whether the disk of the cache is full.',
  });
}

export function checkoutFailed(error: GitError, remote: Remote, commit: string): Problem {
  return new Problem({
    reason: 'CheckoutFailed',
    message: `Commit ${commit} of ${remote.url} could not be read: ${quote(error, remote)}`,
    fix: 'See whether "git checkout" works on it, and whether the disk of the cache is full.',
  });
}

const MOST_QUOTED = 300;

/** Git's own words, on one line. A server can echo a secret, and a timing would make each failure look new. */
function quote({ message }: GitError, { credentials }: Remote): string {
  const secret = credentials?.password || credentials?.username;
  const [cause = ''] = (secret ? message.replaceAll(secret, '***') : message).split(
    /\n+fatal: Could not read from remote/,
  );
  const line = cause
    .replaceAll(/^(?:fatal|error): (?:unable to access '[^']*': )?| after \d+ ms/gm, '')
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return `${line.slice(0, MOST_QUOTED).replace(/\.$/, '')}.`;
}
