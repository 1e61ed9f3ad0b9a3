import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { customResourceDefinitions } from '../../src/model/argo/crds.ts';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';

interface Schema {
  type?: string;
  description?: string;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema;
  [PRESERVE]?: boolean;
}

function argoCrd(singular: string): any {
  const data = process.env.DAVIT_CONFORMANCE_DATA;
  if (!data) throw new Error('Set DAVIT_CONFORMANCE_DATA to the folder that holds crds/argo-cd.');
  return load(readFileSync(join(data, 'crds', 'argo-cd', `${singular}.yaml`), 'utf8'));
}

/** All that a node says about its own value: its type, its limits, and how it merges. */
function rulesOf({ description: _d, properties: _p, items: _i, additionalProperties: _a, required, ...rules }: Schema) {
  return { ...rules, required: required?.toSorted() ?? [] };
}

function childrenOf({ properties, items, additionalProperties }: Schema): Record<string, Schema | undefined> {
  return { ...properties, '[]': items, '*': additionalProperties };
}

/** Where the schemas differ, leaving out the objects that Davit's keeps whole and unchecked. */
function differences(argo: Schema | undefined, davit: Schema | undefined, path: string): string[] {
  if (!argo || !davit) return argo === davit ? [] : [`${path} is only in ${argo ? "Argo CD's" : "Davit's"}`];
  const keptWhole = isDeepStrictEqual(rulesOf(davit), { type: 'object', [PRESERVE]: true, required: [] });
  if (keptWhole && argo.type === 'object' && !davit.properties) return [];
  if (!isDeepStrictEqual(rulesOf(argo), rulesOf(davit))) {
    return [`${path} is ${JSON.stringify(rulesOf(davit))}, not ${JSON.stringify(rulesOf(argo))}`];
  }
  const [theirs, ours] = [childrenOf(argo), childrenOf(davit)];
  return Object.keys({ ...theirs, ...ours }).flatMap((key) => differences(theirs[key], ours[key], `${path}.${key}`));
}

const withoutSchemas = (spec: any) => ({
  ...spec,
  versions: spec.versions.map((version: object) => ({ ...version, schema: undefined })),
});
const schemaOf = (crd: any): Schema => crd.spec.versions[0].schema.openAPIV3Schema;

describe.each(['application', 'applicationset', 'appproject'])("Davit's %s CRD", (singular) => {
  const argo = argoCrd(singular);
  const davit = customResourceDefinitions().find(({ metadata }) => metadata.name === argo.metadata.name);

  it("has Argo CD's names, versions, subresources and columns", () => {
    expect(withoutSchemas(davit?.spec)).toEqual(withoutSchemas(argo.spec));
  });

  it("keeps and accepts all that Argo CD's does, and declares no field that it would drop", () => {
    expect(differences(schemaOf(argo), schemaOf(davit), singular)).toEqual([]);
  });

  it('would be caught dropping a field or refusing a value', () => {
    const broken: any = structuredClone(schemaOf(davit));
    delete broken.properties.status;
    broken.properties.kind.maxLength = 3;
    expect(differences(schemaOf(argo), broken, '')).toEqual([
      expect.stringMatching(/^\.kind is .*maxLength/),
      ".status is only in Argo CD's",
    ]);
  });
});
