import { posix } from 'node:path';
import { Problem } from '../../model/problem.ts';
import { type Address, parseAddress } from './remote.ts';

/** What .gitmodules says of one submodule. */
export interface Declared {
  path?: string;
  url?: string;
  update?: string;
}

const SETTING = /submodule\.([^\n\0]+)\.(path|url|update)\n([^\0]*)\0/g;
/** Scheme, user and host; and the path. */
const HOST_AND_PATH = /^(\w+:\/\/[^/]*\/?|[^[]*\[[^\]]*\]:|[^:]*:)(.*)$/s;

/** `listing` is the output of `git config -z --list`. */
export function parseDeclared(listing: string): Declared[] {
  const byName = new Map<string, Declared>();
  for (const [, name = '', key = '', value] of listing.matchAll(SETTING)) {
    byName.set(name, { ...byName.get(name), [key]: value });
  }
  return [...byName.values()];
}

/** A URL that starts with `./` or `../` is relative to that of the repository that holds the submodule. */
export function submoduleAddress(url: string | undefined, parent: Address): Address {
  if (!url) {
    const fix = 'Add it there, or remove it with "git rm".';
    throw new Problem({ reason: 'InvalidRepoUrl', message: '.gitmodules gives no URL for it.', fix });
  }
  const [, host = '', path = ''] = HOST_AND_PATH.exec(parent.url) ?? [];
  const address = parseAddress(/^\.\.?\//.test(url) ? host + posix.join(path, url) : url);
  if (address.protocol !== 'file' || parent.protocol === 'file') return address;
  throw new Problem({
    reason: 'FileRepoForbidden',
    message: `${address.url} is on the controller's own disk, which a remote repository may not name.`,
    fix: 'Give it an HTTPS, SSH or relative address in .gitmodules.',
  });
}

export function isSameServer(one: Address, other: Address): boolean {
  const serverOf = ({ url }: Address): string | undefined =>
    HOST_AND_PATH.exec(url.toLowerCase())?.[1]?.replaceAll(/^ssh:\/\/|[:/]$/g, '');
  return one.protocol === other.protocol && serverOf(one) === serverOf(other);
}
