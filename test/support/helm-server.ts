import { createHash } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { type Header, pack } from 'tar-stream';
import { stringifyYaml } from '../../src/model/yaml.ts';
import { basic, serveHttp, type Tls } from './http-server.ts';

export const sha256 = (bytes: Buffer): string => createHash('sha256').update(bytes).digest('hex');

/** By path: a file's content, or the header of any other entry. */
export type Entries = Record<string, string | Partial<Header>>;

export function tarOf(entries: Entries): Promise<Buffer> {
  const tar = pack();
  for (const [name, entry] of Object.entries(entries)) {
    if (typeof entry === 'string') tar.entry({ name }, entry);
    else tar.entry({ name, ...entry });
  }
  tar.finalize();
  return buffer(tar as AsyncIterable<Buffer>);
}

export const tgzOf = async (entries: Entries): Promise<Buffer> => gzipSync(await tarOf(entries));

/** A chart of one ConfigMap, `chart`, that holds its version. */
export function chartOf(name: string, version: string, more: Entries = {}): Promise<Buffer> {
  return tgzOf({
    [`${name}/Chart.yaml`]: stringifyYaml({ apiVersion: 'v2', name, version }),
    [`${name}/version`]: version,
    [`${name}/templates/map.yaml`]: `{apiVersion: v1, kind: ConfigMap, metadata: {name: chart}, data: {version: "{{ .Chart.Version }}"}}`,
    ...more,
  });
}

/** A Helm repository is only files behind a web server. */
export async function serveCharts(tls?: Tls) {
  const entries: Record<string, object[]> = {};
  const served = {
    files: new Map<string, Buffer>(),
    requests: [] as { path: string; authorization?: string }[],
    /** Set it to `user:password` to require those. */
    login: undefined as string | undefined,
    /** Runs before each request is served, and may end it. */
    intercept: undefined as ((request: IncomingMessage, response: ServerResponse) => unknown) | undefined,

    /** `entry` is laid over the chart's entry in the index. */
    async publish(
      name: string,
      version: string,
      { archive, ...entry }: { archive?: Buffer; urls?: string[]; digest?: string } = {},
    ) {
      const bytes = archive ?? (await chartOf(name, version));
      const file = `${name}-${version}.tgz`;
      served.files.set(`/charts/${file}`, bytes);
      entries[name] = [{ name, version, urls: [file], digest: sha256(bytes), ...entry }, ...(entries[name] ?? [])];
      served.files.set('/charts/index.yaml', Buffer.from(stringifyYaml({ apiVersion: 'v1', entries })));
    },
  };
  const { origin, port, close } = await serveHttp((request, response) => {
    const { url: path = '', headers } = request;
    served.requests.push({ path, authorization: headers.authorization });
    served.intercept?.(request, response);
    if (response.headersSent) return;
    const file = served.files.get(path.replace(/\?.*/, ''));
    const etag = file && `"${sha256(file)}"`;
    if (served.login && headers.authorization !== basic(served.login)) response.writeHead(401).end();
    else if (!file) response.writeHead(404).end();
    else if (headers['if-none-match'] === etag) response.writeHead(304).end();
    else if (headers['accept-encoding'] !== 'gzip') response.writeHead(200, { etag }).end(file);
    else response.writeHead(200, { etag, 'content-encoding': 'gzip' }).end(gzipSync(file));
  }, tls);
  return Object.assign(served, { url: `${origin}/charts`, port, close });
}
