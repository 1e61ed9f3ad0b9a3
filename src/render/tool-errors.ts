/** The ways in which Helm and Kustomize quote their input, which may be a secret, and what to say instead. */
const QUOTATIONS: [RegExp, string][] = [
  [/ with config: `[^]*\n`/g, ''],
  [/\[patch: ".*"\]/g, '[patch: …]'],
  [/literal sources \[[^]*\]: [^]*/g, 'a literal is not of the form key=value'],
  [/line \[[\d ]*\] has invalid utf8 bytes[^]*/g, 'a line is not UTF-8 text'],
  [/(in object \{\{[^}]*\}) .*\}\}/g, '$1}'],
  [/:? (?:map\[[\w {}]*\]|\[\])interface \{\}\{.*/g, ''],
  [/(unsupported map key).*/g, '$1'],
  [/(unknown anchor) '.*'/g, '$1'],
  [/(!!\w+) `[^`]*`/g, '$1'],
  [/key(?: map)? ".*" has no value/g, 'a key has no value'],
  [/: ['"].*['"] (does not match pattern|is not valid)/g, ': the value $1'],
  [/(is not valid [\w-]+): .*/g, '$1'],
  [/(?<=:\/\/)[^\s/]*@/g, '***@'],
];

/** The error in what a tool wrote to stderr, less its warnings and its quotations. */
export function causeIn(stderr: string): string {
  const start = stderr.search(/^Error: /m);
  // Only the end of stderr is kept. With the start of the message gone, a quotation cannot be told from the rest.
  if (start === -1) return 'It gave no error message that can be shown.';
  return withoutQuotations(stderr.slice(start + 'Error: '.length).replace(/\s*Use --debug flag.*/, ''));
}

export function withoutQuotations(message: string): string {
  return QUOTATIONS.reduce((text, [quotation, instead]) => text.replace(quotation, instead), message).trim();
}

/** The fix that goes with the first pattern found in a cause. */
export function fixFor(cause: string, fixes: readonly (readonly [RegExp, string])[]): string | undefined {
  return fixes.find(([pattern]) => pattern.test(cause))?.[1];
}

/** A tool's words, closed so that a sentence can follow them. */
export function asSentence(cause: string): string {
  return /[.!?]$|\n/.test(cause) ? cause : `${cause}.`;
}
