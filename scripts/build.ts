import { readdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { noticesFor } from './notices.ts';

/** Every command loads these, so they are bundled. The other libraries load from node_modules when first needed. */
const ON_START_UP_PATH = new Set(['commander', 'js-yaml', 'lossless-json', 'p-limit', 'picocolors', 'zod']);

/** A `*.entry.ts` file starts a process or a worker thread of its own. Code finds it with `builtEntry`. */
const entries = (await readdir('src', { recursive: true })).filter((file) => file.endsWith('.entry.ts'));

await rm('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: entries.map((file) => ({ in: join('src', file), out: basename(file, '.entry.ts') })),
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // On Node 20, V8's own object spread makes js-yaml's parser about three times slower from its second call on.
  supported: { 'object-rest-spread': false },
  mainFields: ['module', 'main'],
  external: Object.keys(manifest.dependencies).filter((name) => !ON_START_UP_PATH.has(name)),
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});
await writeFile('dist/THIRD-PARTY-NOTICES.txt', await noticesFor(metafile));
