import { type AliasEvent, EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import type { Event, MappingEvent, SequenceEvent } from 'js-yaml';
import { isJsonObject, type JsonObject } from './json.ts';
import { MAX_ALIAS_BYTES, MAX_DEPTH, MEBIBYTE } from './limits.ts';
import { describeOrigin, type Origin } from './object.ts';
import { Problem } from './problem.ts';
import { keyOfScalar, readPlainScalar, type Scalar } from './yaml-scalars.ts';
import { invalidYaml, type Syntax, tooDeep } from './yaml-syntax.ts';

export interface YamlDocument {
  value: unknown;
  /** Where a map of this document starts. Anything else gets the document's own start. */
  originOf(value: unknown): Origin;
  /** Where a map has a key for the second time, if it does. Overriding a merge does not count. */
  repeatOf(map: JsonObject, key: string): Origin | undefined;
}

/** Shared by all the documents of a render, so that many small bombs fare no better than one. */
export interface AliasBudget {
  spentBytes: number;
}

/** An anchored value, with what each copy of it costs. */
interface Anchor {
  value: unknown;
  bytes: number;
  levels: number;
}

const ABSENT = -1;
/** What a value weighs beyond its text. */
const VALUE_BYTES = 16;
const TAGGED_AS: Record<string, (value: Scalar) => boolean> = {
  '!!null': (value) => value === null,
  '!!bool': (value) => typeof value === 'boolean',
  '!!int': (value) => typeof value === 'bigint' || Number.isInteger(value),
  '!!float': (value) => typeof value === 'bigint' || typeof value === 'number',
};

/**
 * Builds values from events as Kubernetes does. js-yaml's own constructor cannot: it merges keys in another order,
 * keeps no positions, and counts aliases where their expanded size is what matters.
 */
export class Composer {
  readonly #syntax: Syntax;
  readonly #budget: AliasBudget;
  readonly #anchors = new Map<string, Anchor>();
  readonly #starts = new Map<unknown, number>();
  readonly #repeats = new Map<JsonObject, Map<string, number>>();
  readonly #hasLineSeparators: boolean;
  #next = 0;
  #offset = 0;
  #bytes = 0;
  #deepest = 0;

  constructor(syntax: Syntax, budget: AliasBudget) {
    this.#syntax = syntax;
    this.#budget = budget;
    this.#hasLineSeparators = /[\u2028\u2029]/.test(syntax.source);
  }

  *documents(): Generator<YamlDocument> {
    const syntax = this.#syntax;
    while (syntax.events[this.#next++]?.type === EVENT_ID.DOCUMENT) {
      const start = offsetOf(syntax.events[this.#next]);
      const value = this.#value(0);
      this.#next++;
      yield {
        value,
        originOf: (node) => syntax.originAt(this.#starts.get(node) ?? start),
        repeatOf: (map, key) => {
          const offset = this.#repeats.get(map)?.get(key);
          return offset === undefined ? undefined : syntax.originAt(offset);
        },
      };
    }
  }

  #value(depth: number): unknown {
    const value = this.#node(depth);
    if (typeof value === 'number' && !Number.isFinite(value)) {
      throw this.#invalid('JSON has no infinity or NaN', 'Put the value in quotes.');
    }
    return value;
  }

  #node(depth: number): unknown {
    const event = this.#syntax.events[this.#next++];
    if (!event || !('anchorStart' in event)) throw new Error('A YAML node is missing from the events.');
    this.#offset = Math.max(this.#offset, offsetOf(event));
    if (event.type === EVENT_ID.ALIAS) return this.#alias(event, depth);
    if (event.anchorStart === ABSENT) return this.#content(event, depth);

    const [bytes, deepest] = [this.#bytes, this.#deepest];
    const name = this.#anchorName(event);
    this.#anchors.delete(name);
    this.#deepest = depth;
    const value = this.#content(event, depth);
    this.#anchors.set(name, { value, bytes: this.#bytes - bytes, levels: this.#deepest - depth });
    this.#reach(deepest);
    return value;
  }

  #content(event: ScalarEvent | SequenceEvent | MappingEvent, depth: number): unknown {
    this.#bytes += VALUE_BYTES;
    if (event.type === EVENT_ID.SCALAR) return this.#scalar(event);
    this.#reach(depth + 1);
    return event.type === EVENT_ID.MAPPING ? this.#map(depth + 1) : this.#list(depth + 1);
  }

  #alias(event: AliasEvent, depth: number): unknown {
    const anchor = this.#anchors.get(this.#anchorName(event));
    if (!anchor) {
      const fix = 'Define the anchor earlier in the same document, or quote a value that starts with "*".';
      throw this.#invalid('an alias has no anchor, or is inside its own', fix);
    }
    this.#reach(depth + anchor.levels);
    this.#bytes += anchor.bytes;
    this.#budget.spentBytes += anchor.bytes;
    if (this.#budget.spentBytes > MAX_ALIAS_BYTES) throw tooManyAliases(this.#syntax.originAt(this.#offset));
    // A copy, so that no later edit of one place shows up in another.
    return typeof anchor.value === 'object' ? structuredClone(anchor.value) : anchor.value;
  }

  #list(depth: number): unknown[] {
    const items: unknown[] = [];
    while (!this.#closes()) items.push(this.#value(depth));
    return items;
  }

  #map(depth: number): JsonObject {
    const map: JsonObject = {};
    this.#starts.set(map, this.#offset);
    let hasMerged = false;
    while (!this.#closes()) {
      const key = this.#key(depth);
      if (key === undefined) {
        this.#merge(map, this.#value(depth));
        hasMerged = true;
        continue;
      }
      if (!hasMerged && Object.hasOwn(map, key)) {
        this.#repeats.set(map, (this.#repeats.get(map) ?? new Map<string, number>()).set(key, this.#offset));
      }
      define(map, key, this.#value(depth));
    }
    return map;
  }

  /** Undefined for the merge key, `<<`. */
  #key(depth: number): string | undefined {
    const event = this.#syntax.events[this.#next];
    const key = this.#node(depth) as Scalar | object;
    if (typeof key === 'object') {
      throw this.#invalid('a key is null, a list or a map', 'Quote it. If it is a {{ template }}, render it first.');
    }
    if (event?.type !== EVENT_ID.SCALAR) return String(key);
    const isPlain = event.style === SCALAR_STYLE.PLAIN;
    if (isPlain && !event.fast && String(key).includes(' ')) {
      throw this.#invalid('a key runs over several lines', 'Look for a missing colon, or a // comment in JSON.');
    }
    if (typeof key === 'string') return key === '<<' && isPlain ? undefined : key;
    return keyOfScalar(key, getScalarValue(this.#syntax.source, event));
  }

  /** The first map of a list wins. Against the standard, Kubernetes lets a merge overwrite the keys above it. */
  #merge(map: JsonObject, merged: unknown): void {
    for (const source of Array.isArray(merged) ? merged.toReversed() : [merged]) {
      if (!isJsonObject(source)) throw this.#invalid('"<<" is given no map', 'Merge a map, or a list of maps.');
      for (const [key, value] of Object.entries(source)) define(map, key, value);
    }
  }

  #scalar(event: ScalarEvent): Scalar {
    const text = this.#text(event);
    this.#bytes += text.length;
    if (event.tagStart === ABSENT) return event.style === SCALAR_STYLE.PLAIN ? readPlainScalar(text) : text;

    const tag = this.#syntax.source.slice(event.tagStart, event.tagEnd).replace(/^!<tag:yaml.org,2002:(.*)>$/, '!!$1');
    if (tag === '!!binary') return Buffer.from(text, 'base64').toString();
    const fits = TAGGED_AS[tag];
    if (!fits) return text;
    const value = readPlainScalar(text);
    if (!fits(value)) throw this.#invalid(`a value does not fit its ${tag} tag`, 'Correct the value or drop the tag.');
    return value;
  }

  #text(event: ScalarEvent): string {
    const text = getScalarValue(this.#syntax.source, event);
    if (!this.#hasLineSeparators || event.style === SCALAR_STYLE.DOUBLE_QUOTED) return text;
    // These end a line for Kubernetes, so Kustomize indents what follows them.
    const indent = event.indent === ABSENT ? Infinity : event.indent;
    return text.replace(/(?<=[\u2028\u2029]) +/g, (spaces) => spaces.slice(indent));
  }

  #closes(): boolean {
    const closes = this.#syntax.events[this.#next]?.type === EVENT_ID.POP;
    if (closes) this.#next++;
    return closes;
  }

  #reach(depth: number): void {
    if (depth > MAX_DEPTH) throw tooDeep(this.#syntax.originAt(this.#offset));
    this.#deepest = Math.max(this.#deepest, depth);
  }

  #anchorName({ anchorStart, anchorEnd }: { anchorStart: number; anchorEnd: number }): string {
    return this.#syntax.source.slice(anchorStart, anchorEnd);
  }

  #invalid(cause: string, fix: string): Problem {
    return invalidYaml(this.#syntax.originAt(this.#offset), cause, fix);
  }
}

function offsetOf(event: Event | undefined): number {
  if (!event || !('anchorStart' in event)) return ABSENT;
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event.type === EVENT_ID.SCALAR ? event.valueStart : event.start;
}

function define(map: JsonObject, key: string, value: unknown): void {
  if (key !== '__proto__') map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

function tooManyAliases(origin: Origin): Problem {
  return new Problem({
    reason: 'TooLarge',
    message: `${describeOrigin(origin)}: Aliases expand to more than the limit of ${MAX_ALIAS_BYTES / MEBIBYTE} MiB.`,
    fix: 'Use fewer aliases, above all inside anchored values.',
  });
}
