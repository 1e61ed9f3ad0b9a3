import { isDeepStrictEqual } from 'node:util';
import { windowBlock } from '../../../apps/sync-windows.ts';
import type { OperationState } from '../../../model/argo/application-status.ts';
import { explain, type Explanation } from '../../../model/problem.ts';
import type { Closed, Gate } from '../gates.ts';
import { INTERRUPTED } from '../operation/state.ts';
import type { Workspace } from '../workspace.ts';

export const windowClosed: Gate = ({ kind }, workspace) => {
  const { status, operation } = workspace.app;
  const running = status?.operationState?.phase === 'Running' ? status.operationState : undefined;
  const isManual = kind === 'requested' && !(running?.operation ?? operation)?.initiatedBy?.automated;
  return blockOn(workspace, isManual, running);
};

/** Asked before each wave. A sync that stops for this stays Running, and is planned again under the newest rules. */
export function projectInterruption(state: OperationState, workspace: Workspace): Explanation | undefined {
  const { project } = workspace.rules;
  try {
    const newest = workspace.services.projects.lastSeen(project.metadata.name);
    if (!isDeepStrictEqual(newest.spec, project.spec))
      return { reason: INTERRUPTED, message: 'The project changed, so the rest of the sync is checked again.' };
  } catch (error) {
    return explain(error);
  }
  const closed = blockOn(workspace, !state.operation.initiatedBy?.automated, state);
  return closed && { ...closed.why, reason: INTERRUPTED };
}

function blockOn({ app, rules, cluster }: Workspace, isManual: boolean, running?: OperationState): Closed | undefined {
  const startedAt = running && Date.parse(running.startedAt);
  return windowBlock({
    project: rules.project,
    app,
    cluster: cluster.registration,
    isManual,
    startedAt,
    now: Date.now(),
  });
}
