import { expect, it } from 'vitest';
import { proxyFromEnv } from '../../src/kube/transport/proxy-env.ts';

const PROXY = 'http://proxy.example:3128';

it.each([
  ['https://api.example', { HTTPS_PROXY: PROXY, https_proxy: 'http://other.example' }, PROXY],
  ['https://api.example', { https_proxy: 'proxy.example:3128' }, PROXY],
  ['https://api.example', { HTTP_PROXY: PROXY }, undefined],
  ['http://api.example', { HTTP_PROXY: PROXY }, PROXY],
  ['https://api.example', { HTTPS_PROXY: PROXY, no_proxy: 'api.example' }, undefined],
  ['https://localhost:6443', { HTTPS_PROXY: PROXY }, undefined],
  ['https://127.0.0.2:6443', { HTTPS_PROXY: PROXY }, undefined],
  ['https://[::1]:6443', { HTTPS_PROXY: PROXY }, undefined],
])('%s with %j uses %s', (server, env, proxy) => {
  expect(proxyFromEnv(server, env)).toBe(proxy);
});

it.each([
  ['*', 'api.example', true],
  ['other.example, API.example', 'api.example', true],
  ['corp.example', 'api.corp.example', true],
  ['corp.example', 'notcorp.example', false],
  ['.corp.example', 'corp.example', false],
  ['*.corp.example', 'api.corp.example', true],
  ['api.example:443', 'api.example', true],
  ['api.example:443', 'api.example:6443', false],
  ['192.0.2.0/25', '192.0.2.1', true],
  ['192.0.2.0/25', '192.0.2.129', false],
  ['192.0.2.1:6443', '192.0.2.1:6443', true],
  ['2.1', '192.0.2.1', false],
  ['2001:db8::/32', '[2001:db8::1]', true],
  ['[2001:db8::1]:6443', '[2001:db8:0::1]:6443', true],
  [',192.0.2.0/99,/,:,2001:db8::/32', '192.0.2.1', false],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, host, exempt) => {
  expect(proxyFromEnv(`https://${host}`, { HTTPS_PROXY: PROXY, NO_PROXY })).toBe(exempt ? undefined : PROXY);
});
