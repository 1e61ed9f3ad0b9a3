import { annotationOf, type KubeObject } from '../model/object.ts';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** Options that change what Davit does, and options that ask for what it always does. */
const HONOURED = new Set([
  'Prune=false',
  'Prune=confirm',
  'Prune=true',
  'Delete=false',
  'Delete=confirm',
  'Delete=true',
  'PruneLast=true',
  'PrunePropagationPolicy=foreground',
  'PrunePropagationPolicy=background',
  'PrunePropagationPolicy=orphan',
  'CreateNamespace=true',
  'CreateNamespace=false',
  'Force=true',
  'Force=false',
  'Replace=false',
  'Validate=true',
  'ApplyOutOfSyncOnly=true',
  'ServerSideApply=true',
  'FailOnSharedResource=true',
]);

export function listAnnotation(object: KubeObject, key: string): string[] {
  const items = annotationOf(object, key)?.split(',') ?? [];
  return items.map((item) => item.trim()).filter((item) => item !== '');
}

/** The value of an option such as `Prune`: the object's own, or else the app's. */
export function optionOf(
  name: string,
  object: KubeObject | undefined,
  appOptions: readonly string[],
): string | undefined {
  const own = object ? listAnnotation(object, SYNC_OPTIONS) : [];
  return [...own, ...appOptions].find((option) => option.startsWith(`${name}=`))?.slice(name.length + 1);
}

export function unsupportedOptions(options: readonly string[]): string[] {
  return options.filter((option) => !HONOURED.has(option));
}
