import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, inject, it, onTestFinished, vi } from 'vitest';
import type { KubeClient } from '../../src/kube/client.ts';
import { Credentials } from '../../src/kube/credentials/credentials.ts';
import { inCluster } from '../../src/kube/in-cluster.ts';
import { loadConnection } from '../../src/kube/kubeconfig.ts';
import { NAMESPACES } from '../../src/kube/resource.ts';
import { sentence } from '../../src/model/problem.ts';
import { findOnPath } from '../../src/programs/find.ts';
import { run } from '../../src/programs/run.ts';
import { createAuthority, issueForServer, issueForUser } from '../../src/sandbox/certificates.ts';
import { readAuthority } from '../../src/sandbox/credentials.ts';
import { connection, freshNamespace, kubectl } from '../support/cluster.ts';
import { listen, startFront } from './front.ts';
import { kubeconfigOf, scratchFiles } from './kubeconfigs.ts';
import { clientOf, record } from './objects.ts';

const sandbox = inject('sandbox');
const authority = await readAuthority(sandbox.dir);
const cluster = { server: sandbox.server, 'certificate-authority-data': btoa(authority.cert) };
const LIMITS = { timeoutMs: 60_000, maxOutputBytes: 2 ** 20 };
const V1 = 'client.authentication.k8s.io/v1';
const env = { PATH: process.env.PATH };

const tokens = { ann: '', bob: '' };
beforeAll(async () => {
  const namespace = await freshNamespace();
  for (const name of ['ann', 'bob'] as const) {
    await kubectl('-n', namespace, 'create', 'serviceaccount', name);
    tokens[name] = await kubectl('-n', namespace, 'create', 'token', name);
  }
});

/** Who the API server takes the client for. */
async function userOf(client: KubeClient): Promise<any> {
  const [group, kind] = ['authentication.k8s.io', 'SelfSubjectReview'];
  const reviews = { group, kind, version: 'v1', plural: 'selfsubjectreviews', namespaced: false, verbs: [] };
  const { status } = await client.create(reviews, { apiVersion: `${group}/v1`, kind, metadata: { name: '' } });
  return (status as any).userInfo;
}
const nameOf = async (client: KubeClient) => (await userOf(client)).username.replace(/.*:/, '');

async function signedInAs(user: object, at: object = cluster) {
  const files = await scratchFiles();
  const kubeconfig = await files.write('config', kubeconfigOf(at, user));
  return { ...files, kubeconfig, open: async () => clientOf(await loadConnection({ kubeconfig, env })) };
}

function skipAhead(ms: number): void {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
  onTestFinished(() => void vi.useRealTimers());
}

describe('credentials in a kubeconfig', () => {
  const extra = { 'davit.dev/Team': ['a', 'b'] };
  const neverRun = { apiVersion: V1, command: 'false', interactiveMode: 'Never' };
  const certificate = { 'client-certificate': 'user.crt', 'client-key': 'user.key' };

  it.each([
    ['a token', () => ({ token: tokens.ann })],
    ['a token file, over a token', () => ({ token: tokens.ann, tokenFile: 'token' })],
    ['a token, when its file is missing', () => ({ token: tokens.ann, tokenFile: 'missing' })],
    ['a token, over a plugin', () => ({ token: tokens.ann, exec: neverRun })],
    ['certificate files', () => certificate],
    [
      'impersonation',
      () => ({ ...certificate, as: 'zoë', 'as-uid': '7', 'as-groups': ['x', 'y'], 'as-user-extra': extra }),
    ],
  ])('sign in as the same user as kubectl: %s', async (_, user) => {
    const { dir, write, kubeconfig, open } = await signedInAs(user());
    const { cert, key } = await issueForUser(authority, 'root', ['system:masters']);
    await Promise.all([write('token', tokens.bob), write('user.crt', cert), write('user.key', key)]);
    const args = ['--kubeconfig', kubeconfig, '--cache-dir', dir, 'auth', 'whoami', '-o', 'json'];
    const { stdout } = await run('kubectl', args, LIMITS);
    expect(await userOf(await open())).toEqual(JSON.parse(stdout.toString()).status.userInfo);
  });

  it('sends a user name and password, which only a proxy still takes', async () => {
    const front = await startFront(sandbox);
    const user = { username: 'ann', password: 'a:b' };
    await nameOf(await (await signedInAs(user, { ...cluster, server: front.connection.server })).open());
    expect(front.requests[0]!.headers.authorization).toBe(`Basic ${btoa('ann:a:b')}`);
  });

  it('says what to do about a refused token, a broken one and a wrong key', async () => {
    const failure = async (user: object) => nameOf(await (await signedInAs(user)).open()).catch(sentence);
    const [{ cert }, { key }] = [await issueForUser(authority, 'ann', []), await createAuthority()];
    expect(await failure({ token: 'stale' })).toMatch(/did not accept the credentials.*Sign in again/);
    expect(await failure({ token: 'two\nlines' })).toContain('as one line');
    expect(await failure({ 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) })).toContain('belong');
  });

  it.each(['', ' ann', 'a\nb'])('refuses to impersonate %j, which would leave it with its own rights', (user) => {
    expect(() => clientOf({ ...connection, impersonate: { user } })).toThrow('Cannot impersonate');
  });
});

