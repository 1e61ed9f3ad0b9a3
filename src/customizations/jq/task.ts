export const TIME_LIMIT_MS = 2000;
/** Built into jq-wasm. */
export const MEMORY_LIMIT_MEBIBYTES = 256;

/** Keys and indexes. A negative index counts from the end, and a slice's missing bound is null. */
export type JqPath = (string | number | { start: number | null; end: number | null })[];

export interface JqTask {
  expression: string;
  /** As JSON. */
  documents: string[];
}

export interface JqResult {
  ended: 'returned';
  /** For each document. */
  paths: JqPath[][];
}
