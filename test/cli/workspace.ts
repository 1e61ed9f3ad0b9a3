import { inject } from 'vitest';
import { CONFIG_MAPS } from '../../src/kube/resource.ts';
import { signIn, superuser } from '../../src/sandbox/credentials.ts';
import { scratchFolder } from '../programs/scratch.ts';
import { auditFromNow } from '../support/audit.ts';
import { admin, freshNamespace, kubectl } from '../support/cluster.ts';
import { davit } from '../support/davit.ts';
import { type Files, writeFiles } from './files.ts';

/** A folder, a namespace and a user of one test's own. `objects` are in the folder `shop`. */
export async function workspace(objects: object[] = []) {
  const [cwd, namespace] = await Promise.all([scratchFolder(), freshNamespace('cli')]);
  const options = { cwd, env: { KUBECONFIG: await signIn(inject('sandbox'), superuser(namespace)) } };
  const write = (files: Files) => writeFiles(cwd, files);
  const want = (wanted: object[]) => write({ 'shop/all.yaml': wanted });
  await want(objects);
  return {
    namespace,
    options,
    write,
    want,
    run: (...args: string[]) => davit([...args, '-n', namespace], options),
    kubectl: (...args: string[]) => kubectl('-n', namespace, ...args),
    audit: () => auditFromNow(namespace),
    /** By name, with the inventories. */
    configMaps: async () =>
      (await admin.list(CONFIG_MAPS, { namespace }))
        .map(({ metadata }) => metadata.name)
        .filter((name) => name !== 'kube-root-ca.crt'),
  };
}

/** One in which `objects` have been applied as the app `shop`. */
export async function appliedWorkspace(objects: object[]) {
  const place = await workspace(objects);
  const { exitCode, stderr } = await place.run('apply', 'shop', '--yes');
  if (exitCode !== 0) throw new Error(stderr);
  return place;
}
