import { hasSeveralSources, sourcesOf } from '../../../apps/sources-of.ts';
import type { ApplicationSource, ApplicationSpec } from '../../../model/argo/application.ts';

// Argo CD writes one source as `source` and `revision`, and a list of them as `sources` and `revisions`.

export function revisionsOf({ revision, revisions }: { revision?: string; revisions?: string[] }): string[] {
  return revisions?.length ? revisions : revision ? [revision] : [];
}

export function revisionFields(
  spec: ApplicationSpec,
  revisions: string[],
): { revision?: string; revisions?: string[] } {
  return hasSeveralSources(spec) ? { revisions } : { revision: revisions[0] };
}

export function sourceFields(
  spec: ApplicationSpec,
  sources: ApplicationSource[] = sourcesOf(spec),
): { source?: ApplicationSource; sources?: ApplicationSource[] } {
  return hasSeveralSources(spec) ? { sources } : { source: sources[0] };
}

/** `Commit 1a2b3c4`, to start a sentence. */
export function describeRevisions(revisions: readonly string[]): string {
  const isCommit = (revision: string): boolean => /^[0-9a-f]{40}$/.test(revision);
  const short = [...new Set(revisions.map((revision) => (isCommit(revision) ? revision.slice(0, 7) : revision)))];
  return `${revisions.every(isCommit) ? 'Commit' : 'Revision'} ${short.join(' + ')}`;
}
