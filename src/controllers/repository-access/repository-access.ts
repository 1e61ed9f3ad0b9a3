import type { Access, Keyring } from '../../sources/access/access.ts';
import type { ConfigSecret, Configuration } from '../configuration.ts';
import type { Log } from '../runtime/log.ts';
import { comparable, isBelow } from './matching.ts';
import { RepositorySecret } from './secret.ts';

interface Entry {
  secret: RepositorySecret;
  /** Comparable. */
  url: string;
}

type Stores = Pick<Configuration, 'configMap' | 'secretsOfType'>;

/** Finds a project's credentials for a repository in Argo CD's Secrets. The configuration must be ready. */
export class RepositoryAccess implements Keyring {
  readonly permits: Keyring['permits'];
  readonly #configuration: Stores;
  readonly #log: Pick<Log, 'warn'>;
  readonly #entries = new WeakMap<ConfigSecret, Entry>();

  constructor(configuration: Stores, permits: Keyring['permits'], log: Pick<Log, 'warn'>) {
    this.permits = permits;
    this.#configuration = configuration;
    this.#log = log;
  }

  accessTo(repoUrl: string, project: string): Access {
    const url = comparable(repoUrl);
    // A Secret for OCI charts names the registry or a path in it, and each chart is a repository below that.
    const covers = repoUrl.startsWith('oci://') ? isBelow : (one: string, other: string) => one === other;
    const own = this.#best('repository', project, (entry) => covers(url, entry.url));
    const template = own?.secret.hasCredentials
      ? undefined
      : this.#best('repo-creds', project, (entry) => isBelow(url, entry.url));
    // It says what each Secret is for and not what is in it, so that a mirror outlasts new credentials and a new name.
    const purposes = [own, template].map((entry) => entry && [entry.url, entry.secret.project]);
    return {
      ...template?.secret.settings(),
      ...own?.secret.settings(),
      grant: own || template ? JSON.stringify(purposes) : '',
      secret: (template ?? own)?.secret.name,
      knownHosts: this.#configuration.configMap('argocd-ssh-known-hosts-cm').ssh_known_hosts,
      authorities: this.#configuration.configMap('argocd-tls-certs-cm'),
    };
  }

  /** The longest URL wins, then the project's own Secret, then the first by name. */
  #best(type: 'repository' | 'repo-creds', project: string, matches: (entry: Entry) => boolean): Entry | undefined {
    return this.#configuration
      .secretsOfType(type)
      .map((secret) => this.#entryOf(secret))
      .filter((entry) => entry.url !== '' && ['', project].includes(entry.secret.project) && matches(entry))
      .sort(
        (a, b) =>
          b.url.length - a.url.length ||
          b.secret.project.length - a.secret.project.length ||
          a.secret.name.localeCompare(b.secret.name),
      )[0];
  }

  #entryOf(stored: ConfigSecret): Entry {
    const known = this.#entries.get(stored);
    if (known) return known;
    const secret = new RepositorySecret(stored);
    for (const warning of secret.warnings) this.#log.warn({ secret: secret.name }, warning);
    const entry = { secret, url: comparable(secret.url) };
    this.#entries.set(stored, entry);
    return entry;
  }
}
