import { devNull } from 'node:os';
import { findProgram } from '../../programs/find.ts';
import { run } from '../../programs/run.ts';
import type { Remote } from './remote.ts';

export interface GitOptions {
  /** The bare repository to work in. */
  gitDir: string;
  /** The one remote that this run may reach. With none, it reaches nothing. */
  remote?: Remote;
  env?: NodeJS.ProcessEnv;
  input?: string;
  timeoutMs?: number;
  signal: AbortSignal;
}

/** Git ran, and failed. The message is its stderr. */
export class GitError extends Error {}

const LOCAL_TIMEOUT_MS = 120_000;
const MAX_OUTPUT_BYTES = 64 * 2 ** 20;
const STALL_SECONDS = 30;

const INHERITED = /^(?:PATH|TMPDIR|SSL_CERT_(?:FILE|DIR)|GIT_SSL_CA(?:INFO|PATH)|(?:https?|all|no)_proxy)$/i;

const SETTINGS = [
  `core.hooksPath=${devNull}`,
  'http.lowSpeedLimit=1',
  `http.lowSpeedTime=${STALL_SECONDS}`,
  // A pack lands whole or not at all, so a commit that is present has all its files.
  'fetch.unpackLimit=1',
  // An app may be pinned to a commit that a force-push has left on no branch.
  'gc.pruneExpire=never',
  'gc.cruftPacks=true',
  // A detached process would outlive its time limit, and Davit.
  'gc.autoDetach=false',
  'maintenance.autoDetach=false',
];

/** Reads the secret from the environment, which other users cannot list as they can a command line. */
const CREDENTIAL_HELPER = `!answer() { printf 'username=%s\\npassword=%s\\n' "$DAVIT_GIT_USERNAME" "$DAVIT_GIT_PASSWORD"; }; answer`;

/** Runs Git with none of the machine's or the user's configuration, and no way to prompt. Returns its stdout. */
export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const { gitDir, remote, input, signal, timeoutMs = LOCAL_TIMEOUT_MS } = options;
  // Set for one origin, so that a redirect to another is not given the password.
  const helper = remote?.credentials ? [`credential.${new URL(remote.url).origin}.helper=${CREDENTIAL_HELPER}`] : [];
  const settings = [...SETTINGS, ...helper].flatMap((setting) => ['-c', setting]);
  const { exitCode, stdout, stderr } = await run(await findProgram('git'), [...settings, ...args], {
    env: { ...environmentFor(remote), GIT_DIR: gitDir, ...options.env },
    input,
    timeoutMs,
    maxOutputBytes: MAX_OUTPUT_BYTES,
    signal,
  });
  if (exitCode !== 0) throw new GitError(stderr.replaceAll(gitDir, '<mirror>'));
  return stdout.toString();
}

function environmentFor(remote: Remote | undefined): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    // Hides .gitconfig and .netrc.
    HOME: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    // Failures are told apart by their English text.
    LC_ALL: 'C',
    GIT_TERMINAL_PROMPT: '0',
    GIT_SSH_COMMAND: `ssh -o BatchMode=yes -o ConnectTimeout=${STALL_SECONDS} -o ServerAliveInterval=${STALL_SECONDS / 3}`,
    GIT_ALLOW_PROTOCOL: remote?.protocol === 'http' ? 'http:https' : (remote?.protocol ?? ''),
    DAVIT_GIT_USERNAME: remote?.credentials?.username,
    DAVIT_GIT_PASSWORD: remote?.credentials?.password,
  };
}
