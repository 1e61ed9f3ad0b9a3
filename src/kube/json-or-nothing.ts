import { parseJson } from '../model/json.ts';

/** For text from a server or a plugin. A parser's error would quote it, and it may hold a secret. */
export function jsonOrNothing(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}
