import type { TestProject } from 'vitest/node';
import { installPrograms } from '../../src/programs/install.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** The `bin` folder of the pinned kubectl, Helm and Kustomize, which is first on PATH. */
    tools: string;
    /** The `bin` folder of the pinned Helm 3. */
    helm3: string;
  }
}

export async function setup(project: TestProject): Promise<void> {
  project.provide('tools', await installPrograms('tools', console.error));
  project.provide('helm3', await installPrograms('helm3', console.error));
}
