import { distance } from 'fastest-levenshtein';
import { Problem } from '../../model/problem.ts';
import { highestMatch, isVersion } from '../versions.ts';

/** Commit ids by full name: `HEAD`, `refs/heads/main`, `refs/tags/v1`. Tags are peeled. */
export type Refs = ReadonlyMap<string, string>;

const TAGS = 'refs/tags/';
const MOST_SUGGESTED = 3;
const LONGEST_COMPARED = 255;

export const isFullCommit = (revision: string): boolean => /^[\da-f]{40}$/i.test(revision);
export const isShortCommit = (revision: string): boolean => /^[\da-f]{7,39}$/i.test(revision);

/** `pull`, for `refs/pull/7/head`. */
export function namespaceOf(revision: string): string | undefined {
  return /^refs\/(\w[\w-]{0,63})\//.exec(revision)?.[1];
}

export function tagsIn(refs: Refs): string[] {
  return [...refs.keys()].filter((name) => name.startsWith(TAGS)).map((name) => name.slice(TAGS.length));
}

/** The name that a revision stands for. As in Argo CD, a range that a tag matches outranks a branch such as `1.x`. */
export function refNameOf(revision: string, tags: readonly string[], tagPrefix: string): string {
  if (isVersion(revision)) return tagPrefix + revision;
  const tag = highestMatch(revision, tags, tagPrefix);
  return tag === undefined ? revision : TAGS + tag;
}

export function findRef(refs: Refs, revision: string, url: string): string | undefined {
  const exact = refs.get(revision);
  if (exact) return exact;
  const branch = refs.get(`refs/heads/${revision}`);
  const tag = refs.get(TAGS + revision);
  if (!branch || !tag || branch === tag) return branch ?? tag;
  // To prefer either would let whoever can push the other decide what is deployed.
  throw new Problem({
    reason: 'RevisionAmbiguous',
    message: `${url} has both a branch and a tag named ${revision}, at different commits.`,
    fix: `Set the revision to refs/heads/${revision} or refs/tags/${revision}.`,
  });
}

export function revisionNotFound(refs: Refs, revision: string, url: string): Problem {
  const problem = (message: string, fix: string): Problem => new Problem({ reason: 'RevisionNotFound', message, fix });
  // Git takes a web page, such as a proxy's sign-in form, for an empty list of refs.
  if (refs.size === 0) return problem(`${url} is empty.`, 'Push a commit, or check that the URL is the one to clone.');
  if (isFullCommit(revision)) return problem(`${url} has no commit ${revision}.`, 'Push it, or correct the revision.');
  if (isShortCommit(revision)) {
    return problem(`${url} has no commit that starts with ${revision}, or has several.`, 'Give the full commit id.');
  }
  const nearest = `The nearest names are: ${nearestNames(refs, revision).join(', ')}.`;
  if (revision === 'HEAD') return problem(`${url} has no default branch.`, `Name a branch as the revision. ${nearest}`);
  return problem(`${url} has no branch or tag ${JSON.stringify(revision)}.`, `Correct the revision. ${nearest}`);
}

function nearestNames(refs: Refs, revision: string): string[] {
  const wanted = revision.slice(0, LONGEST_COMPARED);
  const names = [...refs.keys()].map((ref) =>
    wanted.startsWith('refs/') ? ref : ref.replace(/^refs\/(heads|tags)\//, ''),
  );
  return [...new Set(names)]
    .map((name) => ({ name, apart: distance(name, wanted) }))
    .sort((a, b) => a.apart - b.apart)
    .slice(0, MOST_SUGGESTED)
    .map(({ name }) => name);
}
