import { describe, expect, it } from 'vitest';
import { matchesGlob, matchesGlobOrRegExp } from '../../src/model/globs.ts';
import { globalProjectsOf, inheriting, parseGlobalProjects } from '../../src/apps/project-inheritance.ts';
import { ProjectRules } from '../../src/apps/project-rules.ts';
import { application, PROD, project } from './projects.ts';

const rules = (spec: object) => new ProjectRules(project(spec), PROD);

describe('globs', () => {
  it.each([
    ['*', '', true],
    ['team-*', 'team-a/b', true],
    ['*', '..', true],
    ['a?c', 'abc', true],
    ['a.c', 'abc', false],
    ['{dev,qa-*}', 'qa-1', true],
    ['{dev,qa-*}', 'prod', false],
    ['a,b', 'a,b', true],
    ['[a-c]x', 'bx', true],
    ['[!a-c]x', 'bx', false],
    ['(a|b)*', 'a', false],
    ['(a|b)*', '(a|b)', true],
    ['a\\*', 'ab', false],
    ['a\\*', 'a*', true],
    ['[a', '[a', false],
    ['{a', 'a', false],
  ])('%s against "%s" is %s', (pattern, value, expected) => expect(matchesGlob(pattern, value)).toBe(expected));

  it('crosses a separator only with **', () => {
    expect(['org/*', 'org/**', 'or**'].map((glob) => matchesGlob(glob, 'org/a/b', '/'))).toEqual([false, true, true]);
  });

  it('takes a regular expression between slashes', () => {
    const matches = (value: string) => matchesGlobOrRegExp('/^(?!kube-).*$/', value);
    expect([matches('team'), matches('kube-system'), matchesGlobOrRegExp('/(/', '(')]).toEqual([true, false, false]);
  });
});

describe('sources', () => {
  const check = (spec: object, repoURL: string, chart?: string) => () =>
    rules({ sourceRepos: ['*'], ...spec }).assertAllowsSources([{ repoURL, chart }]);

  it.each([
    [['https://git.example.com/org/*'], 'https://GIT.example.com/org/shop.git'],
    [['git@git.example.com:org/*'], 'ssh://git@git.example.com/org/shop'],
    [['!https://git.example.com/old/*'], 'https://git.example.com/org/shop'],
  ])('%j admits %s', (sourceRepos, url) => expect(check({ sourceRepos }, url)).not.toThrow());

  it.each([
    [[], 'https://git.example.com/org/shop', /does not permit/],
    [['https://git.example.com/*'], 'https://git.example.com/org/shop', /does not permit/],
    [['*', '!https://git.example.com/old/*'], 'https://git.example.com/old/shop.git', /does not permit/],
    [['https://git.example.com/org/**'], 'https://git.example.com/org/../old/shop', /has "\." or "\.\."/],
  ])('%j refuses %s', (sourceRepos, url, message) => expect(check({ sourceRepos }, url)).toThrow(message));

  it('blocks only the Git repositories that a signature policy covers', () => {
    const repos = [{ url: 'https://git.example.com/*' }, { url: '!*/toys' }];
    const policy = (mode: string) => ({ sourceIntegrity: { git: { policies: [{ repos, gpg: { mode, keys: [] } }] } } });
    expect(check(policy('head'), 'https://GIT.example.com/org/shop')).toThrow(/spec\.sourceIntegrity/);
    expect(check(policy('head'), 'https://git.example.com/org/toys')).not.toThrow();
    expect(check(policy('none'), 'https://git.example.com/org/shop')).not.toThrow();
    expect(check({ signatureKeys: [{ keyID: 'A' }] }, 'https://charts.example.com', 'shop')).not.toThrow();
  });
});

describe('destinations', () => {
  const ALL = { server: '*', namespace: '*' };
  it.each([
    [[{ name: 'prod', namespace: 'sh*' }], true],
    [[{ server: PROD.server, namespace: 'other' }], false],
    [[{ server: '*', namespace: '!kube-system' }], true],
    [[ALL, { server: '*', namespace: '!shop' }], false],
    [[ALL, { server: `!${PROD.server}`, namespace: '*' }], false],
    [[ALL, { server: `!${PROD.server}`, namespace: 'other' }], true],
    [[ALL, { name: '!prod', namespace: 'other' }], false],
    [[], false],
  ])('%j permit shop on prod: %s', (destinations, expected) => {
    expect(rules({ destinations }).destinationRefusal('shop') === undefined).toBe(expected);
  });
});

describe('kinds', () => {
  const permits = (spec: object, namespace: string) =>
    rules(spec).kindRefusal({ group: '', kind: 'Thing', namespace, name: 'team-a' }) === undefined;
  const thing = (name?: string) => [{ group: '', kind: 'Th*', name }];

  it.each([
    [{}, 'shop', true],
    [{ namespaceResourceWhitelist: [] }, 'shop', false],
    [{ namespaceResourceWhitelist: thing(), namespaceResourceBlacklist: thing() }, 'shop', false],
    [{}, '', false],
    [{ clusterResourceWhitelist: thing('team-*') }, '', true],
    [{ clusterResourceWhitelist: thing('kube-*') }, '', false],
    [{ clusterResourceWhitelist: [{ group: '*', kind: '*' }], clusterResourceBlacklist: thing() }, '', false],
  ])('%j in "%s": %s', (spec, namespace, expected) => expect(permits(spec, namespace)).toBe(expected));
});

describe('service accounts', () => {
  const entry = (namespace: string, defaultServiceAccount: string) => ({
    server: '*',
    namespace,
    defaultServiceAccount,
  });
  const userFor = (destinationServiceAccounts: object[], namespace = 'shop') =>
    rules({ destinationServiceAccounts }).serviceAccountOf(application({ namespace }));

  it('takes the first match, in the destination namespace unless it names another', () => {
    expect(userFor([entry('other', 'a'), entry('sh*', 'b'), entry('*', 'c')])).toBe('system:serviceaccount:shop:b');
    expect(userFor([entry('*', 'ops:a')])).toBe('system:serviceaccount:ops:a');
    expect(userFor([entry('*', 'a')], '')).toBe('system:serviceaccount:argocd:a');
    expect(userFor([entry('other', 'a')])).toBeUndefined();
  });

  it.each(['', '*', 'a:b:c'])('refuses the name "%s"', (name) => {
    expect(() => userFor([entry('*', name)])).toThrow(/invalid defaultServiceAccount/);
  });
});

describe('global projects', () => {
  it('are chosen by label, and never by the project itself', () => {
    const globals = parseGlobalProjects(`
      - {projectName: all}
      - {projectName: team}
      - {projectName: gold, labelSelector: {matchLabels: {tier: gold}}}
      - {projectName: tin, labelSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [gold]}]}}
      - {projectName: unowned, labelSelector: {matchExpressions: [{key: owner, operator: DoesNotExist}]}}`);
    expect(globalProjectsOf(project({}, { tier: 'gold' }), globals)).toEqual(['all', 'gold', 'unowned']);
  });

  it('refuses a setting that it cannot read', () => {
    expect(() => parseGlobalProjects('- {projectName: a, labelSelector: {matchLabel: {}}}')).toThrow(/matchLabel/);
  });

  it('leaves an absent whitelist absent', () => {
    const { spec } = inheriting(project({ sourceRepos: ['a'] }), [
      { sourceRepos: ['b'], namespaceResourceWhitelist: [] },
    ]);
    expect(spec).toEqual({ sourceRepos: ['a', 'b'] });
  });
});
