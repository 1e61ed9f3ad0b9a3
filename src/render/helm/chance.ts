import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { MAX_COPIED_BYTES } from '../../model/limits.ts';
import type { Chance } from '../samples.ts';

const RANDOM =
  /\b(?:rand(?:Alpha|AlphaNum|Ascii|Bytes|Int|Numeric)|uuidv4|shuffle|htpasswd|bcrypt|encryptAES|gen(?:PrivateKey|(?:CA|SelfSignedCert|SignedCert)(?:WithKey)?))\b/;
/** These are everyday words too, so they count only inside an action that is no comment. */
const CLOCK_OR_BRACES = /\{\{(?:-? *\/\*)?|\}\}|(?<![\w.$])(?:now|ago)\b/g;
/** The name of an archive inside an archive. */
const PACKED_AGAIN = '.tgz\0';

/** Whether a chart can call a function whose result varies. Any file or value counts, since `tpl` runs any text. */
export async function chanceIn(paths: readonly string[], texts: readonly string[]): Promise<Chance> {
  const found = new Set(texts.map(chanceInText));
  const seen = new Set<string>();
  const visit = async (given: string): Promise<void> => {
    const path = await realpath(given);
    if (seen.has(path) || basename(path) === '.git') return;
    seen.add(path);
    const stats = await stat(path);
    if (stats.isDirectory()) for (const name of await readdir(path)) await tryVisit(join(path, name));
    if (!stats.isFile()) return;
    const bytes = await readFile(path);
    const text = given.endsWith('.tgz') ? await promisify(gunzip)(bytes, { maxOutputLength: MAX_COPIED_BYTES }) : bytes;
    found.add(text.includes(PACKED_AGAIN) ? 'clock' : chanceInText(text.toString('latin1')));
  };
  // Helm reports a file that cannot be read, if it matters.
  const tryVisit = (path: string): Promise<unknown> => visit(path).catch(() => found.add('random'));
  for (const path of paths) await tryVisit(path);
  return (['clock', 'random'] as const).find((chance) => found.has(chance)) ?? 'none';
}

function chanceInText(text: string): Chance {
  let isInAction = false;
  for (const [mark] of text.matchAll(CLOCK_OR_BRACES)) {
    if (/^[{}]/.test(mark)) isInAction = mark === '{{';
    else if (isInAction) return 'clock';
  }
  return RANDOM.test(text) ? 'random' : 'none';
}
