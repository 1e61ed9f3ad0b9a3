import { createContext, Script } from 'node:vm';
import { isJsonObject } from '../model/json.ts';

const watched = createContext();
const call = new Script('work()');

/** V8's own watchdog stops what an interpreter's hooks cannot, such as a pattern that backtracks, or a loop around Lua's `pcall`. */
export function inTime<Outcome>(timeout: number, work: () => Outcome): Outcome | { ended: 'out of time' } {
  watched.work = work;
  try {
    return call.runInContext(watched, { timeout }) as Outcome;
  } catch (error) {
    if (isJsonObject(error) && error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return { ended: 'out of time' };
    throw error;
  }
}
