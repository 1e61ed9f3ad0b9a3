import type { Failure } from '../script-workers.ts';

/** As long as Argo CD allows. */
export const TIME_LIMIT_MS = 1000;
export const MEMORY_LIMIT_MEBIBYTES = 64;

export interface LuaTask {
  source: string;
  /** Whether the script gets `string` and `math`. */
  openLibs: boolean;
  object: unknown;
}

export interface LuaResult {
  ended: 'returned';
  type: string;
  status: string;
  message: string;
  readClock: boolean;
}

export type LuaOutcome = LuaResult | Failure;
