import { createSecureContext } from 'node:tls';
import { explain, Problem } from '../../model/problem.ts';
import type { ClientCertificate } from '../connection.ts';

export interface Credential {
  token?: string;
  basic?: { username: string; password: string };
  certificate?: ClientCertificate;
  /** In milliseconds since the epoch. Without it, the credential is used until the server refuses it. */
  expiresAt?: number;
}

/** Asked for the first request, when the last answer has expired, and when the server has refused it. */
export type CredentialSource = (signal: AbortSignal) => Credential | Promise<Credential>;

/** A credential in the form that a request needs. */
export interface Proof {
  authorization: string | undefined;
  certificate: ClientCertificate | undefined;
  expiresAt: number;
}

/** Keeps what a source last gave. The secrets are in private fields, so a connection that is logged shows none. */
export class Credentials {
  readonly #source: CredentialSource;
  #proof: Proof | undefined;
  #asking: Promise<Proof> | undefined;

  constructor(source: CredentialSource) {
    this.#source = source;
  }

  current(signal: AbortSignal): Proof | Promise<Proof> {
    if (this.#proof && Date.now() < this.#proof.expiresAt) return this.#proof;
    return (this.#asking ??= this.#ask(signal).finally(() => (this.#asking = undefined)));
  }

  /** Whether there is something else to try. Requests that were refused together ask the source once. */
  async replace(refused: Proof, signal: AbortSignal): Promise<boolean> {
    if (this.#proof === refused) this.#proof = undefined;
    const { authorization, certificate } = await this.current(signal);
    return authorization !== refused.authorization || certificate?.cert !== refused.certificate?.cert;
  }

  async #ask(signal: AbortSignal): Promise<Proof> {
    const credential = await this.#source(signal);
    const { certificate, expiresAt = Infinity } = credential;
    if (certificate) checkKeyPair(certificate);
    return (this.#proof = { authorization: authorizationOf(credential), certificate, expiresAt });
  }
}

export const CREDENTIALS_FAILED = 'CredentialsFailed';

export function credentialsFailed(message: string, fix: string): Problem {
  return new Problem({ reason: CREDENTIALS_FAILED, message, fix });
}

function authorizationOf({ token, basic }: Credential): string | undefined {
  if (!token) return basic && `Basic ${Buffer.from(`${basic.username}:${basic.password}`).toString('base64')}`;
  if (/^[ -~]+$/.test(token.trim())) return `Bearer ${token.trim()}`;
  throw credentialsFailed(
    'The token is blank, or holds a line break or a character that is not ASCII.',
    'Copy it again, as one line.',
  );
}

function checkKeyPair(certificate: ClientCertificate): void {
  try {
    createSecureContext(certificate);
  } catch (error) {
    throw credentialsFailed(
      `The client certificate and its key cannot be used: ${explain(error).message}.`,
      'Check that both are PEM, that they belong together, and that the key has no passphrase.',
    );
  }
}
