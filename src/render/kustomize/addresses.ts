/** A folder in a Git repository. */
export interface RemoteBase {
  url: string;
  /** Empty for the default branch. */
  revision: string;
  path: string;
}

const ADDRESS =
  /^(?:git::)?(?<host>(?:https?|ssh):\/\/[^/]+\/|[\w.-]+@[\w.-]+[:/]|github\.com[:/])(?<rest>[^?]*)(?<query>.*)$/is;
/** Where the repository's part of an address ends, in the order in which Kustomize looks. */
const REPOSITORY_ENDS = [/^.*?_git\/[^/]+/, /^.*?(?=\/\/)/, /^.*?\.git(?=\/|$)/, /^[^/]+\/[^/]+/];

export function isWebAddress(entry: string): boolean {
  return /^https?:\/\//i.test(entry);
}

/** Kustomize downloads an address before it tries Git. Here its look decides, so that each has one meaning. */
export function remoteBaseIn(entry: string): RemoteBase | undefined {
  const { host = '', rest = '', query = '' } = ADDRESS.exec(entry)?.groups ?? {};
  const parameters = new URLSearchParams(query);
  const revision = parameters.get('ref') ?? parameters.get('version') ?? '';
  const isMarkedAsGit = revision !== '' || /_git\/|\/\/|\.git(?:\/|$)/.test(rest) || /^[^/]+\/[^/]+\/?$/.test(rest);
  const isOnHub = /\b(?:github\.com|gitlab\.com|bitbucket\.org)\/$/i.test(host) && !/\/(?:raw|releases)\//.test(rest);
  if (isWebAddress(entry) && (/\.(?:ya?ml|json)$/i.test(rest) || !(isMarkedAsGit || isOnHub))) return undefined;
  const repository = REPOSITORY_ENDS.map((end) => end.exec(rest)?.[0]).find(Boolean);
  if (repository === undefined) return undefined;
  const start = /^github\.com/i.test(host) ? 'https://github.com/' : host.replace(/^([^:/]+)\/$/, '$1:');
  return { url: start + repository, revision, path: rest.slice(repository.length).replace(/^\/+/, '') };
}
