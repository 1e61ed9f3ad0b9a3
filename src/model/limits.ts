import { Problem } from './problem.ts';

export const MEBIBYTE = 2 ** 20;

/** The text that one render may read or print: some ten times what 20,000 ordinary objects take. */
export const MAX_RENDER_BYTES = 64 * MEBIBYTE;
/** Lines and punctuation marks in one document. Each costs the parser far more memory than its one byte. */
export const MAX_DOCUMENT_MARKS = 5_000_000;
/** Maps and lists inside one another. Large CRDs reach about 50. */
export const MAX_DEPTH = 200;
/** What aliases may add to one render. */
export const MAX_ALIAS_BYTES = 16 * MEBIBYTE;

/** The files that one render may list or copy, and the size of the copies. */
export const MAX_FILES = 50_000;
export const MAX_COPIED_BYTES = 256 * MEBIBYTE;
/** One run of a tool, or the parsing of an untrusted render. */
export const MAX_STEP_MS = 90_000;

export function tooLarge(subject: string, limitBytes: number): Problem {
  return new Problem({
    reason: 'TooLarge',
    message: `${subject} is larger than the limit of ${limitBytes / MEBIBYTE} MiB.`,
    fix: 'Split the app, or leave out the files that it does not need.',
  });
}
