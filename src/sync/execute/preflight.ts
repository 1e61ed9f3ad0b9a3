import type { ApiResource } from '../../kube/resource.ts';
import { formatKind } from '../../model/identity.ts';
import { dig } from '../../model/json.ts';
import { type Explanation, throwIfAny } from '../../model/problem.ts';
import { inParallel } from '../parallel.ts';
import { dryRun, forgiveUnknownFields } from '../plan/dry-run.ts';
import { pausesAmong } from '../plan/pauses.ts';
import { type Change, type Found, isRejected } from '../plan/plan.ts';
import { isMalformed } from '../plan/rejections.ts';
import { blockersOf } from '../plan/waves.ts';
import type { Run } from './run.ts';

const ACCESS_REVIEWS: ApiResource = {
  group: 'authorization.k8s.io',
  version: 'v1',
  kind: 'SelfSubjectAccessReview',
  plural: 'selfsubjectaccessreviews',
  namespaced: false,
  verbs: ['create'],
};

/** Throws, before anything is written, all that would surely stop the run halfway. */
export async function preflight(run: Run): Promise<void> {
  // To delete all that surrounds an object would end its repair as surely as to delete the object.
  if (run.policy.occasion === 'Delete') throwIfAny(pausesAmong(run.removals).map(({ why }) => why));
  const planned = run.waves.flatMap(({ changes }) => changes);
  const changes = await inParallel(planned, async (change) => (change.target.hook ? checkForm(change, run) : change));
  const samples = new Map(
    run.deletions.map((found) => [`${formatKind(found.resource)}/${found.live.metadata.namespace}`, found]),
  );
  const refusals = await inParallel([...samples.values()], (found) => checkRightToDelete(found, run));
  throwIfAny([...blockersOf({ ...run.plan, changes, removals: [...run.deletions] }), ...refusals.flat()]);
}

/** Planning leaves hooks alone. All else that could refuse one may yet change, and is checked in its wave. */
async function checkForm(hook: Change, run: Run): Promise<Change> {
  if (isRejected(hook)) return hook;
  const checked = await forgiveUnknownFields(await dryRun({ ...hook, action: 'recreate' }, run), run);
  return isRejected(checked) && checked.check.error && isMalformed(checked.check.error) ? checked : hook;
}

async function checkRightToDelete({ resource, live }: Found, { context }: Run): Promise<Explanation[]> {
  const { name, namespace } = live.metadata;
  const resourceAttributes = {
    verb: 'delete',
    group: resource.group,
    resource: resource.plural,
    // The server authorizes a request for a Namespace as one inside it.
    namespace: resource.plural === 'namespaces' ? name : namespace,
    name,
  };
  const question = {
    apiVersion: 'authorization.k8s.io/v1',
    kind: ACCESS_REVIEWS.kind,
    metadata: { name: '' },
    spec: { resourceAttributes },
  };
  // A review stores nothing. As a dry run, it does not count as a write either.
  const answer = await context.client.create(ACCESS_REVIEWS, question, { dryRun: true, signal: context.signal });
  if (dig(answer, 'status', 'allowed') === true) return [];
  const place = namespace ? `in the namespace "${namespace}"` : 'at the cluster scope';
  const message = `These credentials cannot delete resource "${resource.plural}" ${place}, which the plan needs for "${name}".`;
  return [{ reason: 'Forbidden', message, fix: 'Ask an administrator of the cluster to allow it.' }];
}
