import { type Explanation, throwIfAny } from '../../model/problem.ts';
import type { Access } from '../../sources/access/access.ts';
import type { ConfigSecret } from '../configuration.ts';

const CLOUD_IDENTITY = 'Give a user name and a password, a token or an SSH key in its place.';

/** Fetching without these would fail for no visible reason, or deploy LFS pointers for files. */
const UNSUPPORTED: Record<string, string> = {
  enableLfs: 'Remove it, and keep the files that apps read out of LFS.',
  gcpServiceAccountKey: CLOUD_IDENTITY,
  useAzureWorkloadIdentity: CLOUD_IDENTITY,
  azureServicePrincipalClientSecret: CLOUD_IDENTITY,
};
/** They tune Argo CD's own workings, and change nothing that is deployed. */
const IGNORED = ['depth', 'webhookManifestCacheWarmDisabled'];
const CREDENTIALS = [
  'username',
  'password',
  'bearerToken',
  'sshPrivateKey',
  'tlsClientCertData',
  'githubAppPrivateKey',
  'gcpServiceAccountKey',
  'useAzureWorkloadIdentity',
  'azureServicePrincipalClientSecret',
];
const FLAGS = ['insecure', 'insecureIgnoreHostKey', 'insecureOCIForceHttp', 'forceHttpBasicAuth'];
const NUMBERS = ['githubAppID', 'githubAppInstallationID'];
const ONE_LINE = ['username', 'password', 'bearerToken'];
/** Each of these needs the other. */
const PAIRS = [
  ['tlsClientCertData', 'tlsClientCertKey'],
  ['githubAppID', 'githubAppPrivateKey'],
] as const;
const TRUE = /^(?:1|t|true)$/i;
const FALSE = /^(?:0|f|false)$/i;

export type Settings = Omit<Access, 'grant' | 'secret'>;

/** A `repository` or `repo-creds` Secret. */
export class RepositorySecret {
  readonly name: string;
  readonly url: string;
  /** Empty if every project may use it. */
  readonly project: string;
  readonly #data: ConfigSecret['data'];
  #settings: Settings | undefined;

  constructor({ metadata, data }: ConfigSecret) {
    this.#data = data;
    this.name = metadata.name;
    this.url = this.#text('url') ?? '';
    this.project = this.#text('project') ?? '';
  }

  get hasCredentials(): boolean {
    return CREDENTIALS.some((field) => this.#isSet(field));
  }

  get warnings(): string[] {
    return [
      ...(this.url ? [] : [`The Secret ${this.name} has no url, so it is not used.`]),
      ...IGNORED.filter((field) => this.#isSet(field)).map(
        (field) => `The Secret ${this.name} sets ${field}, which has no effect.`,
      ),
    ];
  }

  /** Only those that it sets. Throws a Problem if it cannot be used. */
  settings(): Settings {
    if (this.#settings) return this.#settings;
    throwIfAny(this.#faults());
    const [cert, key] = [this.#text('tlsClientCertData'), this.#text('tlsClientCertKey')];
    const settings: Settings = {
      username: this.#text('username'),
      password: this.#text('password'),
      bearerToken: this.#text('bearerToken'),
      sshPrivateKey: this.#text('sshPrivateKey'),
      githubApp: this.#githubApp(),
      clientCertificate: cert && key ? { cert, key } : undefined,
      forceBasicAuth: this.#isSet('forceHttpBasicAuth'),
      insecure: this.#isSet('insecure') || this.#isSet('insecureIgnoreHostKey'),
      plainHttp: this.#isSet('insecureOCIForceHttp'),
      proxy: this.#text('proxy'),
      noProxy: this.#text('noProxy'),
    };
    return (this.#settings = Object.fromEntries(Object.entries(settings).filter(([, value]) => value)));
  }

  #githubApp(): Settings['githubApp'] {
    const [id, privateKey] = [this.#text('githubAppID'), this.#text('githubAppPrivateKey')];
    if (!id || !privateKey) return undefined;
    const installationId = this.#isSet('githubAppInstallationID') ? this.#text('githubAppInstallationID') : undefined;
    return {
      id,
      privateKey,
      installationId,
      apiUrl: this.#text('githubAppEnterpriseBaseUrl') ?? 'https://api.github.com',
    };
  }

  /** No value is quoted: one in the wrong field may be a secret. */
  #faults(): Explanation[] {
    const unsupported = Object.entries(UNSUPPORTED)
      .filter(([field]) => this.#isSet(field))
      .map(([field, fix]) => ({
        reason: 'Unsupported',
        message: `The Secret ${this.name} sets ${field}, which is not supported.`,
        fix,
      }));
    const unless = (isValid: (value: string) => boolean, fields: string[], fault: string): string[] =>
      fields.flatMap((field) => {
        const value = this.#text(field);
        return value === undefined || isValid(value) ? [] : [`${field} ${fault}`];
      });
    const isUrl = (schemes: RegExp) => (value: string) => schemes.test(value) && URL.canParse(value);
    const invalid = [
      ...unless((value) => TRUE.test(value) || FALSE.test(value), FLAGS, 'is neither "true" nor "false"'),
      ...unless((value) => /^\d+$/.test(value), NUMBERS, 'is not a number'),
      ...unless((value) => !/\p{Cc}/u.test(value), ONE_LINE, 'has a line break or another control character in it'),
      ...unless(isUrl(/^(?:https?|socks5):\/\//), ['proxy'], 'is not an http, https or socks5 URL'),
      ...unless(isUrl(/^https?:\/\/[^@]+$/), ['githubAppEnterpriseBaseUrl'], 'is not an HTTP URL'),
      ...PAIRS.filter(([one, other]) => this.#isSet(one) !== this.#isSet(other)).map(
        (pair) => `only one of ${pair.join(' and ')} is set`,
      ),
    ];
    const fix = 'Correct the Secret.';
    return [
      ...unsupported,
      ...invalid.map((fault) => ({ reason: 'InvalidSecret', message: `In the Secret ${this.name}, ${fault}.`, fix })),
    ];
  }

  /** `--from-file` and `echo | base64` leave a line break at the end. A password may end with a space. */
  #text(field: string): string | undefined {
    const value = this.#data[field];
    return (field === 'password' ? value?.replace(/\r?\n$/, '') : value?.trim()) || undefined;
  }

  #isSet(field: string): boolean {
    return !FALSE.test(this.#text(field) ?? 'false');
  }
}
