import { basename } from 'node:path';
import { isJsonObject } from '../../model/json.ts';
import { Problem } from '../../model/problem.ts';
import type { Job } from '../job.ts';
import type { Stage } from '../stage.ts';

const SCHEMA_FILE = 'values.schema.json';
/** The address that Helm gives a chart's schema. A relative reference thus names a file at the root of the machine. */
const SCHEMA_URL = `file:///${SCHEMA_FILE}`;
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef', '$schema'];

/** Helm reads any file on the machine that a schema refers to. */
export async function confineSchemas(job: Job, stage: Stage): Promise<void> {
  for (const path of stage.paths().filter((each) => basename(each) === SCHEMA_FILE)) {
    if (!refersToFile(await job.readYaml(path, stage.tree), SCHEMA_URL)) continue;
    throw new Problem({
      reason: 'OutsideRoot',
      message: `${stage.tree.describe(path)} refers to another file, which Helm would look for outside the repository.`,
      fix: 'Put the whole schema in that one file, or set skipSchemaValidation.',
    });
  }
}

function refersToFile(schema: unknown, outerBase: string): boolean {
  if (Array.isArray(schema)) return schema.some((item) => refersToFile(item, outerBase));
  if (!isJsonObject(schema)) return false;
  const base = typeof schema.$id === 'string' ? resolve(schema.$id, outerBase) : outerBase;
  const isFile = (reference: unknown): boolean =>
    typeof reference === 'string' && !reference.startsWith('#') && resolve(reference, base).startsWith('file:');
  return REFERENCES.some((key) => isFile(schema[key])) || refersToFile(Object.values(schema), base);
}

function resolve(reference: string, base: string): string {
  return URL.canParse(reference, base) ? new URL(reference, base).href : SCHEMA_URL;
}
