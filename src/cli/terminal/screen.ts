import picocolors from 'picocolors';
import { escapeForTerminal } from './escape.ts';
import type { Line, Span } from './line.ts';

/** The one way in which text for people leaves the CLI. */
export class Screen {
  readonly #stream: NodeJS.WriteStream;
  readonly #colors: ReturnType<typeof picocolors.createColors>;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.#colors = picocolors.createColors(wantsColor(stream));
  }

  format(line: Line): string {
    return line.map((span) => this.#paint(span)).join('');
  }

  print(lines: Iterable<Line>): void {
    let text = '';
    for (const line of lines) text += `${this.format(line)}\n`;
    if (text) this.#stream.write(text);
  }

  #paint(span: Span): string {
    return typeof span === 'string' ? escapeForTerminal(span) : this.#colors[span.tone](escapeForTerminal(span.text));
  }
}

function wantsColor({ isTTY }: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : Boolean(isTTY) && TERM !== 'dumb';
}

export const stdout = new Screen(process.stdout);
export const stderr = new Screen(process.stderr);
