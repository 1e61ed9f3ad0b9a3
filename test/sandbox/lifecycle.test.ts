import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, readFile, readlink, writeFile } from 'node:fs/promises';
import { createServer, Server } from 'node:net';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startSandbox } from '../../src/sandbox/sandbox.ts';
import { scratchFolder } from '../programs/scratch.ts';
import { hasProc, processesIn } from '../support/processes.ts';
import { kubectl } from './kubectl.ts';

/** The local addresses, as /proc writes them, on which processes listen for TCP. */
async function listeningAddresses(pids: number[]) {
  const links = new Set<string>();
  for (const pid of pids) {
    for (const fd of await readdir(`/proc/${pid}/fd`))
      links.add(await readlink(`/proc/${pid}/fd/${fd}`).catch(() => ''));
  }
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  const rows = tables.flatMap((table) => table.split('\n')).map((row) => row.trim().split(/\s+/));
  return rows.filter((row) => row[3] === '0A' && links.has(`socket:[${row[9]}]`)).map((row) => row[1]);
}

/** Takes the next port that is probed and found free, as another program could. */
function takeNextFreePort() {
  const rival = createServer((caller) => caller.destroy());
  onTestFinished(() => void rival.close());
  const close = vi.spyOn(Server.prototype, 'close').mockImplementationOnce(function (this: Server) {
    const { port } = this.address() as { port: number };
    close.mockRestore();
    this.close();
    rival.listen(port, '127.0.0.1');
    return this;
  });
  return once(rival, 'listening').then(() => (rival.address() as { port: number }).port);
}

it.runIf(hasProc)('outlasts a lost port, opens one port on loopback, and reports a death (needs /proc)', async () => {
  const takenPort = takeNextFreePort();
  const sandbox = await startSandbox({ apiServerOnly: true });
  onTestFinished(() => sandbox.stop());
  const port = Number(new URL(sandbox.server).port);
  expect(port).not.toBe(await takenPort);
  expect(await kubectl(sandbox.kubeconfig, ['get', 'nodes,serviceaccounts', '-o', 'name'])).toBe('');

  const running = processesIn(sandbox.dir);
  const hexPort = port.toString(16).toUpperCase().padStart(4, '0');
  expect(await listeningAddresses(running.map(({ pid }) => pid))).toEqual([`0100007F:${hexPort}`]);

  process.kill(running.find(({ program }) => program === 'etcd')!.pid, 'SIGKILL');
  expect((await sandbox.ended).message).toContain('etcd was ended by SIGKILL');

  await sandbox.stop();
  expect(existsSync(sandbox.dir)).toBe(false);
  await expect.poll(() => processesIn(sandbox.dir)).toEqual([]);
});

it.runIf(hasProc)('cleans up after a start that is given up (needs /proc)', async () => {
  const dir = join(await scratchFolder(), 'sandbox');
  const interrupt = new AbortController();
  const outcome = startSandbox({ dir, signal: interrupt.signal }).catch((error: unknown) => error);
  await expect.poll(() => processesIn(dir).map(({ program }) => program)).toContain('kube-apiserver');
  interrupt.abort();

  expect(await outcome).toBe(interrupt.signal.reason);
  expect(existsSync(dir)).toBe(false);
  await expect.poll(() => processesIn(dir)).toEqual([]);
});

it('refuses a folder that holds something, since it would remove it', async () => {
  const dir = await scratchFolder();
  await writeFile(join(dir, 'notes.txt'), '');
  await expect(startSandbox({ dir })).rejects.toMatchObject({ reason: 'FolderNotEmpty' });
  expect(await readdir(dir)).toEqual(['notes.txt']);
});
