import { MAX_RENDER_BYTES } from './limits.ts';

/** A quote that is never closed takes all the rest. */
const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"|(?:'[^']*')+|["'][^]*`;
const PLAIN_IN_FLOW = String.raw`[^\s,:[\]{}"'#][^,:[\]{}#]*(?:(?::(?![\s,[\]{}])|(?<!\s)#)[^,:[\]{}#]*)*`;
const FLOW_TOKEN = new RegExp(String.raw`${QUOTED}|[[\]{}]|#[^\n]*|[&!*][^\s,[\]{}]*|${PLAIN_IN_FLOW}`, 'g');

const PROPERTIES = String.raw`(?:[&!]\S*(?:[ \t]+|(?=\n)))*`;
const KEY = String.raw`(?:"[^"\n]*"|'[^'\n]*') *:|[^\s"'[{#|>&!](?:[^\n#]|(?<! )#){0,1024}?:`;
/** All that comes before the value on a line: indentation, dashes, a key, anchors and tags. */
const LINE_HEAD = new RegExp(
  String.raw`( *)((?:[-?:](?: +|(?=\n)))*)(${PROPERTIES}(?:${KEY})(?=\s))?[ \t]*${PROPERTIES}`,
  'y',
);

/** Where the bracketed collection or the quoted string that opens at `start` ends. */
export function endOfFlowNode(source: string, start: number): number {
  let depth = 0;
  FLOW_TOKEN.lastIndex = start;
  for (let token = FLOW_TOKEN.exec(source); token; token = FLOW_TOKEN.exec(source)) {
    if (token[0] === '[' || token[0] === '{') depth++;
    if (token[0] === ']' || token[0] === '}') depth--;
    if (depth <= 0) return FLOW_TOKEN.lastIndex;
  }
  return source.length;
}

/**
 * Kubernetes' parser forgives three things in brackets and quotes that the YAML standard, and so js-yaml, does not:
 * lines indented no deeper than their key (a closing `]`, most often), `\'`, and a comment with no space before it.
 * This rewrites them to standard YAML with the same meaning and the same line numbers.
 */
export function standardizeFlowNodes(source: string): string {
  let result = '';
  let copied = 0;
  for (const { start, end, parentColumn } of flowNodes(source)) {
    if (end === source.length) break;
    const lines = source.slice(start, end).replace(FLOW_TOKEN, standardizeToken).split('\n');
    const indent = ' '.repeat(parentColumn + 1);
    if (result.length + lines.length * indent.length > MAX_RENDER_BYTES) break;
    result += source.slice(copied, start) + lines.join(`\n${indent}`) + (source[end] === '#' ? ' ' : '');
    copied = end;
  }
  return result + source.slice(copied);
}

/** Where a value opens a bracket or a quote that is never closed, if one does. A parser fails far from there. */
export function startOfUnclosedValue(source: string): number | undefined {
  for (const { start, end, parentColumn } of flowNodes(source)) {
    if (end === source.length && parentColumn >= 0) return start;
  }
  return undefined;
}

function standardizeToken(token: string): string {
  if (token.startsWith('#')) return ` ${token}`;
  return token.startsWith('"') ? token.replace(/\\[^]/g, (escape) => (escape === "\\'" ? "'" : escape)) : token;
}

function* flowNodes(source: string): Generator<{ start: number; end: number; parentColumn: number }> {
  let parentColumn = -1;
  /** Inside a block or plain scalar, where brackets and quotes are only text. */
  let inText = false;
  let position = 0;
  do {
    LINE_HEAD.lastIndex = position;
    const [head = '', indent = '', dashes = '', key] = LINE_HEAD.exec(source) ?? [];
    const isBlank = source[position + indent.length] === '\n';
    if (!isBlank && !(inText && indent.length > parentColumn)) {
      if (key) parentColumn = indent.length + dashes.length;
      else if (dashes) parentColumn = indent.length + dashes.trimEnd().length - 1;
      const start = position + head.length;
      const opensFlow = /["'[{]/.test(source.charAt(start));
      inText = !opensFlow && /[^\n#]/.test(source.charAt(start));
      if (opensFlow) {
        position = endOfFlowNode(source, start);
        yield { start, end: position, parentColumn };
      }
    }
    position = source.indexOf('\n', position) + 1;
  } while (position > 0);
}
