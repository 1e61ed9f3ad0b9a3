import * as z from 'zod';
import { ApplicationSource, revisionFields, sourceFields, SourceHydrator } from './application-source.ts';
import { flag, integer, namedValue, optional, options, text, textMap, texts } from './schema.ts';

export const Destination = options({
  server: text.describe("The cluster's address. https://kubernetes.default.svc is the one that Davit runs in."),
  name: text.describe("The cluster's name, in place of server."),
  namespace: text.describe('The namespace of objects that name none.'),
});
export type Destination = z.infer<typeof Destination>;

export const IgnoreDifference = z.object({
  kind: text,
  ...optional({
    group: text,
    namespace: text,
    name: text,
    jsonPointers: texts,
    jqPathExpressions: texts,
    managedFieldsManagers: texts,
  }),
});

export const NamespaceMetadata = options({ labels: textMap, annotations: textMap });

const Retry = options({
  limit: integer.describe('How many times to retry. A negative number means no limit.'),
  refresh: flag.describe('Retry with the newest revision.'),
  backoff: options({ duration: text, factor: integer, maxDuration: text }),
});

export const SyncPolicy = options({
  automated: options({
    enabled: flag.describe('Set to false to stop automated syncs and keep these settings.'),
    prune: flag.describe('Delete objects that are no longer in the source.'),
    selfHeal: flag.describe('Undo changes made in the cluster.'),
    allowEmpty: flag.describe('Accept a source that renders no objects.'),
  }).describe('Sync without being asked. An empty object turns this on.'),
  syncOptions: texts.describe('Options such as CreateNamespace=true.'),
  retry: Retry.describe('How a failed sync is tried again.'),
  managedNamespaceMetadata: NamespaceMetadata.describe('For the namespace that CreateNamespace=true makes.'),
});
export type SyncPolicy = z.infer<typeof SyncPolicy>;

export const ApplicationSpec = z.object({
  project: text.describe('The AppProject whose rules bind this app.'),
  destination: Destination.describe('Where the objects go.'),
  ...optional({
    source: ApplicationSource.describe('Where the objects come from.'),
    sources: z.array(ApplicationSource).describe('Several sources. If there are any, source is not read.'),
    sourceHydrator: SourceHydrator.describe('Renders one branch into another, and syncs from that.'),
    syncPolicy: SyncPolicy.describe('When and how to sync.'),
    ignoreDifferences: z.array(IgnoreDifference).describe('Fields that never count as drift.'),
    revisionHistoryLimit: integer.describe('How many syncs status.history keeps. Defaults to 10.'),
    info: z.array(namedValue).describe('Notes and links for people.'),
  }),
});
export type ApplicationSpec = z.infer<typeof ApplicationSpec>;

export const Initiator = options({ username: text, automated: flag });

export const Operation = options({
  sync: options({
    ...revisionFields,
    ...sourceFields,
    prune: flag.describe('Delete objects that are no longer in the source.'),
    dryRun: flag.describe('Check the sync, and write nothing.'),
    resources: z
      .array(z.object({ kind: text, name: text, ...optional({ group: text, namespace: text }) }))
      .describe('Sync only these objects.'),
    syncOptions: texts,
    syncStrategy: options({ apply: options({ force: flag }), hook: options({ force: flag }) }),
    manifests: texts,
    autoHealAttemptsCount: integer,
  }),
  initiatedBy: Initiator,
  retry: Retry,
  info: z.array(namedValue),
});
export type Operation = z.infer<typeof Operation>;
