import { expect, it } from 'vitest';
import { keyringOf } from './keyring.ts';

const SHOP = 'https://git.example.com/team/shop.git';
const template = (url: string, more = {}) => ({ type: 'repo-creds', url, password: 'hunter2', ...more });

it.each([
  ['https://git.example.com', SHOP, true],
  ['https://me@GIT.example.com:443/Team/\n', SHOP, true],
  ['https://git.example.com/team/shop', SHOP, true],
  ['git@git.example.com:', 'ssh://git@git.example.com/team/shop', true],
  ['ssh://git@git.example.com/team', 'git@git.example.com:team/shop.git', true],
  ['registry.example.com/charts', 'oci://registry.example.com/charts/web', true],
  ['https://git.example.com', 'https://git.example.com.other.example/shop', false],
  ['https://git.example.com', 'https://git.example.com:8443/shop', false],
  ['https://git.example.com', 'http://git.example.com/shop', false],
  ['https://git.example.com/te', SHOP, false],
  ['https://git.example.com/team', 'https://git.example.com/team/..%2Fother/shop', false],
  ['git@git.example.com:team', 'git@git.example.com:team/../other/shop', false],
  ['https://', SHOP, false],
  ['', SHOP, false],
])('repo-creds for %j are given for %s: %s', (prefix, url, isGiven) => {
  expect(keyringOf({ team: template(prefix) }).accessTo(url, 'default').password !== undefined).toBe(isGiven);
});

it("prefers the project's repository, then a shared one, then the longest prefix", () => {
  const keyring = keyringOf({
    host: template('https://git.example.com'),
    team: template('https://git.example.com/team'),
    scoped: template('https://git.example.com/team', { project: 'red' }),
    shared: { url: SHOP, password: 'shared' },
    red: { url: 'https://git.example.com/Team/Shop/', project: 'red', password: 'red' },
  });
  const secretFor = (path: string, project: string) =>
    keyring.accessTo(`https://git.example.com/${path}`, project).secret;
  expect([secretFor('team/shop', 'red'), secretFor('team/shop', 'blue')]).toEqual(['red', 'shared']);
  expect([secretFor('team/web', 'red'), secretFor('team/shop/web', 'blue'), secretFor('web', 'red')]).toEqual([
    'scoped',
    'team',
    'host',
  ]);
});

it('fills a repository that has no credentials from repo-creds', () => {
  const keyring = keyringOf({
    team: template('https://git.example.com', { proxy: 'http://far.example.com' }),
    shop: { url: SHOP, insecure: 'true', proxy: 'http://near.example.com' },
  });
  expect(keyring.accessTo(SHOP, 'default')).toMatchObject({
    secret: 'team',
    password: 'hunter2',
    insecure: true,
    proxy: 'http://near.example.com',
  });
});

it('keeps a grant through new credentials and a new name, but not from one project to another', () => {
  const grantOf = (name: string, data: object) =>
    keyringOf({ [name]: { url: SHOP, ...data } }).accessTo(SHOP, 'red').grant;
  expect(grantOf('old', { password: 'one' })).toBe(grantOf('new', { bearerToken: 'two' }));
  expect(new Set([{}, { project: 'red' }, { project: 'blue' }].map((data) => grantOf('shop', data))).size).toBe(3);
});

it('drops the line break that a file leaves', () => {
  const keyring = keyringOf({
    shop: { url: `${SHOP}\n`, username: 'me\r\n', password: 'pass \n', enableLfs: 'false' },
  });
  expect(keyring.accessTo(SHOP, 'default')).toMatchObject({ username: 'me', password: 'pass ' });
});

it.each([
  ['enableLfs', 'true'],
  ['gcpServiceAccountKey', 'hunter2'],
  ['useAzureWorkloadIdentity', 'true'],
  ['azureServicePrincipalClientSecret', 'hunter2'],
  ['insecure', 'hunter2'],
  ['githubAppID', 'hunter2'],
  ['tlsClientCertKey', 'hunter2'],
  ['password', 'hunter2\nhost=other'],
  ['proxy', 'me:hunter2@proxy'],
])('names %s when it cannot be used, without its value, and for that repository alone', (field, value) => {
  const keyring = keyringOf({ shop: { url: SHOP, [field]: value } });
  expect(() => keyring.accessTo(SHOP, 'default')).toThrow(new RegExp(`^(?!.*hunter2).*Secret shop.*${field}`, 's'));
  expect(keyring.accessTo('https://git.example.com/other', 'default').grant).toBe('');
});

it('warns once of what has no effect', () => {
  const keyring = keyringOf({ shop: { url: SHOP, depth: '1' }, lost: { password: 'hunter2' } });
  for (const project of ['red', 'blue']) keyring.accessTo(SHOP, project);
  expect(keyring.warnings).toEqual([
    'The Secret shop sets depth, which has no effect.',
    'The Secret lost has no url, so it is not used.',
  ]);
});
