import type { TestProject } from 'vitest/node';
import type { SandboxAddress } from '../../src/sandbox/credentials.ts';
import { startSandbox } from '../../src/sandbox/sandbox.ts';

declare module 'vitest' {
  interface ProvidedContext {
    /** The path of an administrator's kubeconfig for the shared sandbox. */
    kubeconfig: string;
    /** The path of its audit log. */
    auditLog: string;
    /** For `signIn`, to act as another user. */
    sandbox: SandboxAddress;
  }
}

export async function setup(project: TestProject): Promise<() => Promise<void>> {
  const sandbox = await startSandbox({ auditLog: true, onProgress: console.error });
  project.provide('kubeconfig', sandbox.kubeconfig);
  project.provide('auditLog', sandbox.auditLog);
  project.provide('sandbox', { dir: sandbox.dir, server: sandbox.server });
  return () => sandbox.stop();
}
