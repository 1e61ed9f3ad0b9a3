import { expect, it } from 'vitest';
import { normalizeRepoUrl } from '../../src/model/repo-url.ts';

it.each([
  [' https://Git.Example.com/Team/Shop.git\n', 'https://git.example.com/team/shop'],
  ['https://git.example.com:8443/shop.git.git', 'https://git.example.com:8443/shop.git'],
  ['https://me@git.example.com/shop', 'https://me@git.example.com/shop'],
  ['git@git.example.com:team/shop.git', 'git@git.example.com/team/shop'],
  ['ssh://git@git.example.com/team/shop', 'git@git.example.com/team/shop'],
  ['ssh://git@git.example.com:2222/team/shop', 'git@git.example.com:2222/team/shop'],
  ['https://git.example.com/team/*', 'https://git.example.com/team/*'],
])('normalises %j to %s', (url, expected) => {
  expect(normalizeRepoUrl(url)).toBe(expected);
});
