import type { KubeObject } from '../../src/model/object.ts';

export interface Parts {
  metadata?: object;
  spec?: unknown;
  status?: unknown;
}

export function object(apiVersion: string, kind: string, { metadata, ...rest }: Parts = {}): KubeObject {
  return { apiVersion, kind, metadata: { name: 'web', ...metadata }, ...rest };
}

/** Each is `Type=Status`, or `Type=Status/Reason`. */
export function conditions(...all: string[]) {
  return {
    conditions: all.map((text) => {
      const [type, status, reason] = text.split(/[=/]/);
      return { type, status, reason };
    }),
  };
}
