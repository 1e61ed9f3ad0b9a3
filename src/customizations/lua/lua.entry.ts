import { parentPort } from 'node:worker_threads';
import { LuaFactory } from 'wasmoon';
import { MEBIBYTE } from '../../model/limits.ts';
import { inTime } from '../watchdog.ts';
import { fromLua51, luaLiteral } from './dialect.ts';
import { PRELUDE } from './prelude.ts';
import { type LuaOutcome, type LuaTask, MEMORY_LIMIT_MEBIBYTES, TIME_LIMIT_MS } from './task.ts';

const LONGEST_TEXT = 10_000;

const wasm = await new LuaFactory().getLuaModule();

let bytesInUse = 0;
let mostBytes = Infinity;

/** Lua's one function for allocating, resizing and freeing. To refuse is to raise "not enough memory" in the script. */
const allocator = wasm.module.addFunction((_: number, block: number, oldSize: number, size: number): number => {
  const growth = size - (block ? oldSize : 0);
  if (growth > 0 && bytesInUse + growth > mostBytes) return 0;
  bytesInUse += growth;
  if (size > 0) return wasm.module._realloc(block, size);
  wasm.module._free(block);
  return 0;
}, 'iiiii');

/** Each run has a Lua state of its own, so that nothing carries over from one object to the next. */
function run({ source, openLibs, object }: LuaTask): LuaOutcome {
  mostBytes = Infinity;
  const state = wasm.lua_newstate(allocator, null);
  wasm.luaL_openlibs(state);
  wasm.luaL_loadstring(state, PRELUDE);
  wasm.lua_pushstring(state, fromLua51(source));
  wasm.lua_pushstring(state, luaLiteral(object));
  wasm.lua_pushboolean(state, Number(openLibs));
  // Only inside the protected call can Lua recover from running out.
  mostBytes = MEMORY_LIMIT_MEBIBYTES * MEBIBYTE;
  const outcome = wasm.lua_pcallk(state, 3, 4, 0, 0, null) === 0 ? resultIn(state) : errorIn(state);
  wasm.lua_close(state);
  return outcome;
}

function resultIn(state: number): LuaOutcome {
  const [type = '', status = '', message = ''] = [1, 2, 3].map((index) => textAt(state, index));
  return { ended: 'returned', type, status, message, readClock: wasm.lua_toboolean(state, 4) !== 0 };
}

function errorIn(state: number): LuaOutcome {
  const message = textAt(state, -1) || 'it raised an error that is no text';
  return message.endsWith('not enough memory') ? { ended: 'out of memory' } : { ended: 'error', message };
}

function textAt(state: number, index: number): string {
  return wasm.lua_tolstring(state, index, null).slice(0, LONGEST_TEXT);
}

parentPort?.on('message', (task: LuaTask) => parentPort?.postMessage(inTime(TIME_LIMIT_MS, () => run(task))));
