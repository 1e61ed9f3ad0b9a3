import type { Application } from '../model/argo/application.ts';
import { dig } from '../model/json.ts';
import { type Explanation, throwIfAny } from '../model/problem.ts';
import { unsupportedOptions } from '../sync/sync-options.ts';

/** Syncing without these would deploy something other than what was asked for. */
const UNSUPPORTED_FIELDS = [
  'spec.sources',
  'spec.sourceHydrator',
  'spec.ignoreDifferences',
  'spec.source.plugin',
  'spec.source.directory.jsonnet',
  'spec.source.helm.version',
  'spec.source.kustomize.version',
  'spec.source.kustomize.commonAnnotationsEnvsubst',
  'spec.syncPolicy.managedNamespaceMetadata',
];

function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).some(isSet) : Boolean(value);
}

export function assertSupported(app: Application): void {
  const used = UNSUPPORTED_FIELDS.filter((field) => isSet(dig(app, ...field.split('.'))));
  throwIfAny(
    used.map((field) => ({
      reason: 'Unsupported',
      message: `${field} is not supported, so the app is not synced.`,
      fix: 'Remove it.',
    })),
  );
}

export function warningsAbout({ spec }: Application): Explanation[] {
  return unsupportedOptions(spec.syncPolicy?.syncOptions ?? []).map((option) => ({
    reason: 'Unsupported',
    message: `The sync option ${option} is not supported and has no effect.`,
  }));
}
