import type { OutgoingHttpHeaders } from 'node:http';
import { dig } from '../../model/json.ts';
import { explain } from '../../model/problem.ts';
import { jsonOrNothing } from '../json-or-nothing.ts';
import { DEFAULT_TIMING } from '../timing.ts';
import { readText } from '../transport/exchange.ts';
import { Http1Pool } from '../transport/http1.ts';
import { proxyFromEnv } from '../transport/proxy-env.ts';
import { type CredentialSource, credentialsFailed } from './credentials.ts';

export interface OidcTokens {
  idToken?: string;
  refreshToken?: string;
}

export interface OidcProvider {
  issuerUrl: string;
  clientId: string;
  clientSecret?: string;
  certificateAuthority?: string;
  env: NodeJS.ProcessEnv;
  /** Many issuers take a refresh token only once, so the tokens are kept where kubectl reads and writes them too. */
  store: { read: () => Promise<OidcTokens>; write: (tokens: Required<OidcTokens>) => Promise<void> };
}

const EARLY_MS = 10_000;
const SIGN_IN_AGAIN = 'Sign in again, to put new tokens in the kubeconfig.';

/** kubectl's `oidc` auth-provider: an ID token, traded for a new one when it expires. */
export function oidc(provider: OidcProvider): CredentialSource {
  return async (signal) => {
    let { idToken = '', refreshToken } = await provider.store.read();
    if (expiryOf(idToken) <= Date.now()) {
      if (!refreshToken) throw credentialsFailed('The id-token has expired, with no refresh-token.', SIGN_IN_AGAIN);
      ({ idToken, refreshToken } = await refresh(provider, refreshToken, signal));
      await provider.store.write({ idToken, refreshToken });
    }
    return { token: idToken, expiresAt: expiryOf(idToken) };
  };
}

/** Checking the signature is the API server's job. A token that cannot be read counts as expired. */
function expiryOf(idToken: string): number {
  const [, claims = ''] = idToken.split('.');
  const seconds = dig(jsonOrNothing(Buffer.from(claims, 'base64url').toString()), 'exp');
  return typeof seconds === 'number' ? seconds * 1000 - EARLY_MS : 0;
}

async function refresh(provider: OidcProvider, spent: string, signal: AbortSignal): Promise<Required<OidcTokens>> {
  const { issuerUrl, clientId, clientSecret = '' } = provider;
  const settings = await ask(provider, `${issuerUrl.replace(/\/$/, '')}/.well-known/openid-configuration`, { signal });
  const tokenUrl = dig(settings, 'token_endpoint');
  if (typeof tokenUrl !== 'string') {
    throw credentialsFailed(`${issuerUrl} is not an OpenID issuer.`, 'Correct idp-issuer-url in the kubeconfig.');
  }

  // Issuers differ in where they want the client's name and secret, so both places are tried, as kubectl does.
  const grant = { grant_type: 'refresh_token', refresh_token: spent };
  const authorization = `Basic ${btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`)}`;
  let answer = await ask(provider, tokenUrl, { form: grant, headers: { authorization }, signal });
  if (!dig(answer, 'access_token') && !dig(answer, 'id_token')) {
    const form = { ...grant, client_id: clientId, ...(clientSecret && { client_secret: clientSecret }) };
    answer = await ask(provider, tokenUrl, { form, signal });
  }

  const [idToken, refreshToken, error] = ['id_token', 'refresh_token', 'error'].map((field) => dig(answer, field));
  if (typeof idToken !== 'string') {
    const why = typeof error === 'string' ? ` (${error})` : '';
    throw credentialsFailed(`${issuerUrl} gave no new id-token${why}.`, SIGN_IN_AGAIN);
  }
  return { idToken, refreshToken: typeof refreshToken === 'string' && refreshToken ? refreshToken : spent };
}

interface Question {
  form?: Record<string, string>;
  headers?: OutgoingHttpHeaders;
  signal: AbortSignal;
}

async function ask(provider: OidcProvider, server: string, { form, headers, signal }: Question): Promise<unknown> {
  const { certificateAuthority, env } = provider;
  const { connectMs, discoveryMs } = DEFAULT_TIMING;
  try {
    const { pathname, search } = new URL(server);
    const endpoint = { server, certificateAuthority, proxyUrl: proxyFromEnv(server, env) };
    const answer = await new Http1Pool({ endpoint, connectMs, closed: signal }).send({
      method: form ? 'POST' : 'GET',
      path: pathname + search,
      headers: { ...headers, connection: 'close', 'content-type': 'application/x-www-form-urlencoded' },
      body: form && new URLSearchParams(form).toString(),
      silenceMs: discoveryMs,
    });
    return jsonOrNothing(await readText(answer));
  } catch (error) {
    throw credentialsFailed(
      `The id-token could not be refreshed. ${explain(error).message}`,
      'Check idp-issuer-url and idp-certificate-authority in the kubeconfig.',
    );
  }
}
