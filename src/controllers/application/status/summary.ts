import type { ApplicationStatus } from '../../../model/argo/application-status.ts';
import { sortedUnique } from '../../../model/collections.ts';
import { kindOf } from '../../../model/identity.ts';
import { dig } from '../../../model/json.ts';
import type { KubeObject } from '../../../model/object.ts';
import type { Redactor } from '../../../model/redactor.ts';

const POD_SPECS = [['spec'], ['spec', 'template', 'spec'], ['spec', 'jobTemplate', 'spec', 'template', 'spec']];

/** One object's share of the app's summary. */
export interface Summary {
  images: string[];
  urls: string[];
}

export function summarize(object: KubeObject | undefined, redactor: Redactor): Summary {
  if (!object) return { images: [], urls: [] };
  const isShown = (text: string): boolean => !redactor.holdsGiven(text);
  return { images: imagesOf(object).filter(isShown), urls: urlsOf(object).filter(isShown) };
}

/** Tools such as Argo CD Image Updater read the images from here. */
export function summaryOf(shares: readonly Summary[]): ApplicationStatus['summary'] {
  const images = sortedUnique(shares.flatMap((share) => share.images));
  const externalURLs = sortedUnique(shares.flatMap((share) => share.urls));
  return {
    images: images.length > 0 ? images : undefined,
    externalURLs: externalURLs.length > 0 ? externalURLs : undefined,
  };
}

function imagesOf(object: KubeObject): string[] {
  const containers = POD_SPECS.flatMap((path) =>
    ['containers', 'initContainers'].flatMap((field) => listAt(object, ...path, field)),
  );
  return containers.map((container) => dig(container, 'image')).filter((image) => typeof image === 'string');
}

function urlsOf(object: KubeObject): string[] {
  if (kindOf(object) !== 'Ingress.networking.k8s.io') return [];
  const secure = listAt(object, 'spec', 'tls').flatMap((entry) => listAt(entry, 'hosts'));
  const hosts = listAt(object, 'spec', 'rules').map((rule) => dig(rule, 'host'));
  return hosts
    .filter((host) => typeof host === 'string')
    .map((host) => `${secure.includes(host) ? 'https' : 'http'}://${host}/`);
}

function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = dig(value, ...path);
  return Array.isArray(found) ? found : [];
}
