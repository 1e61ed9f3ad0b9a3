import * as z from 'zod';
import type { GroupKind } from '../model/identity.ts';
import { type Entries, oncePerVersion, readSetting } from './argocd-cm.ts';
import { matchesGlob } from '../model/globs.ts';

const texts = z.array(z.string()).nullish();
const Filter = z.object({ apiGroups: texts, kinds: texts, clusters: texts });
type Filter = z.infer<typeof Filter>;

/** Argo CD excludes these whatever its settings say. */
const ALWAYS_EXCLUDED: Filter[] = [
  { apiGroups: ['events.k8s.io', 'metrics.k8s.io'] },
  { apiGroups: [''], kinds: ['Event'] },
  { apiGroups: ['coordination.k8s.io'], kinds: ['Lease'] },
];

const filtersIn = oncePerVersion((configMap) => {
  const read = (key: string): Filter[] => readSetting(configMap[key], key, z.array(Filter)) ?? [];
  return { exclusions: [...ALWAYS_EXCLUDED, ...read('resource.exclusions')], inclusions: read('resource.inclusions') };
});

/** An exclusion always wins. Once any inclusion is for a cluster, all that none includes is excluded there. */
export function isExcluded({ group, kind }: GroupKind, server: string, configMap: Entries): boolean {
  const { exclusions, inclusions } = filtersIn(configMap);
  const isHere = ({ clusters }: Filter): boolean => admits(clusters, (glob) => matchesGlob(glob, server));
  const hasKind = ({ apiGroups, kinds }: Filter): boolean =>
    admits(apiGroups, (glob) => matchesGlob(glob, group)) && admits(kinds, (name) => name === '*' || name === kind);
  const included = inclusions.filter(isHere);
  return exclusions.filter(isHere).some(hasKind) || (included.length > 0 && !included.some(hasKind));
}

function admits(list: readonly string[] | null | undefined, hits: (entry: string) => boolean): boolean {
  return !list?.length || list.some(hits);
}

/** Annotations whose values, on a Secret, are as secret as its data. */
export function sensitiveAnnotations(configMap: Entries): string[] {
  return configMap['resource.sensitive.mask.annotations']?.match(/[^\s,]+/g) ?? [];
}
