import type { ConfigSecret, Entries } from '../../src/controllers/configuration.ts';
import { RepositoryAccess } from '../../src/controllers/repository-access/repository-access.ts';
import type { Keyring } from '../../src/sources/access/access.ts';

/** The controller's keyring over these Secrets, by name. One with `type: 'repo-creds'` has that label. */
export function keyringOf(secrets: Record<string, Entries>, permits: Keyring['permits'] = async () => true) {
  const stored = Object.entries(secrets).map(([name, data]) => ({ metadata: { name }, data }) as ConfigSecret);
  const configuration = {
    configMap: () => ({}),
    secretsOfType: (type: string) => stored.filter(({ data }) => (data.type ?? 'repository') === type),
  };
  const warnings: string[] = [];
  const keyring = new RepositoryAccess(configuration, permits, { warn: (_, message) => warnings.push(message) });
  return Object.assign(keyring, { warnings });
}
