import type { ObjectRules } from '../desired/targets.ts';
import { optionOf } from '../sync-options.ts';
import type { FieldPath } from './field-set.ts';
import type { Terms } from './handover.ts';
import { roleOf } from './managers.ts';

const CLIENT_SIDE_APPLY = 'kubectl-client-side-apply';

/** The manager of client-side apply is an earlier deployer, or with the migration off, none of Davit's business. */
export function migrating({ options, migrationManager = CLIENT_SIDE_APPLY }: ObjectRules): Terms {
  const role = optionOf('ClientSideApplyMigration', undefined, options) === 'false' ? 'controller' : 'deployer';
  return {
    roleOf: (entry) =>
      entry.manager === migrationManager && entry.operation === 'Update' && !entry.subresource ? role : roleOf(entry),
    spares: () => false,
  };
}

export function ignoring(terms: Terms, managers: readonly string[], isIgnored: (path: FieldPath) => boolean): Terms {
  return { ...terms, spares: (path, { manager }) => managers.includes(manager) || isIgnored(path) };
}

/** A replacement drops what anyone has added, but for what holds back a deletion or leads to one. */
export function replacing(terms: Terms): Terms {
  return {
    roleOf: (entry) => (entry.subresource || terms.roleOf(entry) === 'davit' ? terms.roleOf(entry) : 'person'),
    spares: (path, entry) =>
      terms.spares(path, entry) ||
      (path[0] === 'f:metadata' && ['f:finalizers', 'f:ownerReferences'].includes(path[1] ?? '')),
  };
}
