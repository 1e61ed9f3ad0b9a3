import { BlockList, isIP } from 'node:net';
import { addressOf, type HostPort } from './address.ts';

const NEVER_PROXIED = ['127.0.0.0/8', '::1'];

/**
 * The proxy that the environment names for a server, by Go's rules, which are kubectl's.
 * npm's libraries for this know no address ranges, and the NO_PROXY of a cluster is mostly ranges.
 */
export function proxyFromEnv(server: string, env: NodeJS.ProcessEnv): string | undefined {
  const url = new URL(server);
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const proxy = read(url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  if (!proxy || url.hostname === 'localhost') return undefined;
  if (isExempt(url, [...NEVER_PROXIED, read('NO_PROXY')].join(','))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

export function isExempt(url: URL, noProxy: string): boolean {
  return noProxy
    .toLowerCase()
    .split(',')
    .some((entry) => covers(entry.trim(), addressOf(url)));
}

function covers(entry: string, { host, port }: HostPort): boolean {
  if (entry === '*') return true;
  const [, name = entry, onlyPort] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (!name || (onlyPort && Number(onlyPort) !== port)) return false;
  if (isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

/** The range is one address, or a block such as `10.96.0.0/12`. */
function inRange(ip: string, range: string): boolean {
  const [family, width] = isIP(ip) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  const [, base = range, bits = width] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  if (isIP(base) !== isIP(ip) || Number(bits) > width) return false;
  const block = new BlockList();
  block.addSubnet(base, Number(bits), family);
  return block.check(ip, family);
}
