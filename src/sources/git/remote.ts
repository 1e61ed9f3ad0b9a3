import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import type { Problem } from '../../model/problem.ts';
import { type Access, type Login, loginIn } from '../access/access.ts';
import { ENCODE, hidesLogin, invalidUrl } from '../urls.ts';

/** A repository's address, checked. */
export interface Address {
  /** Fit for a message or a command line: it has no secret, and cannot be read as a flag. */
  url: string;
  protocol: 'https' | 'http' | 'ssh' | 'git' | 'file';
  /** What was written before the host. */
  login?: Login;
}

/** An address, and how to get in. */
export interface Remote extends Omit<Address, 'login'> {
  access: Access;
}

const SCP_STYLE = /^\w[\w.+-]*@(?:\w[\w.-]*|\[[\da-f:]+\]):[^-:]/i;
const LOCAL_PATH = /^\.{0,2}\//;
const CONTROL_CHARACTER = /\p{Cc}/u;
const FORMS = 'Write it as https://host/path, ssh://user@host/path or user@host:path.';

export function parseAddress(text: string): Address {
  if (CONTROL_CHARACTER.test(unescape(text))) throw invalidUrl(text, 'has a control character', FORMS);
  if (LOCAL_PATH.test(text)) return localAddress(text);
  if (SCP_STYLE.test(text)) return { url: text, protocol: 'ssh' };
  const protocol = /^(https|http|ssh|git|file):\/\//i.exec(text)?.[1]?.toLowerCase() as Address['protocol'] | undefined;
  if (!protocol) throw invalidUrl(text, 'is not a kind of address that Davit fetches', FORMS);

  const url = URL.parse(text);
  const malformed = (): Problem => invalidUrl(text, 'is malformed', `${FORMS} ${ENCODE}`);
  if (!url || url.search || url.hash) throw malformed();
  if (protocol === 'file') {
    if (url.host) throw invalidUrl(text, 'names a host', 'Write it as file:///absolute/path, with three slashes.');
    return localAddress(unescape(url.pathname));
  }
  if (hidesLogin(url)) throw malformed();
  if (protocol === 'http' || protocol === 'https')
    return { url: url.origin + url.pathname, protocol, login: loginIn(url) };
  if (url.password) throw invalidUrl(text, 'has a password, which only HTTP can use', 'Remove the password.');
  // Both go on the command line of ssh.
  if (!/^[\w[]/.test(url.hostname) || !/^(\w|$)/.test(url.username)) throw malformed();
  return { url: url.href, protocol };
}

function localAddress(path: string): Address {
  return { url: pathToFileURL(resolve(path)).href, protocol: 'file' };
}
