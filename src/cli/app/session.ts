import { KubeClient } from '../../kube/client.ts';
import { loadConnection } from '../../kube/kubeconfig.ts';
import type { Explanation } from '../../model/problem.ts';
import type { Redactor } from '../../model/redactor.ts';
import type { SyncContext } from '../../sync/context.ts';
import { ApplySet } from '../../sync/inventory/apply-set.ts';
import { listedMembers } from '../../sync/inventory/members.ts';
import { interruptibly } from '../interrupt.ts';
import type { AppHeading } from '../report/report.ts';
import type { AppFlags } from '../sync-flags.ts';
import { Deadline } from './deadline.ts';

/** One command's dealings with one app on one cluster. */
export interface Session extends SyncContext {
  inventory: ApplySet;
  heading: AppHeading;
  deadline: Deadline;
  /** Each that the API server has sent so far, once. They can quote what was sent to it. */
  serverWarnings(redactor: Redactor): Explanation[];
}

export function withSession(app: string, flags: AppFlags, work: (session: Session) => Promise<void>): Promise<void> {
  return interruptibly(async (stop) => {
    const { signal } = stop;
    const connection = await loadConnection(flags);
    const namespace = flags.namespace || connection.namespace;
    const warnings = new Set<string>();
    const client = new KubeClient(connection, { onWarning: (text) => warnings.add(text) });
    const deadline = new Deadline(flags.timeout, stop);
    try {
      const [inventory] = await Promise.all([
        ApplySet.open(client, { name: app, namespace }, signal),
        client.discovery.current(signal),
      ]);
      const { owner } = inventory;
      await work({
        client,
        owner,
        inventory,
        members: listedMembers(client, owner, signal),
        signal,
        heading: { app, namespace, context: connection.name },
        deadline,
        serverWarnings: (redactor) =>
          [...warnings].map((text) => ({ reason: 'ServerWarning', message: redactor.text(text) })),
      });
    } finally {
      deadline.stop();
      client.close();
    }
  });
}
