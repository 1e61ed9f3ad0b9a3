import type { createLogUpdate } from 'log-update';
import { formatDuration } from '../../model/time.ts';
import { type Line, toned } from './line.ts';
import { stderr } from './screen.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

export interface Frame {
  activity: string;
  details?: readonly Line[];
}

/** The last lines of a terminal, redrawn in place under what has been printed for good. */
export class LiveArea {
  readonly #draw: ReturnType<typeof createLogUpdate>;
  readonly #timer: NodeJS.Timeout;
  #finished: Line[] = [];

  private constructor(draw: ReturnType<typeof createLogUpdate>, frame: () => Frame) {
    this.#draw = draw;
    const started = performance.now();
    this.#timer = setInterval(() => this.#redraw(frame(), performance.now() - started), FRAME_MS).unref();
  }

  /** Undefined where stderr cannot be redrawn. */
  static async open(frame: () => Frame): Promise<LiveArea | undefined> {
    if (!process.stderr.isTTY || !process.stderr.columns || process.env.TERM === 'dumb') return undefined;
    const { createLogUpdate: create } = await import('log-update');
    // Hiding the cursor would install signal handlers, and a kill would leave it hidden.
    return new LiveArea(create(process.stderr, { showCursor: true }), frame);
  }

  /** Prints a line above the area, with the next frame. */
  print(line: Line): void {
    this.#finished.push(line);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#flush();
  }

  #redraw({ activity, details = [] }: Frame, elapsedMs: number): void {
    if (this.#finished.length > 0) this.#flush();
    const spinner = SPINNER.charAt(Math.floor(elapsedMs / FRAME_MS) % SPINNER.length);
    const elapsed = elapsedMs < 1000 ? '' : ` ${formatDuration(elapsedMs)}`;
    const lines = [[toned('cyan', spinner), ` ${activity}`, toned('dim', elapsed)], ...details];
    this.#draw(lines.map((line) => stderr.format(line)).join('\n'));
  }

  #flush(): void {
    this.#draw.clear();
    stderr.print(this.#finished);
    this.#finished = [];
  }
}

/** Shows a terminal that work is under way. */
export async function showing<Result>(activity: string, work: () => Promise<Result>): Promise<Result> {
  const area = await LiveArea.open(() => ({ activity }));
  try {
    return await work();
  } finally {
    area?.close();
  }
}
