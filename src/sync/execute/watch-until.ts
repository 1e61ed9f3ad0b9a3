import { healthOf } from '../../health/health.ts';
import type { Health } from '../../health/verdict.ts';
import { groupBy } from '../../model/collections.ts';
import { describeRef, formatKind, idOf, type ObjectId, refOf } from '../../model/identity.ts';
import type { LiveObject } from '../../model/object.ts';
import { explain, Problem } from '../../model/problem.ts';
import { memberSelector } from '../ownership.ts';
import type { Found } from '../plan/plan.ts';
import { PodWatcher } from '../pod-watcher.ts';
import type { Pending, Run } from './run.ts';

/** Whether the wait for one object is over, given its newest state. It throws to end the whole wait. */
export type Judge = (current: Found, exists: boolean) => boolean;

const REPORT_EVERY_MS = 250;
const MOST_NAMED = 5;

/** Watches objects until each satisfies the judge. If the run is stopped first, the error names what was awaited. */
export async function watchUntil(objects: readonly Found[], judge: Judge, run: Run): Promise<void> {
  const pending = new Map(objects.filter((found) => !judge(found, true)).map((found) => [found.id, found]));
  if (pending.size === 0) return;

  const finished = new AbortController();
  const signal = AbortSignal.any([run.context.signal, finished.signal]);
  const pods = new PodWatcher(run.context.client, () => {});
  const describe = (): Pending[] =>
    [...pending.values()].map(({ live }) => {
      const health: Health = healthOf(live, pods.podsOf(live)) ?? { status: 'Progressing', message: 'Being deleted' };
      return { ref: refOf(live), health: { ...health, message: run.redactor.text(health.message) } };
    });
  let reported = '';
  const ticker = setInterval(() => {
    pods.follow([...pending.values()].map(({ live }) => live));
    const now = describe();
    const text = JSON.stringify(now);
    if (text !== reported) run.onProgress?.({ type: 'waiting', pending: now });
    reported = text;
  }, REPORT_EVERY_MS);

  const see = (id: ObjectId, live: LiveObject | undefined, exists: boolean): void => {
    const known = pending.get(id);
    if (!known) return;
    const isSame = live?.metadata.uid === known.live.metadata.uid;
    const current = live && isSame ? { ...known, live } : known;
    if (judge(current, exists && isSame)) pending.delete(id);
    else pending.set(id, current);
    if (pending.size === 0) finished.abort();
  };
  try {
    const groups = groupBy(
      pending.values(),
      ({ resource, live }) => `${formatKind(resource)}/${resource.version}/${live.metadata.namespace}`,
    );
    await Promise.all([...groups.values()].map((group) => follow(group, see, signal, run)));
    if (pending.size > 0) throw stillWaiting(describe(), run);
  } finally {
    finished.abort();
    clearInterval(ticker);
    pods.follow([]);
    if (reported) run.onProgress?.({ type: 'waiting', pending: [] });
  }
}

/** One watch for objects of one kind in one namespace. */
async function follow(
  group: readonly Found[],
  see: (id: ObjectId, live: LiveObject | undefined, exists: boolean) => void,
  signal: AbortSignal,
  { context: { client, owner } }: Run,
): Promise<void> {
  const [first] = group;
  if (!first) return;
  const { name, namespace } = first.live.metadata;
  const areMembers = group.every(({ live }) => live.metadata.labels?.[owner.label.key] === owner.label.value);
  const labelSelector = areMembers ? memberSelector(owner) : undefined;
  const filter =
    group.length === 1 && /^[\w.-]+$/.test(name) ? { fieldSelector: `metadata.name=${name}` } : { labelSelector };
  for await (const event of client.watch(first.resource, { namespace, ...filter, signal })) {
    if (event.type === 'failing') {
      if (event.why.reason === 'Forbidden') throw new Problem(event.why);
    } else if (event.type === 'listed') {
      const listed = new Map(event.objects.map((object) => [idOf(object), object]));
      for (const { id } of group) see(id, listed.get(id), listed.has(id));
    } else see(idOf(event.object), event.object, event.type === 'changed');
  }
}

/** Why a run was stopped, and what it was waiting for. */
export function stillWaiting(pending: readonly Pending[], { context }: Run): Problem {
  const stop = explain(context.signal.reason);
  const named = pending
    .slice(0, MOST_NAMED)
    .map(({ ref, health }) => `${describeRef(ref)} (${health.message || health.status})`);
  const more = pending.length > MOST_NAMED ? ` and ${pending.length - MOST_NAMED} more` : '';
  return new Problem({ ...stop, message: `${stop.message} Still waiting for ${named.join(', ')}${more}.` });
}
