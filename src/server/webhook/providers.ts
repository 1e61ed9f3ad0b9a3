import { createHash, createHmac, timingSafeEqual } from 'node:crypto';
import { dig } from '../../model/json.ts';

export interface Delivery {
  header(name: string): string | undefined;
  /** As it was sent: signatures cover the bytes. */
  body: Buffer;
}

/** A Git host's way of signing a webhook and of naming the repository in it. */
export interface Provider {
  name: string;
  /** The header by which it is known. */
  header: string;
  /** The keys of argocd-secret that it is checked against. Several are joined with a colon. */
  secretKeys: string[];
  isAuthentic(delivery: Delivery, secret: string): boolean;
  urlsIn(payload: unknown): unknown[];
}

/** In order, since Gitea and Bitbucket Cloud also send the headers of a later one. */
export const PROVIDERS: Provider[] = [
  {
    name: 'Azure DevOps',
    header: 'x-vss-activityid',
    secretKeys: ['webhook.azuredevops.username', 'webhook.azuredevops.password'],
    isAuthentic: (delivery, secret) =>
      isSame(delivery.header('authorization'), `Basic ${Buffer.from(secret).toString('base64')}`),
    urlsIn: (payload) => fieldsOf(dig(payload, 'resource', 'repository'), 'remoteUrl', 'sshUrl'),
  },
  {
    name: 'Gitea',
    header: 'x-gogs-event',
    secretKeys: ['webhook.gogs.secret'],
    isAuthentic: (delivery, secret) => isSame(delivery.header('x-gogs-signature'), hmac(delivery, secret)),
    urlsIn: gitHubUrls,
  },
  {
    name: 'Gitea',
    header: 'x-gitea-event',
    secretKeys: ['webhook.gogs.secret'],
    isAuthentic: (delivery, secret) => isSame(delivery.header('x-gitea-signature'), hmac(delivery, secret)),
    urlsIn: gitHubUrls,
  },
  {
    name: 'GitHub',
    header: 'x-github-event',
    secretKeys: ['webhook.github.secret'],
    isAuthentic: (delivery, secret) =>
      isSame(delivery.header('x-hub-signature-256'), `sha256=${hmac(delivery, secret)}`),
    urlsIn: gitHubUrls,
  },
  {
    name: 'GitLab',
    header: 'x-gitlab-event',
    secretKeys: ['webhook.gitlab.secret'],
    isAuthentic: (delivery, secret) => isSame(delivery.header('x-gitlab-token'), secret),
    urlsIn: (payload) => fieldsOf(dig(payload, 'project'), 'web_url', 'git_http_url', 'git_ssh_url'),
  },
  {
    name: 'Bitbucket Cloud',
    header: 'x-hook-uuid',
    secretKeys: ['webhook.bitbucket.uuid'],
    // Bitbucket shows the id in braces and sends it without.
    isAuthentic: (delivery, secret) =>
      isSame(delivery.header('x-hook-uuid')?.replace(BRACES, ''), secret.replace(BRACES, '')),
    urlsIn: (payload) => [dig(payload, 'repository', 'links', 'html', 'href')],
  },
  {
    name: 'Bitbucket Server',
    header: 'x-event-key',
    secretKeys: ['webhook.bitbucketserver.secret'],
    isAuthentic: (delivery, secret) => isSame(delivery.header('x-hub-signature'), `sha256=${hmac(delivery, secret)}`),
    urlsIn: (payload) => [dig(payload, 'repository', 'links', 'clone')].flat().map((link) => dig(link, 'href')),
  },
];

const BRACES = /[{}]/g;

function gitHubUrls(payload: unknown): unknown[] {
  return fieldsOf(dig(payload, 'repository'), 'html_url', 'clone_url', 'ssh_url');
}

function fieldsOf(object: unknown, ...names: string[]): unknown[] {
  return names.map((name) => dig(object, name));
}

function hmac({ body }: Delivery, secret: string): string {
  return createHmac('sha256', secret).update(body).digest('hex');
}

/** Takes the same time wherever the two differ, and whatever their lengths. */
function isSame(given: string | undefined, expected: string): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return given !== undefined && timingSafeEqual(hash(given), hash(expected));
}
