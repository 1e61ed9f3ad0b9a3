export type Scalar = string | number | bigint | boolean | null;

const spellings = (value: Scalar, words: string): [string, Scalar][] => words.split(' ').map((word) => [word, value]);

const WORDS = new Map<string, Scalar>([
  ['', null],
  ...spellings(null, '~ null Null NULL'),
  ...spellings(true, 'y Y yes Yes YES on On ON true True TRUE'),
  ...spellings(false, 'n N no No NO off Off OFF false False FALSE'),
  ...spellings(NaN, '.nan .NaN .NAN'),
  ...spellings(Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'),
  ...spellings(-Infinity, '-.inf -.Inf -.INF'),
]);
const LONGEST_WORD = 5;

const SMALL_DECIMAL = /^[1-9]\d{0,14}$/;
const INTEGER = /^([-+]?)(?:0x0*([\da-f]{1,16})|0b0*([01]{1,64})|0o?0*([0-7]{1,22})|(0|[1-9]\d{0,19}))$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const FRACTION_WITH_STRAY_UNDERSCORE = /^\.(?:.*\D)?_|^\..*_(?!\d)/;
const INT64 = 2n ** 63n;

/**
 * What an unquoted scalar means to Kubernetes, whose parser follows neither YAML 1.1 nor 1.2:
 * `on` is true and `0644` is octal, yet `1:30` and dates are strings.
 */
export function readPlainScalar(text: string): Scalar {
  const word = text.length <= LONGEST_WORD ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!'0123456789+-.'.includes(text.charAt(0))) return text;
  if (SMALL_DECIMAL.test(text)) return Number(text);
  if (FRACTION_WITH_STRAY_UNDERSCORE.test(text)) return text;
  const digits = text.replaceAll('_', '');
  return readInteger(digits) ?? readFloat(digits) ?? text;
}

function readInteger(digits: string): number | bigint | undefined {
  // Kubernetes takes a sign after `0b` too.
  const [, sign, hex, binary, octal, decimal] = INTEGER.exec(digits.replace(/^0b([-+])/, '$10b')) ?? [];
  if (sign === undefined) return undefined;
  const size = BigInt(decimal ?? (hex ? `0x${hex}` : binary ? `0b${binary}` : `0o${octal}`));
  const value = sign === '-' ? -size : size;
  if (value >= -INT64 && value < INT64) return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  // Kubernetes reads an unsigned 64-bit integer too, but holds it as a double.
  return sign === '' && value < 2n * INT64 ? Number(value) : undefined;
}

function readFloat(digits: string): number | undefined {
  // Adding zero turns -0 into 0, as the trip through JSON does.
  const value = FLOAT.test(digits) ? Number(digits) + 0 : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** The JSON key that Kubernetes makes of a map key, which it first reads like any scalar: `on` becomes "true". */
export function keyOfScalar(key: NonNullable<Scalar>, text: string): string {
  const isFloat = typeof key === 'number' && readInteger(text.replaceAll('_', '')) === undefined;
  return isFloat ? formatFloat32(key) : String(key);
}

/** Go's shortest `%g` form of a 32-bit float. */
function formatFloat32(value: number): string {
  const single = Math.fround(value);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? '.nan' : single > 0 ? '.inf' : '-.inf';
  let precision = 0;
  while (Math.fround(Number(single.toExponential(precision))) !== single) precision++;
  const scientific = single.toExponential(precision);
  const exponent = Number(scientific.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? scientific.replace(/(?<=e[-+])\d$/, '0$&') : String(Number(scientific));
}