describe('credentials that rotate', () => {
  it("follows a pod's token: after a refusal, each minute, and past a gap", async () => {
    const { dir, write } = await scratchFiles();
    const pod = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: new URL(sandbox.server).port };
    expect(await inCluster(pod, dir)).toBeUndefined();
    await Promise.all([write('token', 'stale'), write('ca.crt', authority.cert), write('namespace', 'argocd\n')]);
    const client = clientOf((await inCluster(pod, dir))!);
    expect(client.connection).toMatchObject({ name: 'in-cluster', namespace: 'argocd' });
    await expect(nameOf(client)).rejects.toMatchObject({ code: 401, reason: 'Unauthorized' });

    await write('token', tokens.ann);
    expect(await nameOf(client)).toBe('ann');
    await write('token', tokens.bob);
    skipAhead(61_000);
    expect(await nameOf(client)).toBe('bob');
    await rm(join(dir, 'token'));
    skipAhead(61_000);
    expect(await nameOf(client)).toBe('bob');
  });

  it('moves requests and watches to a new client certificate', async () => {
    let certificate = await issueForUser(authority, 'nobody', []);
    const client = clientOf({ ...connection, credentials: new Credentials(() => ({ certificate, expiresAt: 0 })) });
    expect(await nameOf(client)).toBe('nobody');
    certificate = await issueForUser(authority, 'root', ['system:masters']);
    const { seen } = record(client, { namespace: await freshNamespace() });
    await expect.poll(() => seen).toEqual(['listed']);
    certificate = await issueForUser(authority, 'nobody', []);
    expect(await nameOf(client)).toBe('nobody');
    await expect.poll(() => seen[1]).toBe('failing Forbidden');
  });
});

describe('an exec plugin', () => {
  /** Its nth run prints the nth answer, and notes what it was told. */
  async function plugin(
    answers: (object | string)[],
    exec: { apiVersion?: string; [key: string]: unknown } = {},
    at = cluster,
  ) {
    const { apiVersion = V1 } = exec;
    const setup = await signedInAs(
      { exec: { apiVersion, command: './bin/plugin', interactiveMode: 'Never', ...exec } },
      at,
    );
    const script =
      'cd "${0%/*}"; echo "$(echo $KUBERNETES_EXEC_INFO)|$1|$REGION" >> runs; cat answer-$(grep -c . runs)';
    await setup.write('bin/plugin', `#!/bin/sh\n${script}\n`);
    for (const [index, status] of answers.entries()) {
      const printed =
        typeof status === 'string' ? status : JSON.stringify({ apiVersion, kind: 'ExecCredential', status });
      await setup.write(`bin/answer-${index + 1}`, printed);
    }
    const runs = async () => (await readFile(join(setup.dir, 'bin/runs'), 'utf8')).trim().split('\n');
    return { ...setup, runs };
  }

  it.each([V1, `${V1}beta1`])('of %s is told what kubectl tells it', async (apiVersion) => {
    const exec = { apiVersion, args: ['a $b; c'], env: [{ name: 'REGION', value: 'north' }], provideClusterInfo: true };
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'x' } }];
    const at = { ...cluster, 'tls-server-name': 'localhost', extensions };
    const { dir, kubeconfig, open, runs } = await plugin([{ token: tokens.ann }, { token: tokens.ann }], exec, at);
    expect(await nameOf(await open())).toBe('ann');
    await run('kubectl', ['--kubeconfig', kubeconfig, '--cache-dir', dir, 'get', '--raw', '/version'], LIMITS);
    const [ours, theirs] = (await runs())
      .map((line) => line.split('|'))
      .map(([info, ...rest]) => [JSON.parse(info!), rest]);
    expect(ours).toEqual(theirs);
  });

  it('runs once for many requests, and again on a refusal and on expiry', async () => {
    const expirationTimestamp = new Date(Date.now() + 3_600_000).toISOString();
    const { open, runs } = await plugin([
      { token: 'stale' },
      { token: tokens.ann, expirationTimestamp },
      { token: tokens.bob },
    ]);
    const client = await open();
    const names = async () => new Set(await Promise.all(Array.from({ length: 40 }, () => nameOf(client))));
    expect(await names()).toEqual(new Set(['ann']));
    expect(await runs()).toHaveLength(2);
    skipAhead(3_600_000);
    expect(await names()).toEqual(new Set(['bob']));
    expect(await runs()).toHaveLength(3);
  });

  it('can give a client certificate, and another when that is refused', async () => {
    const pairs = [
      await issueForUser(await createAuthority(), 'stranger', []),
      await issueForUser(authority, 'cy', []),
    ];
    const { open } = await plugin(pairs.map(({ cert, key }) => ({ clientCertificateData: cert, clientKeyData: key })));
    expect(await nameOf(await open())).toBe('cy');
  });

  it.each([
    { answer: 'hunter2', cause: 'printed something other than JSON' },
    { answer: '{"apiVersion":"v0","status":{"token":"hunter2"}}', cause: `no ExecCredential of ${V1}` },
    { answer: {}, cause: 'neither a token nor' },
    { answer: { clientKeyData: 'hunter2' }, cause: 'only one of' },
    { answer: { token: 'hunter2', expirationTimestamp: 'soon' }, cause: 'not a time' },
    { exec: { command: 'sh', args: ['-c', 'echo Session expired >&2; exit 3'] }, cause: 'with 3:\nSession expired' },
    { exec: { command: './lost', installHint: 'Ask for it.\n' }, cause: 'was not found. Ask for it.' },
    { exec: { interactiveMode: 'Always' }, cause: 'needs a terminal' },
  ])('fails with $cause', async ({ answer = {}, exec, cause }) => {
    const error = await nameOf(await (await plugin([answer], exec)).open()).catch((thrown) => thrown);
    expect(error.reason).toBe('CredentialsFailed');
    expect(sentence(error)).toContain(cause);
    expect(sentence(error)).not.toContain('hunter2');
  });

  it('can ask a person at the terminal', async ({ skip }) => {
    skip(process.platform !== 'linux' || !(await findOnPath('script')), "It needs util-linux's script for a terminal.");
    const { write, kubeconfig } = await plugin([], { interactiveMode: 'IfAvailable' });
    const answer = `{\\"apiVersion\\":\\"${V1}\\",\\"status\\":{\\"token\\":\\"$code\\"}}`;
    await write('bin/plugin', `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >&2; read code; echo "${answer}"\n`);
    const program = `
      import { loadConnection } from ${JSON.stringify(join(process.cwd(), 'src/kube/kubeconfig.ts'))};
      const { credentials } = await loadConnection();
      console.log((await credentials.current(new AbortController().signal)).authorization);`;
    const variables = {
      ...env,
      KUBECONFIG: kubeconfig,
      NODE: process.execPath,
      MAIN: await write('main.mjs', program),
    };
    const args = ['-qc', '"$NODE" --import=tsx "$MAIN"', '/dev/null'];
    const { stdout } = await run('script', args, { ...LIMITS, env: variables, input: '123456\n' });
    expect(stdout.toString()).toMatch(/"interactive":true.*Bearer 123456/s);
  });
});

