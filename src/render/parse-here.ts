import { parseManifestTexts } from '../model/manifests.ts';
import { parseYaml } from '../model/yaml.ts';
import type { Parser } from './job.ts';

export const parserHere: Parser = {
  manifests: async (texts) => parseManifestTexts(texts),
  yaml: async (text, file) => parseYaml(text, file),
};
