import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { Problem } from '../../model/problem.ts';
import { normalizeRepoUrl } from '../../model/repo-url.ts';

export interface Credentials {
  username: string;
  password: string;
}

/** A repository's address, checked, and how to get in. */
export interface Remote {
  /** Fit for a message or a command line: it has no secret, and cannot be read as a flag. */
  url: string;
  protocol: 'https' | 'http' | 'ssh' | 'git' | 'file';
  credentials?: Credentials;
}

const SCP_STYLE = /^\w[\w.+-]*@(?:\w[\w.-]*|\[[\da-f:]+\]):[^-:]/i;
const LOCAL_PATH = /^\.{0,2}\//;
const CONTROL_CHARACTER = /\p{Cc}/u;
const FORMS = 'Write it as https://host/path, ssh://user@host/path or user@host:path.';
const ENCODE = 'Percent-encode any of / ? # @ in a password or a path.';

export function parseRemote(text: string, allowFileRepos: boolean): Remote {
  const remote = parse(text.trim());
  if (remote.protocol !== 'file' || allowFileRepos) return remote;
  throw new Problem({
    reason: 'FileRepoForbidden',
    message: `${remote.url} is on the controller's own disk, which apps may not read.`,
    fix: 'Use an HTTPS or SSH address, or start "davit serve" with --allow-file-repos.',
  });
}

/** Remotes with the same key share a mirror. It holds the credentials, so that no one reads on another's right. */
export function mirrorKeyOf({ url, protocol, credentials }: Remote): string {
  // On a disk, App, app and app.git are three folders.
  return JSON.stringify([protocol === 'file' ? url : normalizeRepoUrl(url), credentials]);
}

function parse(text: string): Remote {
  if (CONTROL_CHARACTER.test(unescape(text))) throw invalid(text, 'has a control character', FORMS);
  if (LOCAL_PATH.test(text)) return localRemote(text);
  if (SCP_STYLE.test(text)) return { url: text, protocol: 'ssh' };
  const protocol = /^(https|http|ssh|git|file):\/\//i.exec(text)?.[1]?.toLowerCase() as Remote['protocol'] | undefined;
  if (!protocol) throw invalid(text, 'is not a kind of address that Davit fetches', FORMS);

  const url = URL.parse(text);
  const malformed = (): Problem => invalid(text, 'is malformed', `${FORMS} ${ENCODE}`);
  if (!url || url.search || url.hash) throw malformed();
  if (protocol === 'file') {
    if (url.host) throw invalid(text, 'names a host', 'Write it as file:///absolute/path, with three slashes.');
    return localRemote(unescape(url.pathname));
  }
  // In https://to/ken@host, a secret has passed for a host and a path.
  if (/[^/]@/.test(url.pathname)) throw malformed();
  if (protocol === 'http' || protocol === 'https') return httpRemote(url, protocol);
  if (url.password) throw invalid(text, 'has a password, which only HTTP can use', 'Remove the password.');
  // Both go on the command line of ssh.
  if (!/^[\w[]/.test(url.hostname) || !/^(\w|$)/.test(url.username)) throw malformed();
  return { url: url.href, protocol };
}

function localRemote(path: string): Remote {
  return { url: pathToFileURL(resolve(path)).href, protocol: 'file' };
}

function httpRemote({ origin, pathname, username, password }: URL, protocol: 'http' | 'https'): Remote {
  const credentials = username || password ? { username: unescape(username), password: unescape(password) } : undefined;
  return { url: origin + pathname, protocol, credentials };
}

function invalid(text: string, fault: string, fix: string): Problem {
  // There is no telling where a secret ends in a malformed URL, so all that could be one goes.
  const shown = text.replace(/^(\w+:\/\/)?.*@/s, '$1…@').replace(/[?#].*/s, '…');
  return new Problem({
    reason: 'InvalidRepoUrl',
    message: `The repository URL ${JSON.stringify(shown)} ${fault}.`,
    fix,
  });
}
