type Write = (fields: Record<string, unknown>, message: string) => void;

/** The part of pino that controllers use. Only redacted text may be passed to it. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}
