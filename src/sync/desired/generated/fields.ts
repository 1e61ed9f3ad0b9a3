import { isDeepStrictEqual } from 'node:util';
import { dig, isJsonObject, parseJson, stringifyJson } from '../../../model/json.ts';
import type { KubeObject } from '../../../model/object.ts';
import { Problem } from '../../../model/problem.ts';
import { formatKey } from '../../fields/field-set.ts';
import { type Line, partsOf, splitParts } from './parts.ts';

/** A map's key, or a list's item. One with a name is known by it, since Git may add items before it. */
type Step = string | { index: number; name: unknown };

/** How a kind of value reads as text. */
interface Codec {
  read(value: unknown): string | undefined;
  write(text: string): unknown;
}

/** A field that differs from render to render. */
export interface Field {
  path: readonly Step[];
  codec: Codec;
  /** Its text in this render. */
  fresh: string;
  lines: Line[];
}

const MAX_PARTS = 1000;

const isText = (value: unknown): value is string => typeof value === 'string';
const isTexts = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);

const TEXT: Codec = { read: (value) => (isText(value) ? value : undefined), write: (text) => text };
/** Latin-1 carries any bytes there and back. */
const BASE64: Codec = {
  read: (value) => (isText(value) ? Buffer.from(value, 'base64').toString('latin1') : undefined),
  write: (text) => Buffer.from(text, 'latin1').toString('base64'),
};
/** As lines, so that an argument keeps its value when Git adds another before it. */
const TEXTS: Codec = {
  read: (value) => (isTexts(value) ? value.join('\0') : undefined),
  write: (text) => text.split('\0'),
};
export const NUMBER: Codec = {
  read: (value) => (typeof value === 'number' ? stringifyJson(value) : undefined),
  write: parseJson,
};

/** Compares several renders of one object. */
export function generatedFields(samples: readonly KubeObject[]): Field[] {
  const encoded = samples[0]?.kind === 'Secret' ? 'data' : 'binaryData';
  const fields = fieldsAt([], samples, encoded);
  if (fields.flatMap(({ lines }) => partsOf(lines)).length <= MAX_PARTS) return fields;
  throw new Problem({
    reason: 'TooLarge',
    message: `It has more than the limit of ${MAX_PARTS} generated values.`,
    fix: 'Spread them over several objects.',
  });
}

function fieldsAt(path: readonly Step[], values: readonly unknown[], encoded: string): Field[] {
  const [first] = values;
  if (values.every((value) => isDeepStrictEqual(value, first))) return [];
  const codecs = path[0] === encoded || path.at(-1) === 'caBundle' ? [BASE64] : [TEXT, TEXTS, NUMBER];
  for (const codec of codecs) {
    const texts = values.map((value) => codec.read(value));
    if (isTexts(texts)) return [{ path, codec, fresh: texts[0] ?? '', lines: splitParts(texts) }];
  }
  const steps = stepsInto(values);
  if (steps.length === 0 || values.some((value) => !isDeepStrictEqual(keysOf(value), keysOf(first)))) {
    throw new Problem({
      reason: 'RandomShape',
      message: `${describePath(path) || 'It'} has other keys, items or types in each render, so it could never be in sync.`,
      fix: 'Keep what the chart generates to values, and put those in quotes.',
    });
  }
  return steps.flatMap((step) =>
    fieldsAt(
      [...path, step],
      values.map((value) => child(value, step)),
      encoded,
    ),
  );
}

function keysOf(value: unknown): string[] {
  return typeof value === 'object' && value !== null ? Object.keys(value) : [];
}

function stepsInto(values: readonly unknown[]): Step[] {
  if (!values.every((value) => Array.isArray(value))) return keysOf(values[0]);
  const [names = [], ...others] = values.map((list) => list.map((item) => dig(item, 'name')));
  const areNamed = new Set(names).size === names.length && others.every((each) => isDeepStrictEqual(each, names));
  return names.map((name, index) => ({ index, name: areNamed ? name : undefined }));
}

function child(value: unknown, step: Step): unknown {
  if (typeof step === 'string') return dig(value, step);
  if (!Array.isArray(value)) return undefined;
  if (step.name === undefined) return value[step.index];
  return value.find((item) => dig(item, 'name') === step.name);
}

export function textIn(object: KubeObject | undefined, { path, codec }: Field): string | undefined {
  return codec.read(path.reduce<unknown>(child, object));
}

/** A copy that shares all else. */
export function withText(object: KubeObject, { path, codec }: Field, text: string): KubeObject {
  const replace = (value: unknown, [step, ...rest]: readonly Step[]): unknown => {
    if (step === undefined) return codec.write(text);
    const current = child(value, step);
    const next = replace(current, rest);
    if (Array.isArray(value)) return value.with(value.indexOf(current), next);
    return isJsonObject(value) && typeof step === 'string' ? { ...value, [step]: next } : value;
  };
  return replace(object, path) as KubeObject;
}

export function describePath(path: readonly Step[]): string {
  const steps = path.map((step) => (typeof step === 'string' ? formatKey(step) : `[${step.index}]`));
  return steps.join('').replace(/^\./, '');
}
