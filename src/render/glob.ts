import { Problem } from '../model/problem.ts';

/** From the places in a path that a match has reached, the places that it reaches next. Both are in rising order. */
type Step = (path: string, places: number[]) => number[];

const MAX_LENGTH = 4096;
const TOKEN = /\\.|\*\*\/|\*+|\[[!^]?[^\]]+\]|./gs;

/**
 * Argo CD's globs: `*`, `**`, `?`, `[a-z]`, `[!a-z]`, `{a,b}` and `\`. Glob libraries compile to regular expressions,
 * which a tenant's pattern can make backtrack for ever. This takes the pattern's length times the path's, at most.
 */
export function compileGlob(
  pattern: string,
  { starMatchesSlash }: { starMatchesSlash: boolean },
): (path: string) => boolean {
  if (pattern.length > MAX_LENGTH)
    throw invalidGlob(`${pattern.slice(0, 40)}…`, `is over ${MAX_LENGTH} characters long`);
  const tokens = [...(pattern.match(TOKEN) ?? [])].reverse();
  const isWild = (character: string): boolean => starMatchesSlash || character !== '/';

  function sequence(inBraces: boolean): Step {
    const steps: Step[] = [];
    while (tokens.length > 0 && !(inBraces && /^[,}]$/.test(tokens.at(-1) ?? ''))) steps.push(step(tokens.pop() ?? ''));
    return (path, places) =>
      steps.reduce((reached, next) => (reached.length > 0 ? next(path, reached) : reached), places);
  }

  function choices(): Step {
    const steps = [sequence(true)];
    for (let token = tokens.pop(); token !== '}'; token = tokens.pop()) {
      if (token === undefined) throw invalidGlob(pattern, 'has a "{" that is not closed');
      steps.push(sequence(true));
    }
    return either(steps);
  }

  function step(token: string): Step {
    if (token === '{') return choices();
    if (token === '?') return one(isWild);
    if (token === '*') return many(isWild);
    if (token === '**/') return starMatchesSlash ? folders : either([(_, places) => places, folders]);
    if (token.startsWith('*')) return many(() => true);
    if (token === '[') throw invalidGlob(pattern, 'has a "[" that is not closed');
    return one(token.startsWith('[') ? inClass(token.slice(1, -1)) : (character) => character === token.at(-1));
  }

  const whole = sequence(false);
  return (path) => whole(path, [0]).includes(path.length);
}

function one(accepts: (character: string) => boolean): Step {
  return (path, places) => places.filter((at) => at < path.length && accepts(path.charAt(at))).map((at) => at + 1);
}

function many(accepts: (character: string) => boolean): Step {
  return (path, places) => {
    const reached: number[] = [];
    for (let at of places) {
      if (at <= (reached.at(-1) ?? -1)) continue;
      reached.push(at);
      while (at < path.length && accepts(path.charAt(at))) reached.push(++at);
    }
    return reached;
  };
}

const folders: Step = (path, places) => one((character) => character === '/')(path, many(() => true)(path, places));

function either(steps: Step[]): Step {
  return (path, places) => [...new Set(steps.flatMap((step) => step(path, places)))].sort((a, b) => a - b);
}

function inClass(body: string): (character: string) => boolean {
  const isNegated = /^[!^]./s.test(body);
  const ranges = [...body.slice(isNegated ? 1 : 0).matchAll(/(.)(?:-(.))?/gs)];
  return (character) => ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== isNegated;
}

function invalidGlob(pattern: string, fault: string): Problem {
  return new Problem({
    reason: 'InvalidOption',
    message: `The pattern ${JSON.stringify(pattern)} ${fault}.`,
    fix: 'Correct it. A backslash makes the next character literal.',
  });
}