describe('the oidc auth-provider, with a simulated issuer', () => {
  const expired = `e30.${Buffer.from('{"exp":1}').toString('base64url')}.`;

  /** It takes each refresh token once, and its ID token is one that the sandbox accepts. */
  async function issuer(wants: 'header' | 'form', refreshToken: string) {
    const spent: string[] = [];
    const server = createServer(await issueForServer(authority), (request, response) => {
      void text(request).then((body) => {
        if (request.method === 'GET') return response.end(JSON.stringify({ token_endpoint: `${url}/token` }));
        const form = new URLSearchParams(body);
        const known =
          wants === 'form'
            ? form.get('client_secret') === 's'
            : request.headers.authorization === `Basic ${btoa('c:s')}`;
        const valid = known && form.get('refresh_token') === 'first' && spent.push('first') === 1;
        const answer = valid ? { id_token: tokens.ann, refresh_token: 'second' } : { error: 'invalid_grant' };
        return response.writeHead(valid ? 200 : 400).end(JSON.stringify(answer));
      });
    });
    const url: string = `https://127.0.0.1:${await listen(server)}`;
    const config = {
      'idp-issuer-url': url,
      'idp-certificate-authority-data': btoa(authority.cert),
      'client-id': 'c',
      'client-secret': 's',
      'id-token': expired,
      'refresh-token': refreshToken,
    };
    return { ...(await signedInAs({ 'auth-provider': { name: 'oidc', config } })), spent };
  }

  it.each(['header', 'form'] as const)('refreshes with the secret in the %s, and saves for kubectl', async (wants) => {
    const { dir, kubeconfig, open, spent } = await issuer(wants, 'first');
    const [one, other] = [await open(), await open()];
    expect([await nameOf(one), await nameOf(other)]).toEqual(['ann', 'ann']);
    const { stdout } = await run('kubectl', ['--kubeconfig', kubeconfig, '--cache-dir', dir, 'auth', 'whoami'], LIMITS);
    expect(stdout.toString()).toContain(':ann');
    expect(spent).toHaveLength(1);
    expect(await readFile(kubeconfig, 'utf8')).toContain('refresh-token: second');
    expect(existsSync(`${kubeconfig}.lock`)).toBe(false);
  });

  it('asks for a new sign-in when the refresh token is refused', async () => {
    const client = await (await issuer('header', 'revoked')).open();
    expect(await client.get(NAMESPACES, { name: 'default' }).catch(sentence)).toMatch(/invalid_grant.*Sign in again/);
  });
});
