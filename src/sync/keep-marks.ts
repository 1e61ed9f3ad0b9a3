import { annotationOf, type KubeObject } from '../model/object.ts';
import { optionOf } from './sync-options.ts';

/** Why objects go: Git dropped them, or the whole app is being deleted. Argo CD has a sync option for each. */
export type Occasion = 'Prune' | 'Delete';

/** Helm's and kpt's marks, which hold on both occasions. */
export const KEEP_ANNOTATIONS: ReadonlyMap<string, string> = new Map([
  ['helm.sh/resource-policy', 'keep'],
  ['cli-utils.sigs.k8s.io/on-remove', 'keep'],
  ['client.lifecycle.config.k8s.io/deletion', 'detach'],
]);

/** The mark that forbids deleting the object, as its owner wrote it. */
export function keepMarkOf(object: KubeObject, occasion: Occasion, appOptions: readonly string[]): string | undefined {
  for (const [key, value] of KEEP_ANNOTATIONS) {
    if (annotationOf(object, key)?.trim().toLowerCase() === value) return `${key}: ${value}`;
  }
  return optionOf(occasion, object, appOptions) === 'false' ? `${occasion}=false` : undefined;
}
