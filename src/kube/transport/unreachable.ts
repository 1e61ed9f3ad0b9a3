import { codeOf, Problem } from '../../model/problem.ts';

/**
 * - `connecting`: no connection was made, so nothing was sent.
 * - `refused`: the server turned the request away unread, as it does when it shuts down.
 * - `lost`: the connection broke. The request may have been carried out.
 * - `silent`: no answer came in time. The request may have been carried out.
 */
export type Stage = 'connecting' | 'refused' | 'lost' | 'silent';

interface Diagnosis {
  cause: string;
  fix: string;
  /** Whether the same request could well succeed a moment later. */
  passing?: boolean;
}

/** A request got no answer. */
export class Unreachable extends Problem {
  readonly stage: Stage;
  readonly passing: boolean;

  constructor(place: string, stage: Stage, { cause, fix, passing = false }: Diagnosis) {
    super({ reason: 'ClusterUnreachable', message: `Cannot reach ${place}: ${cause}.`, fix });
    this.stage = stage;
    this.passing = passing;
  }
}

const CHECK_NETWORK = 'Check the address, and any VPN, firewall or proxy on the way.';
const CHECK_HEALTH = 'Check the health of the API server and of the network to it, then try again.';

const UNKNOWN_AUTHORITY: Diagnosis = {
  cause: 'its certificate is not signed by a trusted authority',
  fix: 'Set certificate-authority in the kubeconfig. If the cluster was rebuilt, get its new kubeconfig.',
};
const NOT_TLS: Diagnosis = { cause: 'it does not speak TLS', fix: 'Check the scheme and the port of its URL.' };
const NO_ROUTE: Diagnosis = { cause: 'there is no route to it', fix: CHECK_NETWORK, passing: true };

const BY_CODE: Record<string, Diagnosis> = {
  ECONNREFUSED: {
    cause: 'the connection was refused',
    fix: 'Check that it is running, and that the address and port are right.',
    passing: true,
  },
  ECONNRESET: { cause: 'it closed the connection', fix: CHECK_NETWORK, passing: true },
  EHOSTUNREACH: NO_ROUTE,
  ENETUNREACH: NO_ROUTE,
  ENOTFOUND: { cause: 'its host name is not known', fix: CHECK_NETWORK },
  EAI_AGAIN: { cause: 'its host name could not be looked up', fix: 'Check the network and its DNS.', passing: true },
  CERT_HAS_EXPIRED: { cause: 'its certificate has expired', fix: "Renew it, or correct this machine's clock." },
  CERT_NOT_YET_VALID: { cause: 'its certificate is not valid yet', fix: "Correct this machine's clock." },
  CERT_SIGNATURE_FAILURE: UNKNOWN_AUTHORITY,
  DEPTH_ZERO_SELF_SIGNED_CERT: UNKNOWN_AUTHORITY,
  SELF_SIGNED_CERT_IN_CHAIN: UNKNOWN_AUTHORITY,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNKNOWN_AUTHORITY,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNKNOWN_AUTHORITY,
  ERR_TLS_CERT_ALTNAME_INVALID: {
    cause: 'its certificate is for another name',
    fix: 'Use an address that the certificate lists, or set tls-server-name in the kubeconfig.',
  },
  ERR_SSL_WRONG_VERSION_NUMBER: NOT_TLS,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: NOT_TLS,
  ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED: {
    cause: 'it wants a client certificate',
    fix: 'Set client-certificate and client-key in the kubeconfig.',
  },
};

export function cannotConnect(place: string, error: unknown): Problem {
  if (error instanceof Problem) return error;
  const known = BY_CODE[codeOf(error) ?? ''];
  return new Unreachable(place, 'connecting', known ?? { cause: wordsOf(error), fix: CHECK_NETWORK });
}

export function connectTimedOut(place: string, ms: number): Unreachable {
  return new Unreachable(place, 'connecting', { cause: `no connection within ${ms / 1000} s`, fix: CHECK_NETWORK });
}

export function turnedAway(place: string): Unreachable {
  return new Unreachable(place, 'refused', { cause: 'it takes no new requests', fix: CHECK_HEALTH, passing: true });
}

export function connectionLost(place: string, error?: unknown): Problem {
  if (error instanceof Problem) return error;
  const cause = `the connection was lost before the answer was complete${error ? ` (${wordsOf(error)})` : ''}`;
  return new Unreachable(place, 'lost', { cause, fix: CHECK_HEALTH, passing: true });
}

export function noAnswer(place: string, ms: number): Unreachable {
  return new Unreachable(place, 'silent', { cause: `no answer within ${ms / 1000} s`, fix: CHECK_HEALTH });
}

/** OpenSSL's errors keep their readable part in `reason`. */
function wordsOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return 'reason' in error && typeof error.reason === 'string' ? error.reason : error.message;
}
