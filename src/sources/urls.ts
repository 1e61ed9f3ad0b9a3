import { Problem } from '../model/problem.ts';

export const ENCODE = 'Percent-encode any of / ? # @ in a password or a path.';

/** In https://to/ken@host, a secret has passed for a host and a path. */
export function hidesLogin({ pathname }: URL): boolean {
  return /[^/]@/.test(pathname);
}

export function invalidUrl(text: string, fault: string, fix: string): Problem {
  // There is no telling where a secret ends in a malformed URL, so all that could be one goes.
  const shown = text.replace(/^(\w+:\/\/)?.*@/s, '$1…@').replace(/[?#].*/s, '…');
  return new Problem({
    reason: 'InvalidRepoUrl',
    message: `The repository URL ${JSON.stringify(shown)} ${fault}.`,
    fix,
  });
}
