import { dirname, resolve } from 'node:path';
import { readCredentialFile } from '../credentials/files.ts';
import { type Entry, invalidEntry } from './file.ts';

export function pathIn({ file }: Entry<unknown>, path: string): string {
  return resolve(dirname(file), path);
}

/** A certificate or a key, which is given either as a path in `field` or as base64 in `field-data`. */
export async function readPem<Field extends string>(
  entry: Entry<Record<NoInfer<Field | `${Field}-data`>, string | undefined>>,
  field: Field,
): Promise<string | undefined> {
  const path = entry.settings[field];
  const data = entry.settings[`${field}-data`];
  if (path && data) throw invalidEntry(entry, `has both ${field} and ${field}-data`, 'Remove one of them.');
  const pem = path ? await readCredentialFile(pathIn(entry, path)) : data && Buffer.from(data, 'base64').toString();
  if (pem === undefined || pem.includes('-----BEGIN ')) return pem;
  throw path
    ? invalidEntry(entry, `has a ${field} that is not a PEM file`, 'Name a file that has a -----BEGIN line.')
    : invalidEntry(entry, `has ${field}-data that is not PEM in base64`, 'Encode the whole PEM file as base64, once.');
}
