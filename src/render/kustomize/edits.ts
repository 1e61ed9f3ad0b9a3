import { isJsonObject, type JsonObject } from '../../model/json.ts';
import { Problem } from '../../model/problem.ts';
import type { KustomizeOptions } from '../renderer.ts';

const IMAGE = /^(?:(?<name>[^=]+)=)?(?<newName>(?:[^/@=]*\/)?[^:@=]*)(?::(?<newTag>[^@]*))?(?:@(?<digest>.*))?$/;

/** The kustomization as the `kustomize edit` commands that Argo CD runs for these options would leave it. */
export function editKustomization(original: JsonObject, options: KustomizeOptions): JsonObject {
  const { namePrefix, nameSuffix, namespace, images = [], replicas = [], patches = [], components = [] } = options;
  const edited = { ...original, ...withLabels(original, options) };
  if (namePrefix) edited.namePrefix = namePrefix;
  if (nameSuffix) edited.nameSuffix = nameSuffix;
  if (namespace) edited.namespace = namespace;
  if (images.length > 0) {
    const present = [...listOf(original.images), ...listOf(original.imageTags)];
    const overrides = images.map((image) => imageEntry(image, present));
    edited.images = replacedByName(present, overrides);
    delete edited.imageTags;
  }
  if (replicas.length > 0) edited.replicas = replacedByName(listOf(original.replicas), replicas.map(replicaEntry));
  if (patches.length > 0) edited.patches = [...listOf(original.patches), ...patches];
  if (components.length > 0) edited.components = [...new Set([...listOf(original.components), ...components])];
  if (options.commonAnnotations) {
    const force = { option: 'forceCommonAnnotations', isSet: options.forceCommonAnnotations };
    edited.commonAnnotations = merged(original.commonAnnotations, options.commonAnnotations, force);
  }
  return edited;
}

function withLabels(original: JsonObject, options: KustomizeOptions): JsonObject {
  const { commonLabels = {}, labelWithoutSelector, labelIncludeTemplates: includeTemplates = false } = options;
  const force = { option: 'forceCommonLabels', isSet: options.forceCommonLabels };
  if (Object.keys(commonLabels).length === 0) return {};
  if (!labelWithoutSelector) {
    if (includeTemplates) throw invalid('labelIncludeTemplates needs labelWithoutSelector.', 'Set both, or neither.');
    return { commonLabels: merged(original.commonLabels, commonLabels, force) };
  }
  const labels = listOf(original.labels).filter(isJsonObject);
  const alike = labels.find((each) => !each.includeSelectors && Boolean(each.includeTemplates) === includeTemplates);
  const entry = { ...alike, pairs: merged(alike?.pairs, commonLabels, force), includeTemplates };
  return { labels: alike ? labels.map((each) => (each === alike ? entry : each)) : [...labels, entry] };
}

function merged(present: unknown, added: JsonObject, force: { option: string; isSet?: boolean }): JsonObject {
  const pairs = isJsonObject(present) ? present : {};
  const clash = Object.keys(added).find((key) => Object.hasOwn(pairs, key));
  if (clash !== undefined && !force.isSet) {
    throw invalid(`The kustomization already sets "${clash}".`, `Set ${force.option} to override it.`);
  }
  return { ...pairs, ...added };
}

/** `[name=]newName[:tag][@digest]`, where `*` keeps that part as the kustomization has it. */
function imageEntry(image: string, present: unknown[]): JsonObject {
  const { name, newName, newTag, digest } = IMAGE.exec(image)?.groups ?? {};
  if (name === undefined && !(newName && (newTag || digest))) {
    throw invalid(
      `The image override "${image}" changes nothing.`,
      'Write name:tag, name@digest or name=new-name:tag.',
    );
  }
  const entry: JsonObject = name ? { name, newName, newTag, digest } : { name: newName, newTag, digest };
  const old = present.filter(isJsonObject).find((each) => each.name === entry.name);
  for (const part of ['newName', 'newTag', 'digest']) if (entry[part] === '*') entry[part] = old?.[part];
  return entry;
}

function replicaEntry({ name, count }: { name: string; count: number | string }): JsonObject {
  if (/^\d+$/.test(String(count))) return { name, count: Number(count) };
  throw invalid(`The replica count of "${name}" is not a whole number.`, 'Give a count of 0 or more.');
}

/** Sorted by name, which matters: one image's new name can be the next one's old name. */
function replacedByName(present: unknown[], overrides: JsonObject[]): unknown[] {
  const nameOf = (entry: unknown): string => (isJsonObject(entry) && typeof entry.name === 'string' ? entry.name : '');
  const entries = new Map([...present, ...overrides].map((entry) => [nameOf(entry), entry]));
  return [...entries.keys()].sort().map((name) => entries.get(name));
}

function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}

function invalid(message: string, fix: string): Problem {
  return new Problem({ reason: 'InvalidOption', message, fix });
}
