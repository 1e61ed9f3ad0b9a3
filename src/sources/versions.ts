import semver, { type SemVer } from 'semver';
import { Problem } from '../model/problem.ts';

const VERSION = /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(-[\w.-]+)?(\+[\w.-]+)?$/;
const TERM = /(?:[!<>=~^]+\s*)?[^\s,]+(?:\s+-\s+[^\s,]+)?/g;
const LONGEST_RANGE = 256;
const MOST_LISTED = 3;

/** A list keeps its identity until it changes, and every reconcile asks it the same again. */
const matchesIn = new WeakMap<readonly string[], Map<string, string | undefined>>();

/** As Helm and Argo CD read one: `v1.2` counts. */
export function isVersion(text: string): boolean {
  return VERSION.test(text);
}

/** With all three numbers. Helm reads `1.2` as `1.2.x`. */
export function isExactVersion(text: string): boolean {
  return VERSION.exec(text)?.[3] !== undefined;
}

export function isRange(text: string): boolean {
  return parseRange(text) !== undefined;
}

/** The highest of the names that are `prefix` and then a version in the range. */
export function highestMatch(range: string, names: readonly string[], prefix = ''): string | undefined {
  const matches = matchesIn.get(names) ?? new Map<string, string | undefined>();
  matchesIn.set(names, matches);
  const key = `${prefix}\0${range}`;
  if (!matches.has(key)) {
    const admits = parseRange(range);
    matches.set(key, admits && newestFirst(names, prefix).find(({ version }) => admits(version))?.name);
  }
  return matches.get(key);
}

/** What Helm takes for `--version`: that very one, or else the highest in the range. */
export function pickVersion(revision: string, versions: readonly string[]): string | undefined {
  return versions.includes(revision) ? revision : highestMatch(revision || '*', versions);
}

export function versionNotFound(subject: string, revision: string, names: readonly string[], prefix = ''): Problem {
  const newest = newestFirst(names, prefix)
    .slice(0, MOST_LISTED)
    .map(({ name }) => name);
  const withPrefix = prefix && ` after the prefix ${JSON.stringify(prefix)}`;
  return new Problem({
    reason: 'RevisionNotFound',
    message: `${subject} has no version that matches ${JSON.stringify(revision)}${withPrefix}.`,
    fix: `Publish it, or correct the revision.${newest.length > 0 ? ` The newest are: ${newest.join(', ')}.` : ''}`,
  });
}

function newestFirst(names: readonly string[], prefix: string): { name: string; version: SemVer }[] {
  return names
    .flatMap((name) => {
      const version = name.startsWith(prefix) && parseVersion(name.slice(prefix.length));
      return version ? [{ name, version }] : [];
    })
    .sort((a, b) => b.version.compare(a.version));
}

function parseVersion(text: string): SemVer | null {
  const [, major, minor = 0, patch = 0, prerelease = ''] = VERSION.exec(text) ?? [];
  return major === undefined ? null : semver.parse(`${major}.${minor}.${patch}${prerelease}`, { loose: true });
}

/** Helm's ranges are npm's with commas and `!=`. And one pre-release in an alternative admits all pre-releases to it. */
function parseRange(text: string): ((version: SemVer) => boolean) | undefined {
  if (text.length > LONGEST_RANGE) return undefined;
  const alternatives = text.split('||').map((alternative) => {
    const includePrerelease = /[\dx*]-\w/i.test(alternative);
    return (alternative.match(TERM) ?? []).map((term) => ({
      isNegated: term.startsWith('!='),
      range: term.replace(/^!=/, '').replace(/^=([<>])/, '$1='),
      includePrerelease,
    }));
  });
  const isValid = alternatives.every(
    (terms) => terms.length > 0 && terms.every(({ range }) => semver.validRange(range)),
  );
  if (!isValid) return undefined;
  return (version) =>
    alternatives.some((terms) =>
      terms.every(
        ({ isNegated, range, includePrerelease }) =>
          (includePrerelease || version.prerelease.length === 0) &&
          semver.satisfies(version, range, { includePrerelease }) !== isNegated,
      ),
    );
}
