import type { ApplicationSource } from '../model/argo/application.ts';

interface HasSources {
  source?: ApplicationSource;
  sources?: ApplicationSource[];
}

export function hasSeveralSources({ sources }: HasSources): boolean {
  return sources !== undefined && sources.length > 0;
}

export function sourcesOf({ source, sources }: HasSources): ApplicationSource[] {
  if (sources?.length) return sources;
  return source ? [source] : [];
}
