import { isJsonObject } from '../../model/json.ts';

/** A long string or long comment, a line comment, a quoted string, or a run of dots. */
const TOKEN = /(?:--)?\[(=*)\[.*?\]\1\]|--[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\.{2,}/gs;
const KNOWN_ESCAPE = /[abfnrtv\\"'\r\n\d]/;

/**
 * Argo CD's scripts are Lua 5.1, and the engine is 5.4. Two differences are beyond a library's reach: 5.4 refuses an
 * escape such as `\.`, and its `..` writes 4 / 2 as "2.0". So each `..` goes through the prelude's `__join`.
 */
export function fromLua51(source: string): string {
  return source.replace(TOKEN, (token) => {
    if (token === '..') return '..__join..';
    if (!/^["']/.test(token)) return token;
    return token.replace(/\\(.)/gs, (escape, character: string) => (KNOWN_ESCAPE.test(character) ? escape : character));
  });
}

/** A JSON value as a Lua expression. As in Argo CD, a null in a list leaves no gap. */
export function luaLiteral(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  if (Array.isArray(value)) return `{${value.flatMap((item) => (item === null ? [] : luaLiteral(item))).join()}}`;
  if (!isJsonObject(value)) return 'nil';
  const fields = Object.entries(value).map(([key, item]) => `[${quoted(key)}]=${luaLiteral(item)}`);
  return `{${fields.join()}}`;
}

function quoted(text: string): string {
  return `"${text.replace(/["\\\p{Cc}]/gu, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`)}"`;
}
