import { readFile } from 'node:fs/promises';
import { codeOf, explain } from '../../model/problem.ts';
import { type Credential, credentialsFailed } from './credentials.ts';

/** The kubelet replaces a pod's token at least two minutes before it expires. */
const REREAD_MS = 60_000;

/** Reads credentials from files again each minute. While they cannot be read, as in mid-rotation, the last ones serve. */
export function rotating(read: () => Promise<Credential>): () => Promise<Credential> {
  let last: Credential | undefined;
  return async () => {
    try {
      last = await read();
    } catch (error) {
      if (!last) throw error;
    }
    return { ...last, expiresAt: Date.now() + REREAD_MS };
  };
}

/** Reads a token, a key or a certificate. */
export async function readCredentialFile(path: string): Promise<string> {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
  } catch (error) {
    const why = codeOf(error) === 'ENOENT' ? 'there is no such file' : explain(error).message;
    throw credentialsFailed(`Cannot read ${path}: ${why}.`, 'Restore the file, or correct the path that names it.');
  }
  if (!text.trim()) throw credentialsFailed(`${path} is empty.`, 'Restore the file.');
  return text;
}
