import { delimiter, join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { loadConnection } from '../../src/kube/kubeconfig.ts';
import { sentence } from '../../src/model/problem.ts';
import { stringifyYaml } from '../../src/model/yaml.ts';
import { run } from '../../src/programs/run.ts';
import { kubeconfigOf, scratchFiles } from './kubeconfigs.ts';

// Nothing here connects.
const server = 'https://cluster.example:6443';
const PEM = '-----BEGIN CERTIFICATE-----\n';
const SECRET = 'hunter2';
const load = async (content: string | Buffer | object, env = {}) =>
  loadConnection({ kubeconfig: await (await scratchFiles()).write('config', content), env });

describe('which files are read', () => {
  it('merges those in KUBECONFIG as kubectl does: the first to name a thing defines all of it', async () => {
    const { dir, write } = await scratchFiles();
    const KUBECONFIG = [
      join(dir, 'missing'),
      '',
      await write('empty', ''),
      await write('first', { clusters: [{ name: 'main', cluster: { server } }], 'current-context': '', users: null }),
      await write(
        'second',
        kubeconfigOf({ server: 'https://no.example', 'tls-server-name': 'no' }, {}, { namespace: 'a' }),
      ),
      await write('third', { ...kubeconfigOf({}, {}, { namespace: 'b' }), 'current-context': 'other' }),
    ].join(delimiter);
    const env = { PATH: process.env.PATH, HOME: dir, KUBECONFIG };
    const limits = { timeoutMs: 60_000, maxOutputBytes: 2 ** 20 };
    const { stdout } = await run('kubectl', ['config', 'view', '--minify', '-o', 'json'], { ...limits, env });
    const { clusters, contexts } = JSON.parse(stdout.toString());

    expect(await loadConnection({ env })).toMatchObject({
      name: contexts[0].name,
      namespace: contexts[0].context.namespace,
      server: clusters[0].cluster.server,
      tlsServerName: clusters[0].cluster['tls-server-name'],
    });
  });

  it('prefers --kubeconfig to KUBECONFIG, and that to the home folder', async () => {
    const { dir, write } = await scratchFiles();
    const [, KUBECONFIG, kubeconfig] = await Promise.all(
      ['.kube/config', 'listed', 'named'].map((file, index) =>
        write(file, kubeconfigOf({ server: `${server}/${index}` })),
      ),
    );
    const choices = [{ env: { HOME: dir } }, { env: { HOME: dir, KUBECONFIG } }, { env: { KUBECONFIG }, kubeconfig }];
    const connections = await Promise.all(choices.map(loadConnection));
    expect(connections.map((connection) => connection.server.at(-1))).toEqual(['0', '1', '2']);
  });

  it('reads each path relative to the file that holds it', async () => {
    const { write } = await scratchFiles();
    const { clusters, ...rest } = kubeconfigOf(
      { server, 'certificate-authority': 'ca.crt' },
      { tokenFile: '../token' },
    );
    await write('a/ca.crt', PEM);
    await write('b/token', 'abc\r\n');
    const KUBECONFIG = [await write('a/config', { clusters }), await write('b/c/config', rest)].join(delimiter);
    const { certificateAuthority, credentials } = await loadConnection({ env: { KUBECONFIG } });
    expect(certificateAuthority).toBe(PEM);
    expect(await credentials?.current(new AbortController().signal)).toMatchObject({ authorization: 'Bearer abc' });
  });

  it('says where it looked, and which contexts there are', async () => {
    const { dir, write } = await scratchFiles();
    const kubeconfig = await write('config', { ...kubeconfigOf({ server }), 'current-context': null });
    const fix = 'Pass --context with one of: main.';
    await expect(loadConnection({ env: { HOME: dir } })).rejects.toThrow(`no kubeconfig at ${dir}/.kube/config.`);
    await expect(loadConnection({ kubeconfig: join(dir, 'typo'), env: {} })).rejects.toThrow('typo does not exist');
    await expect(loadConnection({ kubeconfig: dir, env: {} })).rejects.toThrow(`Cannot read ${dir}`);
    await expect(loadConnection({ kubeconfig, env: {} })).rejects.toMatchObject({ reason: 'NoCluster', fix });
    await expect(loadConnection({ kubeconfig, context: 'mian', env: {} })).rejects.toMatchObject({ fix });
    expect(await loadConnection({ kubeconfig, context: 'main', env: {} })).toMatchObject({ namespace: 'default' });
  });
});

describe('what a file may look like', () => {
  const config = kubeconfigOf({ server, 'insecure-skip-tls-verify': true, unknown: 1 }, { exec: null, token: '' });
  const yaml = stringifyYaml(config);

  it.each([
    ['JSON with tabs', JSON.stringify(config, null, '\t')],
    ['a BOM and CRLF', `\ufeff${yaml.replaceAll('\n', '\r\n')}`],
    ['YAML 1.1 booleans', yaml.replace('true', 'yes')],
    ['a repeated key', `current-context: old\n${yaml}`],
    ['a second document', `---\n${yaml}---\ncurrent-context: other\n`],
  ])('%s', async (_, text) => {
    expect(await load(text)).toMatchObject({ name: 'main', server, insecureSkipTlsVerify: true });
  });

  it.each([
    ['https://cluster.example/k8s/c-1/?a=b', 'https://cluster.example/k8s/c-1'],
    ['cluster.example:8080', 'http://cluster.example:8080'],
  ])('the server %s', async (written, meant) => {
    expect(await load(kubeconfigOf({ server: written }))).toMatchObject({ server: meant });
  });

  it('prefers proxy-url to the environment', async () => {
    const env = { HTTPS_PROXY: 'http://proxy.example' };
    const own = 'socks5://own.example';
    expect(await load(kubeconfigOf({ server }), env)).toMatchObject({ proxyUrl: env.HTTPS_PROXY });
    expect(await load(kubeconfigOf({ server, 'proxy-url': own }), env)).toMatchObject({ proxyUrl: own });
  });

  it('keeps credentials off plain HTTP and out of logs', async () => {
    expect(
      (await load(kubeconfigOf({ server: 'http://cluster.example' }, { token: SECRET }))).credentials,
    ).toBeUndefined();
    const connection = await load(kubeconfigOf({ server }, { token: SECRET }));
    await connection.credentials?.current(new AbortController().signal);
    expect(JSON.stringify(connection) + inspect(connection, { depth: 9 })).not.toContain(SECRET);
  });
});

describe('a mistake is named, with no secret', () => {
  const withUser = (user: object) => kubeconfigOf({ server }, user);
  const apiVersion = 'client.authentication.k8s.io/v1';

  it.each([
    [`users:\n- user:\n    token: ${SECRET}\n   name: a`, 'config:4: Invalid YAML'],
    [Buffer.from('\ufeffkind: Config', 'utf16le'), 'is not UTF-8 text'],
    [SECRET, 'is not a kubeconfig'],
    [{ kind: 'Secret' }, 'is not a kubeconfig'],
    [withUser({ token: [SECRET] }), 'users[0].user.token'],
    [{ users: [{ name: 'a' }, { name: 'a' }] }, 'is defined twice'],
    [kubeconfigOf({ server }, {}, { cluster: 'typo' }), 'names the cluster "typo"'],
    [kubeconfigOf({ server }, {}, { cluster: '' }), 'names no cluster'],
    [kubeconfigOf({ server }, {}, { user: 'typo' }), 'names the user "typo"'],
    [kubeconfigOf({}), 'no http or https URL'],
    [kubeconfigOf({ server: `ssh://me:${SECRET}@cluster.example` }), 'no http or https URL'],
    [kubeconfigOf({ server, 'certificate-authority': 'lost.crt' }), 'lost.crt: there is no such file'],
    [kubeconfigOf({ server, 'certificate-authority': 'a', 'certificate-authority-data': 'a' }), 'has both'],
    [kubeconfigOf({ server, 'certificate-authority-data': PEM }), 'not PEM in base64'],
    [kubeconfigOf({ server, 'certificate-authority-data': btoa(PEM), 'insecure-skip-tls-verify': true }), 'has both'],
    [withUser({ 'client-certificate-data': btoa(PEM) }), 'and no key'],
    [withUser({ token: SECRET, password: SECRET }), 'both a token and a password'],
    [withUser({ 'as-groups': ['a'] }), 'but no user'],
    [withUser({ exec: { apiVersion } }), 'no exec.command'],
    [withUser({ exec: { apiVersion: `${apiVersion}alpha1`, command: 'a' } }), 'unknown exec.apiVersion'],
    [withUser({ exec: { apiVersion, command: 'a', interactiveMode: 'never' } }), 'Use Never'],
    [withUser({ 'auth-provider': { name: 'gcp' } }), 'Use gke-gcloud-auth-plugin'],
    [withUser({ 'auth-provider': { name: 'oidc' } }), 'lacks idp-issuer-url'],
  ])('%#: $1', async (content, cause) => {
    const error = await load(content).catch((thrown) => thrown);
    expect(error.fix).toBeTruthy();
    expect(sentence(error)).toContain(cause);
    expect(inspect(error)).not.toContain(SECRET);
  });
});
