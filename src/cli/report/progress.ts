import { groupBy } from '../../model/collections.ts';
import { describeRef } from '../../model/identity.ts';
import type { Outcome, Pending, Progress, Result } from '../../sync/execute/run.ts';
import { BLANK, counted, type Line, type Tone, toned } from '../terminal/line.ts';
import { type Frame, LiveArea } from '../terminal/live-area.ts';
import { stderr } from '../terminal/screen.ts';

/** In the order of a summary. */
const TONES: Record<Result, Tone> = {
  created: 'green',
  adopted: 'cyan',
  updated: 'yellow',
  recreated: 'magenta',
  deleted: 'red',
  kept: 'dim',
  held: 'yellow',
  paused: 'yellow',
  failed: 'red',
  unchanged: 'dim',
};
const LABEL_WIDTH = 11;
const MOST_AWAITED_SHOWN = 8;
/** On a terminal, more steps than this are counted and not listed. */
const MOST_STEPS_LISTED = 50;
const LONG_WAIT_EVERY_MS = 5000;

export interface ProgressView {
  show(progress: Progress): void;
  close(): void;
}

export async function openProgress(steps: number, verbose: boolean): Promise<ProgressView> {
  return (await liveProgress(steps, verbose || steps <= MOST_STEPS_LISTED)) ?? plainProgress();
}

async function liveProgress(steps: number, listsSteps: boolean): Promise<ProgressView | undefined> {
  let done = 0;
  let stage = '';
  let pending: readonly Pending[] = [];
  const frame = (): Frame => {
    if (pending.length > 0) {
      return { activity: `Waiting for ${counted(pending.length, 'object')}${stage}`, details: awaited(pending, '  ') };
    }
    const count = steps > 0 ? `: ${Math.min(done, steps).toLocaleString('en')} of ${steps.toLocaleString('en')}` : '';
    return { activity: `Working${stage}${count}` };
  };
  const area = await LiveArea.open(frame);
  if (!area) return undefined;
  if (steps > 0) area.print(BLANK);
  return {
    show(progress) {
      if (progress.type === 'wave') stage = stageOf(progress);
      else if (progress.type === 'waiting') pending = progress.pending;
      else if (isStep(progress.outcome)) {
        done++;
        if (listsSteps) area.print(outcomeLine(progress.outcome));
      }
    },
    close() {
      if (listsSteps && done > 0) area.print(BLANK);
      area.close();
    },
  };
}

/** For a log: every step, and each reason to wait once. */
function plainProgress(): ProgressView {
  let said = new Set<string>();
  let saidAt = -Infinity;
  const showWaiting = (pending: readonly Pending[]): void => {
    if (pending.length > MOST_AWAITED_SHOWN && performance.now() - saidAt < LONG_WAIT_EVERY_MS) return;
    const lines = awaited(pending, 'waiting'.padEnd(LABEL_WIDTH));
    stderr.print(lines.filter((line) => !said.has(stderr.format(line))));
    said = new Set(lines.map((line) => stderr.format(line)));
    saidAt = pending.length > 0 ? performance.now() : -Infinity;
  };
  return {
    show(progress) {
      if (progress.type === 'waiting') showWaiting(progress.pending);
      else if (progress.type === 'outcome' && isStep(progress.outcome)) stderr.print([outcomeLine(progress.outcome)]);
    },
    close: () => {},
  };
}

function stageOf({ phase, wave }: Extract<Progress, { type: 'wave' }>): string {
  const parts = [...(phase === 'Sync' ? [] : [phase]), ...(wave === 0 ? [] : [`wave ${wave}`])];
  return parts.length > 0 ? ` (${parts.join(', ')})` : '';
}

function isStep({ result }: Outcome): boolean {
  return result !== 'unchanged' && result !== 'held';
}

function outcomeLine(outcome: Outcome): Line {
  const { result, hook, why } = outcome;
  // Why one failed is the error that follows.
  const note = hook ? `${hook} hook` : (result === 'kept' || result === 'paused') && why?.message;
  const label = toned(TONES[result], result.padEnd(LABEL_WIDTH));
  return [label, describeRef(outcome), ...(note ? [toned('dim', `  ${note}`)] : [])];
}

function awaited(pending: readonly Pending[], label: string): Line[] {
  const lines = pending
    .slice(0, MOST_AWAITED_SHOWN)
    .map(({ ref, health }) => [label, describeRef(ref), toned('dim', `  ${health.message || health.status}`)]);
  const more = pending.length - lines.length;
  return more > 0 ? [...lines, [label, `and ${more.toLocaleString('en')} more`]] : lines;
}

/** Such as `2 created, 1 deleted, 7 unchanged`. */
export function tally(outcomes: readonly Outcome[]): string {
  const isHookRun = ({ hook, result }: Outcome): boolean =>
    hook !== undefined && result !== 'failed' && result !== 'paused';
  const groups = groupBy<Outcome, string>(outcomes, (outcome) => (isHookRun(outcome) ? 'hook' : outcome.result));
  const hooks = groups.get('hook')?.length;
  const results = Object.keys(TONES).flatMap((result) => {
    const count = groups.get(result)?.length;
    return count ? `${count.toLocaleString('en')} ${result}` : [];
  });
  return [...results, ...(hooks ? [`${counted(hooks, 'hook')} run`] : [])].join(', ') || 'no objects';
}
