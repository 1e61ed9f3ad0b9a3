import picomatch from 'picomatch';

/** Argo CD's globs: `*` matches anything, or anything but the separator when one is given, and `**` crosses it. */
export function matchesGlob(pattern: string, value: string, separator?: '/'): boolean {
  if (pattern === value || (pattern === '*' && !separator)) return true;
  if (!/[*?[{]/.test(pattern) || value === '') return false;
  const flat = (text: string): string => (separator ? text : text.replaceAll('/', '\u0001'));
  return picomatch.isMatch(flat(value), flat(pattern), { dot: true, nonegate: true, noextglob: true });
}

/** A leading `!` denies. A denial that misses counts as a match, so `['!x']` admits all but x. */
export function isAdmitted(patterns: readonly string[], hits: (pattern: string) => boolean): boolean {
  if (patterns.some((pattern) => pattern.startsWith('!') && hits(pattern.slice(1)))) return false;
  return patterns.some((pattern) => pattern.startsWith('!') || hits(pattern));
}
