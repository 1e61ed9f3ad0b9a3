import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { signIn } from '../../src/sandbox/credentials.ts';
import { kubectl } from './kubectl.ts';

const admin = inject('kubeconfig');

it('signs in a user who has only the rights that RBAC grants', async () => {
  const user = await signIn(inject('sandbox'), { name: 'zoë, "tester"', groups: ['sandbox-readers', 'others'] });
  const whoami = JSON.parse(await kubectl(user, ['auth', 'whoami', '-o', 'json']));
  expect(whoami.status.userInfo).toMatchObject({
    username: 'zoë, "tester"',
    groups: ['sandbox-readers', 'others', 'system:authenticated'],
  });
  await expect(kubectl(user, ['get', 'configmaps'])).rejects.toThrow('Forbidden');

  await kubectl(admin, ['create', 'rolebinding', 'sandbox-readers', '--clusterrole=view', '--group=sandbox-readers']);
  await expect.poll(() => kubectl(user, ['get', 'configmaps'])).toContain('kube-root-ca.crt');
});

it("audits users' requests, without their bodies, and not its own", async () => {
  await kubectl(admin, ['create', 'secret', 'generic', 'audited', '--from-literal=key=value']);
  const events = async () =>
    (await readFile(inject('auditLog'), 'utf8'))
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));

  await expect
    .poll(async () => (await events()).find((event) => event.objectRef?.name === 'audited'))
    .toMatchObject({ level: 'Metadata', verb: 'create', user: { username: 'admin' } });
  const users = new Set((await events()).map((event) => event.user.username));
  expect(users).not.toContain('system:kube-controller-manager');
});

it('keeps its folder and its credentials from other users', async () => {
  const { dir } = inject('sandbox');
  const secrets = (await readdir(dir)).filter((name) => /(\.key|kubeconfig)$/.test(name));
  expect(secrets).toContain('ca.key');
  expect((await stat(dir)).mode & 0o777).toBe(0o700);
  for (const name of secrets) expect((await stat(join(dir, name))).mode & 0o777).toBe(0o600);
});

it("gives tests the pinned tools, and none of the user's clusters", async () => {
  expect(process.env.PATH?.startsWith(inject('tools'))).toBe(true);
  await expect(kubectl(process.env.KUBECONFIG!, ['config', 'get-contexts', '-o', 'name'])).resolves.toBe('');
});
