import { isJsonObject } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import type { SyncContext } from '../context.ts';
import type { Change } from './plan.ts';
import { isRefusal } from './rejections.ts';

/** An apply names one unknown field at a time. A create names them all, before it looks at anything else. */
export async function unknownFieldsOf({ target }: Change, { client, signal }: SyncContext): Promise<string[]> {
  const body = withoutFields(target.object, target.unknownFields);
  try {
    await client.create(target.resource, body, { dryRun: true, signal });
    return [];
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return [...error.serverMessage.matchAll(/unknown field "([^"]+)"/g)].flatMap(([, path]) => path ?? []);
  }
}

/** The paths are the server's, such as `spec.ports[0].nmae`. Keys may hold dots, so paths are built and not parsed. */
export function withoutFields(object: KubeObject, paths: readonly string[] = []): KubeObject {
  const strip = (value: unknown, place: string): unknown => {
    if (!paths.some((path) => `.${path}`.startsWith(place))) return value;
    if (Array.isArray(value)) return value.map((item, index) => strip(item, `${place}[${index}]`));
    if (!isJsonObject(value)) return value;
    const known = Object.entries(value).filter(([key]) => !paths.includes(`${place}.${key}`.slice(1)));
    return Object.fromEntries(known.map(([key, item]) => [key, strip(item, `${place}.${key}`)]));
  };
  return strip(object, '') as KubeObject;
}
