import * as z from 'zod';
import { JqExpression } from '../customizations/jq/expression.ts';
import type { ApplicationSpec } from '../model/argo/application.ts';
import type { ObjectRef } from '../model/identity.ts';
import { dig, stringifyJson } from '../model/json.ts';
import { type Explanation, Problem, throwIfAny } from '../model/problem.ts';
import type { IgnoredFields } from '../sync/ignore/selection.ts';
import { type Entries, oncePerVersion, readSetting } from './argocd-cm.ts';
import { matchesGlob } from '../model/globs.ts';

const SINGLE_KEY = 'resource.customizations';
const SPLIT_KEY = 'resource.customizations.ignoreDifferences.';
const texts = z.array(z.string()).nullish();
const Fields = z.object({ jsonPointers: texts, jqPathExpressions: texts, managedFieldsManagers: texts });

interface Rule extends Partial<ObjectRef>, z.infer<typeof Fields> {
  origin: string;
  /** It stops the apps that have such objects: a sync might overwrite what the rule was meant to protect. */
  fault?: Explanation;
}

/** The fields that one app ignores, by its own rules and by those of argocd-cm. */
export class IgnoreRules {
  /** They remember how they fared, so they are kept from one comparison to the next. */
  #expressions = new Map<string, JqExpression>();

  lookupFor(
    { ignoreDifferences = [] }: ApplicationSpec,
    configMap: Entries,
  ): (ref: ObjectRef) => IgnoredFields | undefined {
    const own = ignoreDifferences.map((rule, index): Rule => ({ ...rule, origin: `spec.ignoreDifferences[${index}]` }));
    const earlier = this.#expressions;
    this.#expressions = new Map();
    const rules = [...own, ...rulesInConfigMap(configMap)].map((rule) => ({
      ...rule,
      expressions: (rule.jqPathExpressions ?? []).map((source) => this.#expressionFor(source, rule.origin, earlier)),
    }));
    return (ref) => {
      const matching = rules.filter((rule) => matches(rule, ref));
      throwIfAny(matching.flatMap(faultsOf));
      if (matching.length === 0) return undefined;
      return {
        jsonPointers: matching.flatMap(({ jsonPointers }) => jsonPointers ?? []),
        jqPathExpressions: matching.flatMap(({ expressions }) => expressions),
        managedFieldsManagers: matching.flatMap(({ managedFieldsManagers }) => managedFieldsManagers ?? []),
      };
    };
  }

  #expressionFor(source: string, origin: string, earlier: ReadonlyMap<string, JqExpression>): JqExpression {
    const key = `${origin}/${source}`;
    const expression = earlier.get(key) ?? new JqExpression(source, origin);
    this.#expressions.set(key, expression);
    return expression;
  }
}

/** With no group, a rule is for the core group. With no name or namespace, it is for all. */
function matches({ group = '', kind = '', namespace, name }: Rule, ref: ObjectRef): boolean {
  const isNamed = (!name || name === ref.name) && (!namespace || namespace === ref.namespace);
  return isNamed && matchesGlob(group, ref.group) && matchesGlob(kind, ref.kind);
}

function faultsOf({ fault, jsonPointers, origin }: Rule): Explanation[] {
  const malformed = (jsonPointers ?? []).filter((pointer) => !pointer.startsWith('/'));
  return fault
    ? [fault]
    : malformed.map((pointer) => ({
        reason: 'InvalidExpression',
        message: `"${pointer}" in ${origin} is not a JSON pointer.`,
        fix: 'Start it with a slash, as in /spec/replicas.',
      }));
}

/** A key for one kind overrides what the single key says of it. */
const rulesInConfigMap = oncePerVersion((configMap): Rule[] => {
  const single = readSetting(configMap[SINGLE_KEY], SINGLE_KEY, z.record(z.string(), z.unknown())) ?? {};
  const byPattern = new Map<string, Rule>();
  for (const [pattern, entry] of Object.entries(single)) {
    const text = dig(entry, 'ignoreDifferences');
    if (text)
      byPattern.set(
        pattern,
        ruleFor(pattern, typeof text === 'string' ? text : stringifyJson(text), `${pattern} in ${SINGLE_KEY}`),
      );
  }
  for (const [key, text] of Object.entries(configMap)) {
    if (!key.startsWith(SPLIT_KEY)) continue;
    const name = key.slice(SPLIT_KEY.length);
    const pattern = name === 'all' ? '*/*' : name.replaceAll('_', '/');
    byPattern.set(pattern, ruleFor(pattern, text, key));
  }
  return [...byPattern.values()];
});

function ruleFor(pattern: string, text: string, key: string): Rule {
  const origin = `${key} in argocd-cm`;
  const [, group, kind] = /^(?:([^/]*)\/)?([^/]+)$/.exec(pattern) ?? [];
  if (kind === undefined)
    throw new Problem({
      reason: 'InvalidSetting',
      message: `${origin} names no kind.`,
      fix: 'Name one group and one kind.',
    });
  try {
    return { ...readSetting(text, key, Fields), group, kind, origin };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { group, kind, origin, fault: error };
  }
}
