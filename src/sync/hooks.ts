import type { KubeObject } from '../model/object.ts';
import { listAnnotation } from './sync-options.ts';

export const PHASES = ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'PreDelete', 'PostDelete'] as const;
export type Phase = (typeof PHASES)[number];
export type DeletePolicy = 'BeforeHookCreation' | 'HookSucceeded' | 'HookFailed';

export const HOOK = 'argocd.argoproj.io/hook';
/** Names the operation that made a hook, so that a resumed operation does not run it twice. */
export const HOOK_RUN = 'davit.dev/hook-run';

const HELM_PHASES = new Map<string, Phase>([
  ['pre-install', 'PreSync'],
  ['pre-upgrade', 'PreSync'],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
  ['pre-delete', 'PreDelete'],
  ['post-delete', 'PostDelete'],
]);
const HELM_POLICIES: Record<DeletePolicy, string> = {
  BeforeHookCreation: 'before-hook-creation',
  HookSucceeded: 'hook-succeeded',
  HookFailed: 'hook-failed',
};

/** When a hook runs: empty for one that never does, such as a Helm test. Undefined for an ordinary object. */
export function hookPhasesOf(object: KubeObject): Phase[] | undefined {
  const own = listAnnotation(object, HOOK);
  if (own.length > 0) return PHASES.filter((phase) => own.includes(phase));
  const helm = listAnnotation(object, 'helm.sh/hook').filter((hook) => hook !== 'crd-install');
  if (helm.length === 0) return undefined;
  return PHASES.filter((phase) => helm.some((hook) => HELM_PHASES.get(hook) === phase));
}

export function isHook(object: KubeObject): boolean {
  return hookPhasesOf(object) !== undefined;
}

export function hasDeletePolicy(object: KubeObject, policy: DeletePolicy): boolean {
  const policies = [
    ...listAnnotation(object, 'argocd.argoproj.io/hook-delete-policy'),
    ...listAnnotation(object, 'helm.sh/hook-delete-policy'),
  ];
  if (policies.length === 0) return policy === 'BeforeHookCreation';
  return policies.includes(policy) || policies.includes(HELM_POLICIES[policy]);
}
