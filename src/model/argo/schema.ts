import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { describeObject } from '../identity.ts';
import { isJsonObject } from '../json.ts';
import type { KubeObject, ObjectMeta } from '../object.ts';
import { type Explanation, throwIfAny } from '../problem.ts';

export const ARGO_GROUP = 'argoproj.io';
export const ARGO_VERSION = 'v1alpha1';

export const text = z.string();
export const texts = z.array(text);
export const textMap = z.record(text, text);
export const flag = z.boolean();
export const integer = z.int();
export const integerOrText = z.union([integer, text]);
export const timestamp = text.meta({ format: 'date-time' });
/** An object of any content, which the API server stores as it is. */
export const openObject = z.looseObject({});
export const namedValue = z.object({ name: text, value: text });

/** The fields that every resource has. The API server checks the metadata itself. */
export const resourceFields = {
  apiVersion: text,
  kind: text,
  metadata: z.custom<ObjectMeta>(isJsonObject).meta({ type: 'object' }),
};

/** To spread into an object's fields. */
export function optional<Shape extends z.ZodRawShape>(
  shape: Shape,
): { [Key in keyof Shape]: z.ZodOptional<Shape[Key]> } {
  return z.object(shape).partial().shape;
}

/** An object in which every field is optional. */
export function options<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<ReturnType<typeof optional<Shape>>> {
  return z.object(optional(shape));
}

/**
 * Checks an object in place. Zod's copy would lack the fields that a newer Argo CD's CRD has and these schemas don't,
 * and those must be seen to be reported, and must survive a write.
 */
export function assertMatches<Resource>(
  schema: z.ZodType<Resource>,
  object: KubeObject,
): asserts object is KubeObject & Resource {
  const issues = schema.safeParse(object, { reportInput: true }).error?.issues ?? [];
  throwIfAny(issues.map((issue) => explainIssue(object, issue)));
}

function explainIssue(object: KubeObject, issue: z.core.$ZodIssue): Explanation {
  const field = toDotPath(issue.path);
  const fault =
    issue.input === undefined ? 'is missing' : `is invalid (${issue.message.replace('Invalid input: ', '')})`;
  return {
    reason: 'InvalidSpec',
    message: `${describeObject(object)}: ${field} ${fault}.`,
    fix: `See: kubectl explain ${object.kind.toLowerCase()}.${field.replaceAll(/\[\d+\]/g, '')}`,
  };
}
