import { cp, readdir, readFile, writeFile } from 'node:fs/promises';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Problem } from '../../src/model/problem.ts';
import { findProgram } from '../../src/programs/find.ts';
import { run } from '../../src/programs/run.ts';

const EXAMPLES = fileURLToPath(new URL('../../examples', import.meta.url));
const EXAMPLE_URL = 'https://git.example.com/apps.git';

/** Kept in the repository, so that a commit there needs no identity, signing key or hook of the user's. */
const SETTINGS = {
  'user.name': 'Davit demo',
  'user.email': 'demo@example.com',
  'commit.gpgSign': 'false',
  'core.hooksPath': devNull,
};

/** Makes a repository with the examples as its first commit, and returns its folder. */
export async function createRepository(dir: string, signal: AbortSignal): Promise<string> {
  await cp(EXAMPLES, dir, { recursive: true });
  await pointApplicationsAt(dir);
  // Only `sed -i.bak` means the same to GNU's sed and to macOS's.
  await writeFile(join(dir, '.gitignore'), '*.bak\n');

  const program = await findProgram('git');
  const env = { PATH: process.env.PATH, HOME: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  async function git(...args: string[]): Promise<void> {
    const options = { cwd: dir, env, signal, timeoutMs: 60_000, maxOutputBytes: 2 ** 20 };
    const { exitCode, stderr } = await run(program, args, options);
    if (exitCode === 0) return;
    const fix = 'Check that Git is version 2.28 or later, and that the temporary folder has room.';
    throw new Problem({ reason: 'ProgramFailed', message: `git ${args[0]} failed: ${stderr}`, fix });
  }
  await git('init', '--initial-branch=main');
  for (const [key, value] of Object.entries(SETTINGS)) await git('config', key, value);
  await git('add', '--all');
  await git('commit', '--message', 'Add the example apps');
  return dir;
}

async function pointApplicationsAt(dir: string): Promise<void> {
  const children = (await readdir(join(dir, 'applications'))).map((name) => join(dir, 'applications', name));
  for (const path of [join(dir, 'root.yaml'), ...children]) {
    const text = await readFile(path, 'utf8');
    await writeFile(
      path,
      text.replace(EXAMPLE_URL, () => pathToFileURL(dir).href),
    );
  }
}
