import { matchesGlob } from '../model/globs.ts';
import type { GroupKind } from '../model/identity.ts';

/** A user's health check in Lua. */
export interface HealthScript {
  /** `group/Kind`, or `Kind` in the core group. `*` stands for any text. */
  pattern: string;
  source: string;
  openLibs: boolean;
  /** Where to mend it. */
  origin: string;
}

/** A script for the very kind wins. Among wildcards the longest does, as the one that says most. */
export function scriptFor({ group, kind }: GroupKind, scripts: readonly HealthScript[]): HealthScript | undefined {
  const key = group ? `${group}/${kind}` : kind;
  return (
    scripts.find(({ pattern }) => pattern === key) ??
    scripts
      .filter(({ pattern }) => matchesGlob(pattern, key))
      .sort((one, other) => other.pattern.length - one.pattern.length)[0]
  );
}
