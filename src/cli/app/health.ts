import { builtInJudge } from '../../customizations/judge.ts';
import type { HealthStatus } from '../../health/verdict.ts';
import { describeObject } from '../../model/identity.ts';
import { Redactor } from '../../model/redactor.ts';
import { type CustomizationsFlag, judgeFor } from '../customizations-flag.ts';
import type { OutputFlag } from '../output-flag.ts';
import { printDocument } from '../terminal/documents.ts';
import { hanging, type Tone } from '../terminal/line.ts';
import { stdout } from '../terminal/screen.ts';
import { readSavedObjects } from './saved-objects.ts';

export interface HealthFlags extends CustomizationsFlag, OutputFlag {}

/** None of Argo CD's statuses fits: Healthy would claim a check, and Unknown says that one failed. */
const UNCHECKED = { status: 'Unchecked', message: 'Nothing was checked, and no wave waits for it' } as const;

const TONES: Record<HealthStatus | 'Unchecked', Tone> = {
  Healthy: 'green',
  Suspended: 'cyan',
  Progressing: 'yellow',
  Missing: 'yellow',
  Degraded: 'red',
  Unknown: 'magenta',
  Unchecked: 'dim',
};
const STATUS_WIDTH = 13;

export async function printHealth(files: readonly string[], flags: HealthFlags): Promise<void> {
  const judge = (await judgeFor(flags)) ?? builtInJudge;
  const objects = await readSavedObjects(files);
  const redactor = new Redactor().learn(objects);
  const verdicts = await Promise.all(
    objects.map(async (object) => {
      const { status, message } = (await judge(object)) ?? UNCHECKED;
      return { object, status, message: redactor.text(message) };
    }),
  );
  if (flags.output) {
    const entries = verdicts.map(({ object, ...health }) => ({
      kind: object.kind,
      name: object.metadata.name,
      ...health,
    }));
    printDocument(entries, flags.output);
    return;
  }
  stdout.print(
    verdicts.flatMap(({ object, status, message }) =>
      hanging(status.padEnd(STATUS_WIDTH), TONES[status], `${describeObject(object)}  ${message}`.trimEnd()),
    ),
  );
}
