import * as z from 'zod';
import { flag, integerOrText, namedValue, openObject, optional, options, text, textMap, texts } from './schema.ts';

const clusterOverrides = {
  kubeVersion: text.describe("The Kubernetes version to render for, in place of the cluster's."),
  apiVersions: texts.describe("The APIs to render for, in place of the cluster's."),
};

export const HelmOptions = options({
  valueFiles: texts.describe('Values files, relative to the chart. Later ones win.'),
  ignoreMissingValueFiles: flag.describe('Skip values files that do not exist.'),
  values: text.describe('Values as YAML text. They win over valueFiles.'),
  valuesObject: openObject.describe('Values as an object. If this is set, values is not read.'),
  parameters: z
    .array(options({ name: text, value: text, forceString: flag }))
    .describe('As --set, or with forceString as --set-string. They win over all other values.'),
  fileParameters: z.array(options({ name: text, path: text })).describe('As --set-file.'),
  releaseName: text.describe("Defaults to the app's name."),
  namespace: text.describe("The release's namespace. Defaults to the destination's."),
  skipCrds: flag.describe("Leave out the chart's crds folder."),
  skipTests: flag.describe("Leave out the chart's tests."),
  skipSchemaValidation: flag.describe('Do not check the values against values.schema.json.'),
  passCredentials: flag,
  version: text,
  ...clusterOverrides,
});
export type HelmOptions = z.infer<typeof HelmOptions>;

const KustomizePatch = options({
  path: text,
  patch: text,
  target: options({
    group: text,
    version: text,
    kind: text,
    namespace: text,
    name: text,
    labelSelector: text,
    annotationSelector: text,
  }),
  options: z.record(text, flag),
});

export const KustomizeOptions = options({
  namePrefix: text,
  nameSuffix: text,
  namespace: text,
  images: texts.describe('Image overrides, as [old=]new[:tag].'),
  replicas: z.array(z.object({ name: text, count: integerOrText })),
  patches: z.array(KustomizePatch),
  components: texts,
  ignoreMissingComponents: flag,
  commonLabels: textMap,
  forceCommonLabels: flag,
  labelWithoutSelector: flag,
  labelIncludeTemplates: flag,
  commonAnnotations: textMap,
  forceCommonAnnotations: flag,
  commonAnnotationsEnvsubst: flag,
  version: text,
  ...clusterOverrides,
});
export type KustomizeOptions = z.infer<typeof KustomizeOptions>;

const jsonnetVariables = z.array(namedValue.extend(optional({ code: flag })));

export const DirectoryOptions = options({
  recurse: flag.describe('Read subfolders too.'),
  include: text.describe('A glob of the files to read.'),
  exclude: text.describe('A glob of the files to skip. It wins over include.'),
  disableExtensionFilter: flag,
  jsonnet: options({ extVars: jsonnetVariables, tlas: jsonnetVariables, libs: texts }),
});
export type DirectoryOptions = z.infer<typeof DirectoryOptions>;

const PluginOptions = options({
  name: text,
  env: z.array(namedValue),
  parameters: z.array(options({ name: text, string: text, array: texts, map: textMap })),
});

const toolFields = optional({
  helm: HelmOptions.describe('Render with Helm. With no tool named, the files decide.'),
  kustomize: KustomizeOptions.describe('Render with Kustomize, with these edits to the kustomization.'),
  directory: DirectoryOptions.describe('Read plain manifests.'),
  plugin: PluginOptions.describe('Render with a config management plugin.'),
});

export const ApplicationSource = z.object({
  repoURL: text.describe('The address of the repository.'),
  ...optional({
    targetRevision: text.describe("A branch, tag or commit, or a chart's version. Defaults to HEAD."),
    path: text.describe('The folder to render, from the root of a Git repository.'),
    chart: text.describe("The chart's name in a Helm repository."),
    ref: text.describe("Lets other sources read this one's files, as $ref/path."),
    name: text,
    tagPrefix: text,
  }),
  ...toolFields,
});
export type ApplicationSource = z.infer<typeof ApplicationSource>;

/** Argo CD records an app's one source and its list of sources side by side. */
export const sourceFields = { source: ApplicationSource, sources: z.array(ApplicationSource) };
export const revisionFields = { revision: text, revisions: texts };

export const SourceHydrator = z.object({
  drySource: z.object({ repoURL: text, targetRevision: text, path: text, ...toolFields }),
  syncSource: z.object({ targetBranch: text, path: text.min(1).regex(/^.{2,}|[^./]$/), repoURL: text.optional() }),
  hydrateTo: z.object({ targetBranch: text }).optional(),
});
