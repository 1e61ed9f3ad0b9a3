import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TestProject } from 'vitest/node';
import { healthOf } from '../../src/health/health.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { loadConnection } from '../../src/kube/kubeconfig.ts';
import { CRDS } from '../../src/kube/resource.ts';
import { customResourceDefinitions } from '../../src/model/argo/crds.ts';
import { parseManifests } from '../../src/model/manifests.ts';
import type { KubeObject } from '../../src/model/object.ts';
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
  await install(await applicationCrds(), sandbox.kubeconfig);
  project.provide('kubeconfig', sandbox.kubeconfig);
  project.provide('auditLog', sandbox.auditLog);
  project.provide('sandbox', { dir: sandbox.dir, server: sandbox.server });
  return () => sandbox.stop();
}

/** Davit's own, except in the conformance run, which repeats the controller's tests under Argo CD's. */
async function applicationCrds(): Promise<KubeObject[]> {
  const data = process.env.DAVIT_CONFORMANCE_DATA;
  if (!data) return customResourceDefinitions();
  const folder = join(data, 'crds', 'argo-cd');
  const texts = await Promise.all((await readdir(folder)).map((file) => readFile(join(folder, file), 'utf8')));
  return texts.flatMap((text) => parseManifests(text, folder)).map(({ object }) => object);
}

async function install(crds: KubeObject[], kubeconfig: string): Promise<void> {
  const client = new KubeClient(await loadConnection({ kubeconfig }));
  for (const crd of crds) await client.apply(CRDS, crd);
  while ((await client.list(CRDS)).some((crd) => healthOf(crd)?.status !== 'Healthy')) await sleep(50);
  client.close();
}
