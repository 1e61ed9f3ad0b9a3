import { hasCode } from '../../kube/api-error.ts';
import { NAMESPACES } from '../../kube/resource.ts';
import { kindOf } from '../../model/identity.ts';
import { NAMESPACE } from '../order.ts';
import { remarked } from '../ownership.ts';
import { bareNamespace } from '../plan/namespace.ts';
import type { NamespaceUpdate } from '../plan/plan.ts';
import { report, type Run } from './run.ts';

/** It may have to hold the record, so it cannot wait for that. It has no marks until the record covers it. */
export async function prepareNamespace(run: Run): Promise<void> {
  const { createNamespace: name, namespaceUpdate, changes } = run.plan;
  const { client, signal } = run.context;
  if (namespaceUpdate) return setMetadata(namespaceUpdate, run);
  if (name === undefined) return;
  const own = changes.find(({ body }) => kindOf(body) === NAMESPACE && body.metadata.name === name);
  await client
    .create(NAMESPACES, own ? remarked(own.body) : bareNamespace(name), { signal })
    .catch((error: unknown) => {
      if (!hasCode(error, 409)) throw error;
    });
}

async function setMetadata({ body, live, fieldManager, leftovers }: NamespaceUpdate, run: Run): Promise<void> {
  const { client, signal } = run.context;
  await client.apply(NAMESPACES, body, { fieldManager, signal });
  if (leftovers)
    await client.patch(NAMESPACES, body.metadata, { type: 'merge', body: { metadata: leftovers }, signal });
  report(run, { object: body, resource: NAMESPACES }, { result: live ? 'updated' : 'created' });
}
