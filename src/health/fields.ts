import { dig, isJsonObject, type JsonObject } from '../model/json.ts';
import type { KubeObject } from '../model/object.ts';

// A status can be absent or malformed. These readers give an empty value then, so that no rule throws.

export function textAt(value: unknown, ...path: readonly string[]): string {
  const found = dig(value, ...path);
  return typeof found === 'string' ? found : '';
}

export function numberAt(value: unknown, ...path: readonly string[]): number {
  const found = dig(value, ...path);
  return typeof found === 'number' ? found : 0;
}

export function objectsAt(value: unknown, ...path: readonly string[]): JsonObject[] {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found.filter(isJsonObject) : [];
}

export interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
  lastTransitionTime: string;
  /** Cluster API and Knative grade a false condition as Error, Warning or Info. */
  severity: string;
  /** 0 if it is not given. */
  observedGeneration: number;
}

export function conditionsIn(list: unknown): Condition[] {
  return objectsAt(list).map((condition) => ({
    type: textAt(condition, 'type'),
    status: textAt(condition, 'status'),
    reason: textAt(condition, 'reason'),
    message: textAt(condition, 'message'),
    lastTransitionTime: textAt(condition, 'lastTransitionTime'),
    severity: textAt(condition, 'severity'),
    observedGeneration: numberAt(condition, 'observedGeneration'),
  }));
}

export function conditionsOf(object: KubeObject): Condition[] {
  return conditionsIn(dig(object, 'status', 'conditions'));
}

export function conditionOf(object: KubeObject, type: string): Condition | undefined {
  return conditionsOf(object).find((condition) => condition.type === type);
}

export function trueConditionOf(object: KubeObject, type: string): Condition | undefined {
  const condition = conditionOf(object, type);
  return condition?.status === 'True' ? condition : undefined;
}
