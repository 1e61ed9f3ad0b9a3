import { createRequire } from 'node:module';

/** The path of the bundle that `npm run build` makes from `<name>.entry.ts`, for a child process or a worker thread. */
export function builtEntry(name: string): string {
  return createRequire(import.meta.url).resolve(`#built/${name}`);
}
