import { type ChildProcess, spawn } from 'node:child_process';

/**
 * Leaves a subshell reading a pipe that only the owner can write to, then becomes the program.
 * The kernel closes that pipe however the owner ends, and the subshell then kills the process group.
 */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

export interface TetherOptions {
  cwd?: string;
  env: NodeJS.ProcessEnv;
  /** Where stdout and stderr go: a file descriptor, or pipes. */
  output: number | 'pipe';
}

/** Starts a program, in a process group of its own, that cannot outlive this process, even if that gets SIGKILL. */
export function spawnTethered(program: string, args: readonly string[], options: TetherOptions): ChildProcess {
  const { cwd, env, output } = options;
  return spawn('/bin/sh', ['-c', TETHER, 'davit-tether', program, ...args], {
    cwd,
    env,
    detached: true,
    stdio: ['pipe', output, output],
  });
}
