import { defineScalarTag, dump, DUMP_SCHEMA, intYaml11Tag, NOT_RESOLVED } from 'js-yaml';
import { stringifyJson } from './json.ts';
import { MAX_RENDER_BYTES, tooLarge } from './limits.ts';
import { Problem } from './problem.ts';
import { type AliasBudget, Composer, type YamlDocument } from './yaml-compose.ts';
import { readPlainScalar } from './yaml-scalars.ts';
import { invalidYaml, parseSyntax } from './yaml-syntax.ts';

export interface YamlText {
  text: string;
  file: string;
  /** A tool made this text from the file, so its line numbers are not the file's. */
  generated?: boolean;
}

/** The documents of a YAML or JSON stream as Kubernetes reads them, less the empty ones. */
export function* parseYamlDocuments(
  { text, file, generated }: YamlText,
  budget: AliasBudget = { spentBytes: 0 },
): Generator<YamlDocument> {
  if (text.length > MAX_RENDER_BYTES) throw tooLarge(file, MAX_RENDER_BYTES);
  try {
    for (const syntax of parseSyntax(text, (line) => (generated ? { file } : { file, line }))) {
      for (const document of new Composer(syntax, budget).documents()) {
        if (document.value !== null) yield document;
      }
    }
  } catch (error) {
    // A regular expression runs out of stack on a string with millions of escapes.
    if (!(error instanceof RangeError)) throw error;
    throw new Problem({ reason: 'TooLarge', message: `${file} has a value too long to read.`, fix: 'Shorten it.' });
  }
}

/** The value in a file of one document, or null if it has none. */
export function parseYaml(text: string, file: string): unknown {
  const [first, second] = parseYamlDocuments({ text, file });
  if (second) throw invalidYaml(second.originOf(second.value), 'a second document starts', 'Keep only one.');
  return first ? first.value : null;
}

/** js-yaml's cautious schema, which quotes what any version of YAML might misread, taught Kubernetes' integers. */
const WRITING_SCHEMA = DUMP_SCHEMA.withTags(
  defineScalarTag(intYaml11Tag.tagName, {
    implicit: true,
    implicitFirstChars: intYaml11Tag.implicitFirstChars,
    resolve: () => NOT_RESOLVED,
    checkPattern: (text) => intYaml11Tag.checkPattern(text) || isUnusualNumber(text),
    identify: (value) => typeof value === 'bigint' || intYaml11Tag.identify(value),
  }),
);

/** Such as `0X1F` or `1_0e3`. The usual floats are left to the float tag, which has to recognise its own. */
function isUnusualNumber(text: string): boolean {
  return /[_box]/i.test(text) && typeof readPlainScalar(text) !== 'string' && !text.endsWith('inf');
}

/** One document, which Kubernetes reads back as the same value. Undefined fields are left out, as in JSON. */
export function stringifyYaml(value: unknown): string {
  try {
    return dump(value, {
      schema: WRITING_SCHEMA,
      noRefs: true,
      skipInvalid: true,
      lineWidth: -1,
      quoteStyle: 'double',
    });
  } catch (error) {
    // js-yaml's regular expressions run out of stack on a string of several megabytes.
    if (error instanceof RangeError) return stringifyFlowYaml(value);
    throw error;
  }
}

/** JSON that is YAML too: far quicker to write, for readers that are programs. */
export function stringifyFlowYaml(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  // JSON allows these characters raw. YAML refuses them, or takes them for line breaks.
  return `${stringifyJson(value).replace(/[\x7F-\x9F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g, escape)}\n`;
}
