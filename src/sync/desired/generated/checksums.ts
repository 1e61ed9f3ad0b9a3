import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { stringifyJson } from '../../../model/json.ts';
import type { KubeObject } from '../../../model/object.ts';
import { type Field, textIn } from './fields.ts';

/** An object as it will be written, and as it stands. */
export interface Pair {
  object: KubeObject;
  live: KubeObject | undefined;
}

/** Tells Davit's checksums from those that Helm or Argo CD left. */
const OURS = 'da717000';

/** An annotation such as `checksum/secret`, by which a chart restarts its pods when their settings change. */
export function isChecksum({ path, fresh }: Field): boolean {
  return path.at(-2) === 'annotations' && /^[\da-f]{32,128}$/.test(fresh);
}

/**
 * The chart's checksum covers values that were then not used, and keeping the live one would hide a real change from
 * the pods. So it becomes one of the generated Secrets and ConfigMaps that the object names, as they will be written.
 */
export function checksumFor(field: Field, { object, live }: Pair, generated: readonly Pair[]): string | undefined {
  const text = stringifyJson(object.spec ?? {});
  const used = generated.filter(
    ({ object: { kind, metadata } }) => ['Secret', 'ConfigMap'].includes(kind) && text.includes(`"${metadata.name}"`),
  );
  if (used.length === 0) return undefined;
  const standing = textIn(live, field);
  const isSettled = used.every((each) => isDeepStrictEqual(contentOf(each.object), contentOf(each.live)));
  if (standing !== undefined && !standing.startsWith(OURS) && isSettled) return standing;
  const content = stringifyJson(used.map((each) => contentOf(each.object)));
  return (OURS + createHash('sha512').update(content).digest('hex')).slice(0, field.fresh.length);
}

function contentOf(object: KubeObject | undefined): unknown {
  return [object?.data, object?.binaryData].map((map) =>
    Object.entries(map ?? {}).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}
