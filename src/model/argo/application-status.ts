import * as z from 'zod';
import { revisionFields, sourceFields, SourceHydrator } from './application-source.ts';
import { Destination, IgnoreDifference, Initiator, NamespaceMetadata, Operation } from './application-spec.ts';
import { flag, integer, optional, options, text, texts, timestamp } from './schema.ts';

// Statuses and phases are plain text, as in Argo CD's CRD: an enum would refuse a value that a newer version wrote.

export const HealthRecord = options({
  status: text.describe('Healthy, Suspended, Progressing, Missing, Degraded or Unknown.'),
  message: text,
  lastTransitionTime: timestamp,
});
export type HealthRecord = z.infer<typeof HealthRecord>;

export const SyncStatus = z.object({
  status: text.describe('Synced, OutOfSync or Unknown.'),
  ...optional({
    ...revisionFields,
    comparedTo: z.object({
      destination: Destination,
      ...optional({ ...sourceFields, ignoreDifferences: z.array(IgnoreDifference) }),
    }),
  }),
});
export type SyncStatus = z.infer<typeof SyncStatus>;

export const ResourceStatus = options({
  group: text,
  version: text,
  kind: text,
  namespace: text,
  name: text,
  status: text.describe('Synced, OutOfSync or Unknown.'),
  health: HealthRecord,
  hook: flag,
  syncWave: integer,
  requiresPruning: flag.describe('The object is live, but no longer in the source.'),
  requiresDeletionConfirmation: flag,
});
export type ResourceStatus = z.infer<typeof ResourceStatus>;

export const ApplicationCondition = z.object({
  type: text.describe('Such as ComparisonError, InvalidSpecError or SyncError.'),
  message: text,
  lastTransitionTime: timestamp.optional(),
});
export type ApplicationCondition = z.infer<typeof ApplicationCondition>;

export const ResourceResult = z.object({
  group: text,
  version: text,
  kind: text,
  namespace: text,
  name: text,
  ...optional({
    status: text.describe('Synced, SyncFailed, Pruned or PruneSkipped.'),
    message: text,
    hookType: text,
    hookPhase: text,
    syncPhase: text,
    images: texts,
  }),
});
export type ResourceResult = z.infer<typeof ResourceResult>;

export const SyncResult = z.object({
  revision: text,
  ...optional({
    revisions: texts,
    ...sourceFields,
    resources: z.array(ResourceResult),
    managedNamespaceMetadata: NamespaceMetadata,
  }),
});
export type SyncResult = z.infer<typeof SyncResult>;

export const OperationState = z.object({
  operation: Operation,
  phase: text.describe('Running, Terminating, Succeeded, Failed or Error.'),
  startedAt: timestamp,
  ...optional({ finishedAt: timestamp, message: text, retryCount: integer, syncResult: SyncResult }),
});
export type OperationState = z.infer<typeof OperationState>;

export const HistoryEntry = z.object({
  id: integer,
  deployedAt: timestamp,
  ...optional({ ...revisionFields, ...sourceFields, deployStartedAt: timestamp, initiatedBy: Initiator }),
});
export type HistoryEntry = z.infer<typeof HistoryEntry>;

const hydrationFields = { drySHA: text, hydratedSHA: text, sourceHydrator: SourceHydrator };

const HydratorStatus = options({
  currentOperation: z.object({
    phase: z.enum(['Hydrating', 'Failed', 'Hydrated']),
    message: text,
    ...optional({ ...hydrationFields, startedAt: timestamp, finishedAt: timestamp }),
  }),
  lastSuccessfulOperation: options(hydrationFields),
  lastComparedDryRevision: text,
});

export const ApplicationStatus = options({
  sync: SyncStatus.describe('Whether the cluster equals the source, and at which revision.'),
  health: HealthRecord.describe("The worst health among the app's objects."),
  conditions: z.array(ApplicationCondition).describe('Errors and warnings.'),
  resources: z.array(ResourceStatus).describe("The app's objects."),
  operationState: OperationState.describe('The sync that is running, or else the last one.'),
  history: z.array(HistoryEntry).describe('Past syncs, oldest first.'),
  reconciledAt: timestamp,
  observedAt: timestamp,
  sourceType: text.describe('Helm, Kustomize, Directory or Plugin.'),
  sourceTypes: texts,
  summary: options({ images: texts, externalURLs: texts, isAppOfApps: flag }),
  resourceHealthSource: text,
  controllerNamespace: text,
  sourceHydrator: HydratorStatus,
});
export type ApplicationStatus = z.infer<typeof ApplicationStatus>;
