import type { ApplicationSource } from '../model/argo/application.ts';
import { describeObject, idOfRef, refOf } from '../model/identity.ts';
import { describeOrigin, type Manifest } from '../model/object.ts';
import { type Explanation, Problem } from '../model/problem.ts';

const REF = /^[\w-]+$/;

export function assertValidRefs(sources: readonly ApplicationSource[]): void {
  for (const [index, { ref, chart }] of sources.entries()) {
    if (!ref) continue;
    if (!REF.test(ref)) throw invalid(`The ref "${ref}" is not valid.`, 'Use only letters, digits, "_" and "-".');
    if (chart)
      throw invalid(`The source with the ref "${ref}" is a chart.`, 'Refer only to a repository, or remove the ref.');
    if (sources.findIndex((other) => other.ref === ref) !== index)
      throw invalid(`Two sources have the ref "${ref}".`, 'Rename one.');
  }
}

/** Such a source only lends its files. */
export function rendersNothing({ path, chart, ref }: ApplicationSource, all: readonly ApplicationSource[]): boolean {
  return !path && !chart && (all.length > 1 || Boolean(ref));
}

/** The refs with which a source's Helm files start. */
export function refsUsedBy({ helm }: ApplicationSource, all: readonly ApplicationSource[]): string[] {
  const paths = [...(helm?.valueFiles ?? []), ...(helm?.fileParameters ?? []).map(({ path = '' }) => path)];
  const names = new Set(paths.flatMap((path) => /^\$([\w-]+)\//.exec(path)?.[1] ?? []));
  const known = all.flatMap(({ ref }) => ref || []);
  const unknown = [...names].find((name) => !known.includes(name) && !name.startsWith('ARGOCD_APP_'));
  if (unknown === undefined) return known.filter((name) => names.has(name));
  throw invalid(
    `A Helm file starts with $${unknown}, but no source has that ref.`,
    `Set "ref: ${unknown}" on the source that holds the file${known.length > 0 ? `, or use $${known.join(' or $')}` : ''}.`,
  );
}

export function invalid(message: string, fix: string): Problem {
  return new Problem({ reason: 'InvalidSpec', message, fix });
}

/** A later source replaces an earlier one's object. One that a single source has twice is left for the plan to refuse. */
export function combine(
  bySource: readonly (readonly Manifest[])[],
  namespace: string,
): { manifests: Manifest[]; warnings: Explanation[] } {
  const all = bySource.flatMap((manifests, index) => manifests.map((manifest) => ({ manifest, index })));
  const idOf = ({ object }: Manifest): string =>
    idOfRef({ ...refOf(object), namespace: object.metadata.namespace || namespace });
  const named = bySource.length > 1 ? all.filter(({ manifest }) => manifest.object.metadata.name) : [];
  const last = new Map(named.map((each) => [idOf(each.manifest), each]));
  const replaced = new Set<Manifest>();
  const warnings = named.flatMap(({ manifest, index }) => {
    const winner = last.get(idOf(manifest));
    if (!winner || winner.index === index) return [];
    replaced.add(manifest);
    const [used, dropped] = [winner, { manifest, index }].map(
      (each) => `source ${each.index + 1} (${describeOrigin(each.manifest.origin)})`,
    );
    return {
      reason: 'RepeatedResource',
      message: `${describeObject(manifest.object)} from ${used} replaces the one from ${dropped}.`,
    };
  });
  return { manifests: all.map(({ manifest }) => manifest).filter((manifest) => !replaced.has(manifest)), warnings };
}
