import * as z from 'zod';
import type { KubeObject } from '../object.ts';
import { ApplicationSpec, Operation } from './application-spec.ts';
import { ApplicationStatus } from './application-status.ts';
import { assertMatches, resourceFields } from './schema.ts';

export { ApplicationSource } from './application-source.ts';
export { ApplicationSpec, Operation };

export const Application = z
  .object({
    ...resourceFields,
    spec: ApplicationSpec.describe('What to deploy, and where.'),
    operation: Operation.describe('Write this to ask for a sync. The controller removes it.').optional(),
    status: ApplicationStatus.describe('What the controller last saw and did.').optional(),
  })
  .describe('A set of objects that is kept equal to its source.');
export type Application = KubeObject & z.infer<typeof Application>;

/** Returns the object itself, or throws a Problem that names each faulty field. */
export function parseApplication(object: KubeObject): Application {
  assertMatches(Application, object);
  return object;
}
