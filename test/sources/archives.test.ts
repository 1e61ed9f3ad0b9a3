import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { Unpacking } from '../../src/sources/archives/unpack.ts';
import { LIMITS } from '../../src/sources/limits.ts';
import { type Entries, tarOf, tgzOf } from '../support/helm-server.ts';
import { emptyCache, problemFrom } from './fixture.ts';

const limits = { ...LIMITS, checkoutBytes: 2 ** 20, checkoutEntries: 10 };
const symlinkTo = (linkname: string) => ({ type: 'symlink', linkname }) as const;

/** Unpacks into `root`, which stands beside the file `archive`. */
async function unpack(archive: Buffer) {
  const { cacheDir } = await emptyCache();
  const [file, root] = [join(cacheDir, 'archive'), join(cacheDir, 'root')];
  await Promise.all([writeFile(file, archive), mkdir(root)]);
  const done = new Unpacking({ name: 'The artifact', format: 'tar+gzip' }, root, limits).from(
    file,
    new AbortController().signal,
  );
  return { root, done, beside: () => readdir(cacheDir) };
}

it('unpacks files, folders, long names and links that stay inside', async () => {
  const long = `base/${'é'.repeat(100)}`;
  const { root, done } = await unpack(
    await tgzOf({
      './': { type: 'directory' },
      'web/soft': symlinkTo('../base/a'),
      './base/': { type: 'directory', mode: 0 },
      './base/a': 'one',
      [long]: 'long',
      hard: { type: 'link', linkname: './base/a' },
    }),
  );
  await done;
  const texts = await Promise.all(['web/soft', 'hard', long].map((path) => readFile(join(root, path), 'utf8')));
  expect(texts).toEqual(['one', 'one', 'long']);
});

it.each<[string, Entries]>([
  ['a path that climbs', { 'a/../../beside': 'x' }],
  ['a symlink that climbs', { link: symlinkTo('../archive') }],
  ['symlinks that climb together', { 'a/up': symlinkTo('..'), link: symlinkTo('a/up/../archive') }],
  ['a symlink to nothing', { link: symlinkTo('../beside') }],
  ['a file behind a symlink', { link: symlinkTo('..'), 'link/beside': 'x' }],
  ['a symlink behind a symlink', { link: symlinkTo('..'), 'link/beside': symlinkTo('root') }],
  ['a hard link that climbs', { link: { type: 'link', linkname: '../archive' } }],
  ['a pipe', { pipe: { type: 'fifo' } }],
])('refuses %s', async (_, entries) => {
  const { done, beside } = await unpack(await tgzOf(entries));
  expect((await problemFrom(done)).reason).toBe('InvalidArchive');
  expect(await beside()).toEqual(['archive', 'root']);
});

it.each<[string, string, () => Promise<Buffer>]>([
  ['TooLarge', 'a large file', () => tgzOf({ big: ' '.repeat(2 ** 21) })],
  ['TooLarge', 'many files', () => tgzOf(Object.fromEntries(Array.from({ length: 11 }, (_, at) => [at, ''])))],
  ['TooLarge', 'many folders in one name', () => tgzOf({ [`${'a/'.repeat(11)}file`]: '' })],
  ['TooLarge', 'endless padding', async () => gzipSync(Buffer.alloc(2 ** 21))],
  ['InvalidArchive', 'a web page', async () => Buffer.from('<html></html>')],
  ['InvalidArchive', 'gzipped text', async () => gzipSync('words '.repeat(1000))],
  ['InvalidArchive', 'half a gzip', async () => (await tgzOf({ a: 'one', b: 'two' })).subarray(0, -20)],
  ['InvalidArchive', 'half a tar', async () => gzipSync((await tarOf({ a: 'x'.repeat(5000) })).subarray(0, 2000))],
])('gives %s for %s', async (reason, _, make) => {
  expect((await problemFrom((await unpack(await make())).done)).reason).toBe(reason);
});
