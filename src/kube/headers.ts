import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import manifest from '../../package.json' with { type: 'json' };
import { Problem } from '../model/problem.ts';
import type { Connection } from './connection.ts';

/** What every request on a connection says, apart from its credentials. */
export function commonHeaders({ impersonate }: Connection): OutgoingHttpHeaders {
  const headers: OutgoingHttpHeaders = { 'user-agent': `davit/${manifest.version}`, accept: 'application/json' };
  if (!impersonate) return headers;
  const { user, uid, groups, extra = {} } = impersonate;
  headers['impersonate-user'] = headerValue(user);
  if (uid) headers['impersonate-uid'] = headerValue(uid);
  if (groups?.length) headers['impersonate-group'] = groups.map(headerValue);
  for (const [key, values] of Object.entries(extra)) {
    const escaped = encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
    headers[`impersonate-extra-${escaped.toLowerCase()}`] = values.map(headerValue);
  }
  return headers;
}

/** Node writes a header one byte a character, and Kubernetes reads it as UTF-8. */
function headerValue(text: string): string {
  // A header that is empty or malformed is dropped on the way, and the request would run with Davit's own rights.
  if (text && text === text.trim() && !/\p{Cc}/u.test(text)) return Buffer.from(text).toString('latin1');
  throw new Problem({
    reason: 'InvalidName',
    message: `Cannot impersonate ${JSON.stringify(text)}.`,
    fix: 'Use a name that is not empty, with no control characters and no spaces around it.',
  });
}

/** The server's warnings, such as that an API is deprecated. Each has the form `299 - "text"`. */
export function warningsIn({ warning }: IncomingHttpHeaders): string[] {
  if (!warning) return [];
  const quoted = Buffer.from(warning, 'latin1')
    .toString()
    .matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g);
  return [...quoted].map(([, text = '']) => text.replace(/\\(.)/g, '$1'));
}
