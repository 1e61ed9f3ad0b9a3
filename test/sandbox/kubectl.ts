import { run } from '../../src/programs/run.ts';

/** What kubectl prints. Throws with its stderr if it fails. */
export async function kubectl(kubeconfig: string, args: string[], input?: object): Promise<string> {
  const options = { input: input && JSON.stringify(input), timeoutMs: 60_000, maxOutputBytes: 2 ** 24 };
  const { exitCode, stdout, stderr } = await run('kubectl', ['--kubeconfig', kubeconfig, ...args], options);
  if (exitCode !== 0) throw new Error(stderr);
  return stdout.toString().trim();
}
