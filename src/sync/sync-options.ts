import { annotationOf, type KubeObject } from '../model/object.ts';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

const SWITCH = ['true', 'false'];
/** Options that change what Davit does, and options whose effect it always has. docs/sync-options.md tells which. */
const VALUES = new Map([
  ['Prune', [...SWITCH, 'confirm']],
  ['Delete', [...SWITCH, 'confirm']],
  ['PruneLast', SWITCH],
  ['Force', SWITCH],
  ['Replace', SWITCH],
  ['Validate', SWITCH],
  ['ServerSideApply', SWITCH],
  ['SkipDryRunOnMissingResource', SWITCH],
  ['ApplyOutOfSyncOnly', SWITCH],
  ['RespectIgnoreDifferences', SWITCH],
  ['FailOnSharedResource', SWITCH],
  ['PrunePropagationPolicy', ['foreground', 'background', 'orphan']],
  ['CreateNamespace', SWITCH],
  ['ClientSideApplyMigration', SWITCH],
]);
const FOR_APPS_ONLY = /^(PrunePropagationPolicy|CreateNamespace|ClientSideApplyMigration)=/;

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
  return options.filter((option) => {
    const [, name = '', value = ''] = /^(\w+)=(\w+)$/.exec(option) ?? [];
    return !VALUES.get(name)?.includes(value);
  });
}

export function optionWarnings(options: readonly string[], level: 'app' | 'object'): string[] {
  const misplaced = level === 'object' ? options.filter((option) => FOR_APPS_ONLY.test(option)) : [];
  return [
    ...unsupportedOptions(options).map((option) => `The sync option ${option} is not supported and has no effect.`),
    ...misplaced.map((option) => `The sync option ${option} is for a whole app, and has no effect on an object.`),
  ];
}
