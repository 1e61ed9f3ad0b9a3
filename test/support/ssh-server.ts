import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { TestRepository } from './git.ts';

const SSHD = '/usr/sbin/sshd';

function whyNoSshd(): string | undefined {
  if (!existsSync(SSHD)) return 'sshd is not installed (Debian: openssh-server)';
  if (userInfo().uid === 0 && !existsSync('/run/sshd')) return 'sshd, run by root, needs the folder /run/sshd';
  return undefined;
}

/** Why tests that need sshd are skipped, if they are. */
export const NO_SSHD = whyNoSshd();

/** OpenSSH's own sshd on loopback, started for each connection as inetd would. It lets in this user with `key`. */
export async function serveSsh() {
  const dir = await mkdtemp(join(tmpdir(), 'davit-sshd-'));
  const keyPair = async (name: string) => {
    await promisify(execFile)('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', join(dir, name)]);
    return { secret: await readFile(join(dir, name), 'utf8'), open: await readFile(join(dir, `${name}.pub`), 'utf8') };
  };
  const [host, user, stranger] = await Promise.all([keyPair('host'), keyPair('user'), keyPair('stranger')]);
  await writeFile(join(dir, 'authorized'), `restrict,command="git-shell -c \\"$SSH_ORIGINAL_COMMAND\\"" ${user.open}`);
  const settings = [
    `HostKey=${join(dir, 'host')}`,
    `AuthorizedKeysFile=${join(dir, 'authorized')}`,
    'AuthenticationMethods=publickey',
    'StrictModes=no',
    'AcceptEnv=GIT_PROTOCOL',
  ];
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const args = ['-i', '-e', '-f', '/dev/null', ...settings.flatMap((setting) => ['-o', setting])];
    spawn(SSHD, args, { stdio: [socket, socket, 'ignore'] });
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    key: user.secret,
    wrongKey: stranger.secret,
    knownHosts: `[127.0.0.1]:${port} ${host.open}`,
    wrongKnownHosts: `[127.0.0.1]:${port} ${stranger.open}`,
    urlOf: (repository: TestRepository) => `ssh://${userInfo().username}@127.0.0.1:${port}${repository.dir}`,
    async close() {
      server.close();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
