import { invalidUrl } from '../urls.ts';

export interface OciAddress {
  /** `oci://host/path`. */
  url: string;
  host: string;
  path: string;
}

const ADDRESS = /^(?:oci:\/\/)?((?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?)\/((?:[a-z\d][\w.-]*\/)*[a-z\d][\w.-]*)$/i;

export function parseOciUrl(text: string): OciAddress {
  const [, host = '', path] = ADDRESS.exec(text) ?? [];
  if (path && URL.canParse(`https://${host}`)) {
    return { url: `oci://${host.toLowerCase()}/${path}`, host: host.toLowerCase(), path };
  }
  const fix = 'Write it as oci://host/path. A tag or a digest belongs in targetRevision, and credentials in a Secret.';
  throw invalidUrl(text, 'is not the address of a repository in a registry', fix);
}
