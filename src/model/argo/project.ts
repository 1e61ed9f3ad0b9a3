import * as z from 'zod';
import type { KubeObject } from '../object.ts';
import { Destination } from './application-spec.ts';
import { assertMatches, flag, integer, optional, options, resourceFields, text, texts } from './schema.ts';

const kindPattern = z.object({ group: text, kind: text });
const namespacedKinds = z.array(kindPattern);
const clusterKinds = z.array(kindPattern.extend(optional({ name: text })));
const tokens = z.array(z.object({ iat: integer, ...optional({ exp: integer, id: text }) }));

const Role = z.object({
  name: text,
  ...optional({ description: text, policies: texts, groups: texts, jwtTokens: tokens }),
});

const SyncWindow = options({
  kind: text.describe('allow or deny.'),
  schedule: text.describe('When the window opens, in cron form.'),
  duration: text,
  timeZone: text,
  applications: texts,
  namespaces: texts,
  clusters: texts,
  andOperator: flag.describe('An app must match all the lists, not just one.'),
  manualSync: flag.describe('Let people sync while automated syncs are blocked.'),
  syncOverrun: flag,
  description: text,
});
export type SyncWindow = z.infer<typeof SyncWindow>;

const SignaturePolicy = z.object({
  repos: z.array(z.object({ url: text })),
  gpg: z.object({ mode: text, keys: texts }),
});

export const AppProjectSpec = options({
  // Only the API server checks the length, because it counts characters and zod does not.
  description: text.meta({ maxLength: 255 }),
  sourceRepos: texts.describe('Globs of the repositories that apps may read. A leading ! denies.'),
  destinations: z.array(Destination).describe('Globs of the clusters and namespaces that apps may deploy to.'),
  sourceNamespaces: texts.describe(
    "Namespaces, besides the controller's own, whose Applications may use this project.",
  ),
  clusterResourceWhitelist: clusterKinds.describe('Cluster-scoped kinds that apps may deploy. None, if absent.'),
  clusterResourceBlacklist: clusterKinds.describe('Cluster-scoped kinds that apps may not deploy.'),
  namespaceResourceWhitelist: namespacedKinds.describe('Namespaced kinds that apps may deploy. All, if absent.'),
  namespaceResourceBlacklist: namespacedKinds.describe('Namespaced kinds that apps may not deploy.'),
  permitOnlyProjectScopedClusters: flag,
  destinationServiceAccounts: z
    .array(z.object({ server: text, namespace: text.optional(), defaultServiceAccount: text }))
    .describe('The ServiceAccount to sync as, for each destination.'),
  syncWindows: z.array(SyncWindow).describe('Times when syncs are allowed or denied.'),
  roles: z.array(Role).describe("Who may do what to the project's apps."),
  orphanedResources: options({ warn: flag, ignore: z.array(options({ group: text, kind: text, name: text })) }),
  signatureKeys: z.array(z.object({ keyID: text })),
  sourceIntegrity: z.object({ git: z.object({ policies: z.array(SignaturePolicy) }) }),
});
export type AppProjectSpec = z.infer<typeof AppProjectSpec>;

export const AppProject = z
  .object({
    ...resourceFields,
    spec: AppProjectSpec,
    status: options({ jwtTokensByRole: z.record(text, options({ items: tokens })) }).optional(),
  })
  .describe('The limits on a group of Applications: what they may deploy, from where and to where.');
export type AppProject = KubeObject & z.infer<typeof AppProject>;

/** Returns the object itself, or throws a Problem that names each faulty field. */
export function parseProject(object: KubeObject): AppProject {
  assertMatches(AppProject, object);
  return object;
}
