// For *.cluster.test.ts files: the sandbox that they all share.
import { inject } from 'vitest';
import { type ClientOptions, KubeClient } from '../../src/kube/client.ts';
import { loadConnection } from '../../src/kube/kubeconfig.ts';
import { NAMESPACES } from '../../src/kube/resource.ts';
import { run } from '../../src/programs/run.ts';
import { signIn, type User } from '../../src/sandbox/credentials.ts';

/** The path of an administrator's kubeconfig. */
export const kubeconfig = inject('kubeconfig');
export const connection = await loadConnection({ kubeconfig });
export const admin = new KubeClient(connection);

/** A client for a user who has only the rights that RBAC grants. */
export async function clientFor(user: User, options?: ClientOptions): Promise<KubeClient> {
  return new KubeClient(await loadConnection({ kubeconfig: await signIn(inject('sandbox'), user) }), options);
}

/**
 * The name of a new namespace. It goes with the sandbox, since deleting it would only slow the other tests.
 * Kubernetes soon adds the ServiceAccount `default` and the ConfigMap `kube-root-ca.crt`.
 */
export async function freshNamespace(prefix = 'test'): Promise<string> {
  const metadata = { name: '', generateName: `${prefix}-` };
  return (await admin.create(NAMESPACES, { apiVersion: 'v1', kind: 'Namespace', metadata })).metadata.name;
}

/** What the real kubectl prints, as the administrator. Throws with its stderr if it fails. */
export function kubectl(...args: string[]): Promise<string> {
  return kubectlWithInput('', ...args);
}

/** For `-f -`. An object is sent as JSON. */
export async function kubectlWithInput(input: string | object, ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await run(
    'kubectl',
    ['--kubeconfig', kubeconfig, '--cache-dir', `${inject('sandbox').dir}/kubectl-cache`, ...args],
    { input: typeof input === 'string' ? input : JSON.stringify(input), timeoutMs: 60_000, maxOutputBytes: 2 ** 26 },
  );
  if (exitCode !== 0) throw new Error(`kubectl ${args.join(' ')}: ${stderr}`);
  return stdout.toString().trim();
}
