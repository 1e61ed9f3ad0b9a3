import type { Credentials } from './credentials/credentials.ts';

/** How to reach one cluster, and as whom. */
export interface Connection extends Endpoint {
  /** The context's name, or `in-cluster`. */
  name: string;
  /** The context's namespace, or `default`. */
  namespace: string;
  /** Absent for an anonymous user. Clients that share a connection share its sign-in. */
  credentials?: Credentials;
  impersonate?: Impersonation;
  disableCompression?: boolean;
}

export interface Endpoint {
  /** An http or https URL. It may have a path, as behind Rancher. */
  server: string;
  /** PEM. Node's own roots are trusted when this is absent. */
  certificateAuthority?: string;
  /** The name that the server's certificate must have, when it is not the URL's host. */
  tlsServerName?: string;
  insecureSkipTlsVerify?: boolean;
  /** An http, https or socks5 URL. */
  proxyUrl?: string;
}

export interface Impersonation {
  user: string;
  uid?: string;
  groups?: string[];
  extra?: Record<string, string[]>;
}

/** Both in PEM. */
export interface ClientCertificate {
  cert: string;
  key: string;
}
