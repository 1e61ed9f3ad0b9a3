import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Problem } from '../../model/problem.ts';
import type { Job } from '../job.ts';
import { parameterFile } from './values.ts';

/** What `--set` turns into something other than a string. */
const TYPED = /^(?:true|false|null|0|[-+]\d{1,19}|[1-9]\d{0,18})$/i;
/** An unescaped "=" or "," would start a second assignment, which for `--set-file` could name any file. */
const ONE_NAME = /^(?:[^\\=,]|\\.)+$/s;
const LIST_ITEM = /(?<=[{,])(?:[^\\,]|\\.)*(?=,|\}$)/gs;

/**
 * Helm's arguments for the parameters. Anyone on a machine can read a command line, so strings go through private
 * files. Integers, booleans and null stay on it: `--set` alone gives them the types that a chart expects.
 */
export async function parameterArgs(job: Job): Promise<string[]> {
  const { parameters = [], fileParameters = [], set = [], setString = [] } = job.request.helm ?? {};
  const args = [...set.map((text) => `--set=${text}`), ...setString.map((text) => `--set-string=${text}`)];

  const setText = async (name: string, escaped: string): Promise<void> => {
    const file = join(await job.scratch(), `parameter-${args.length}`);
    await writeFile(file, escaped.replace(/\\(.?)/gs, '$1'));
    args.push(setFile(name, file));
  };

  // For one name, a forced string beats a plain value, and otherwise the last one wins.
  const byStrength = parameters.toSorted((a, b) => Number(a.forceString ?? false) - Number(b.forceString ?? false));
  for (const [name, { value = '', forceString }] of new Map(byStrength.map((each) => [nameOf(each), each]))) {
    const isTyped = (text: string): boolean => !forceString && TYPED.test(text);
    if (value.startsWith('{') && value.endsWith('}')) {
      const items = value.match(LIST_ITEM) ?? [];
      args.push(`--set=${name}={${items.map((item) => (isTyped(item) ? item : '')).join(',')}}`);
      for (const [index, item] of items.entries()) if (!isTyped(item)) await setText(`${name}[${index}]`, item);
    } else if (isTyped(value)) args.push(`--set=${name}=${value}`);
    else await setText(name, value);
  }

  for (const each of fileParameters) args.push(setFile(nameOf(each), await parameterFile(job, each.path ?? '')));
  return args;
}

function setFile(name: string, file: string): string {
  return `--set-file=${name}=${file.replace(/[\\,]/g, '\\$&')}`;
}

function nameOf({ name = '' }: { name?: string }): string {
  if (ONE_NAME.test(name)) return name;
  throw new Problem({
    reason: 'InvalidOption',
    message: name
      ? `The name of the Helm parameter "${name.split(/[=,]/)[0]}…" has a "=", "," or "\\" that is not escaped.`
      : 'A Helm parameter has no name.',
    fix: 'Give each parameter one name, such as image.tag, with a backslash before such a character.',
  });
}
