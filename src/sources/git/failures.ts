import { Problem } from '../../model/problem.ts';
import { howToGetIn, howToTrust } from '../access/access.ts';
import { GitError } from './git.ts';
import type { Remote } from './remote.ts';

interface Fault {
  sign: RegExp;
  reason: string;
  what: string;
  fix: (remote: Remote) => string;
}

const REFUSED =
  /Authentication failed|could not read (?:Username|Password)|Permission denied \(|returned error: 40[13]/;

/** Git exits with 128 whatever went wrong, so only its text tells the causes apart. The first match wins. */
const REMOTE_FAULTS: Fault[] = [
  {
    sign: /Load key "sshPrivateKey"/,
    reason: 'RepoAuthFailed',
    what: 'could not be offered the SSH key',
    fix: ({ access }) => `Put a whole private key with no passphrase in sshPrivateKey of the Secret ${access.secret}.`,
  },
  { sign: REFUSED, reason: 'RepoAuthFailed', what: 'refused access', fix: ({ access }) => howToGetIn(access) },
  {
    sign: /Host key verification failed/,
    reason: 'RepoUntrusted',
    what: 'has an SSH host key that is unknown or has changed',
    fix: () => 'Check the key with whoever runs the host, then add it to the ConfigMap argocd-ssh-known-hosts-cm.',
  },
  {
    sign: /unable to access .*(?:certificate (?:is )?required|client cert|private key|key or certificate)/i,
    reason: 'RepoAuthFailed',
    what: 'was shown no client certificate that it takes',
    fix: () => "Check tlsClientCertData and tlsClientCertKey in the repository's Secret.",
  },
  {
    sign: /unable to access .*certificate/i,
    reason: 'RepoUntrusted',
    what: 'has a TLS certificate that is not trusted',
    fix: ({ url }) => howToTrust(url),
  },
  {
    sign: /returned error: 30\d/,
    reason: 'RepoNotFound',
    what: 'redirects, and with bearerToken or forceHttpBasicAuth no redirect is followed',
    fix: () => 'Use the address that it redirects to. That is often the same with .git at the end.',
  },
  {
    sign: /repository .*not (?:found|exported)|does not appear to be a git repository|is this a git repository/i,
    reason: 'RepoNotFound',
    what: 'is not a Git repository, or is hidden from these credentials',
    fix: () => 'Check the URL.',
  },
  {
    sign: /unable to (?:access '\w+:\/\/|connect|look up)|Could not resolve host|^ssh: |^kex_exchange|Operation too slow|Connection reset|RPC failed/m,
    reason: 'RepoUnreachable',
    what: 'cannot be reached',
    fix: () => 'Check the address, the network, and that the server is up.',
  },
];

export function isRefusal({ message }: GitError): boolean {
  return REFUSED.test(message);
}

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
    message: `${remote.url} ${fault.what}: ${quote(error)}`,
    fix: fault.fix(remote),
  });
}

export function fetchFailed(error: GitError, remote: Remote): Problem {
  return new Problem({
    reason: 'FetchFailed',
    message: `${remote.url} could not be fetched: ${quote(error)}`,
    fix: 'See whether "git clone" works on it, and whether the disk of the cache is full.',
  });
}

export function checkoutFailed(error: GitError, remote: Remote, commit: string): Problem {
  return new Problem({
    reason: 'CheckoutFailed',
    message: `Commit ${commit} of ${remote.url} could not be read: ${quote(error)}`,
    fix: 'See whether "git checkout" works on it, and whether the disk of the cache is full.',
  });
}

const MOST_QUOTED = 300;

/** Git's own words, on one line. A timing or a temporary path would make each failure look new. */
function quote({ message }: GitError): string {
  const [cause = ''] = message
    .replace(/^@{10,}.*(?=^Host key for)/ms, '')
    .split(/\n+fatal: Could not read from remote/);
  const line = cause
    .replaceAll(/^(?:fatal|error): (?:unable to access '[^']*': )?| after \d+ ms|\/\S*\/work-\w{6}\//gm, '')
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return `${line.slice(0, MOST_QUOTED).replace(/\.$/, '')}.`;
}
