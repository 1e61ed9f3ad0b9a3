import { describe, expect, it } from 'vitest';
import { Sources } from '../../src/sources/sources.ts';

// `open` does no I/O, so nothing here reaches a disk or a network.
function repositoriesWith(allowFileRepos: boolean) {
  const sources = new Sources({ cacheDir: 'unused', allowFileRepos });
  return { open: (repoURL: string, chart?: string) => sources.open({ repoURL, chart }, 'default') };
}
const refusal = (reason: string, message: unknown = expect.any(String)) => expect.objectContaining({ reason, message });

it.each(['file:///srv/shop', 'FILE:///srv/shop', '/srv/shop', './shop', '../shop'])(
  'takes %s only when allowed',
  (url) => {
    expect(() => repositoriesWith(false).open(url)).toThrow(refusal('FileRepoForbidden'));
    expect(repositoriesWith(true).open(url).url).toMatch(/^file:\/\/\/.*shop$/);
  },
);

it.each([
  '',
  'ext::true',
  'fd::7',
  'https::git.example.com/shop',
  'ftp://git.example.com/shop',
  'oci://registry.example.com',
  'oci://registry.example.com/shop:1.0',
  'oci://registry.example.com/team/../shop',
  'git.example.com/team/shop',
  '--version',
  '-v@git.example.com:shop',
  'git@-v:shop',
  'git@git.example.com:-v',
  'ssh://-v/shop',
  'ssh://%2Dv/shop',
  'ssh://-v@git.example.com/shop',
  'file://shop/relative',
  'https://git.example.com/a\nb',
  'https://me:a%0Ab@git.example.com/shop',
])('always refuses %j', (url) => {
  expect(() => repositoriesWith(true).open(url)).toThrow(refusal('InvalidRepoUrl'));
});

it.each([
  'https://me:hunter2/x@git.example.com/shop',
  'https://me:12/hunter2@git.example.com/shop',
  'https://hunter2/x@git.example.com/shop',
  'https://me:hunter2#x@git.example.com/shop',
  'https://git.example.com/shop?token=hunter2',
  'ssh://me:hunter2@git.example.com/shop',
  'me:hunter2@git.example.com:shop',
  'htps://me:hunter2@git.example.com/shop',
  'oci://me:hunter2@registry.example.com/shop',
])('refuses %s without showing the secret', (url) => {
  expect(() => repositoriesWith(true).open(url)).toThrow(
    refusal('InvalidRepoUrl', expect.not.stringContaining('hunter2')),
  );
});

it.each([
  ['https://me:hunter2@git.example.com/shop.git', 'https://git.example.com/shop.git'],
  ['https://hunter2@git.example.com/@team/shop', 'https://git.example.com/@team/shop'],
  [' git@git.example.com:Team/shop.git ', 'git@git.example.com:Team/shop.git'],
  ['ssh://git@git.example.com:2222/shop', 'ssh://git@git.example.com:2222/shop'],
])('shows %j as %s', (url, shown) => {
  expect(repositoriesWith(false).open(url).url).toBe(shown);
});

it.each([
  ['https://me:hunter2@charts.example.com/stable/?sig=hunter2', 'https://charts.example.com/stable/web'],
  ['registry.example.com:5000/charts', 'oci://registry.example.com:5000/charts/web'],
  ['oci://registry.example.com/', 'oci://registry.example.com/web'],
])('shows a chart in %j as %s', (url, shown) => {
  expect(repositoriesWith(false).open(url, 'web')).toMatchObject({ kind: 'chart', url: shown });
});

it.each(['file:///srv/charts', 's3://charts', 'git@git.example.com:shop', 'https://hunter2/x@charts.example.com'])(
  'takes no chart from %s',
  (url) => {
    expect(() => repositoriesWith(true).open(url, 'web')).toThrow(
      refusal('InvalidRepoUrl', expect.not.stringContaining('hunter2')),
    );
  },
);

describe('a mirror', () => {
  const repositories = repositoriesWith(true);

  it.each([
    ['https://git.example.com/team/shop', 'https://GIT.example.com/Team/Shop.git'],
    ['git@git.example.com:team/shop.git', 'ssh://git@git.example.com/team/shop'],
    ['/srv/my shop/', 'file:///srv/my%20shop'],
  ])('is shared by %s and %s', (one, other) => {
    expect(repositories.open(one)).toBe(repositories.open(other));
  });

  it.each([
    ['file:///srv/shop', 'file:///srv/Shop'],
    ['/srv/shop', '/srv/shop.git'],
    ['https://git.example.com/shop', 'https://me:secret@git.example.com/shop'],
    ['https://me:secret@git.example.com/shop', 'https://me:SECRET@git.example.com/shop'],
  ])('is not shared by %s and %s', (one, other) => {
    expect(repositories.open(one)).not.toBe(repositories.open(other));
  });
});
