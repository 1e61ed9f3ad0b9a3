import type { OperationState } from '../../../model/argo/application-status.ts';
import { pauseOf } from '../../../model/pause.ts';
import type { Explanation } from '../../../model/problem.ts';
import type { Gate } from '../gates.ts';
import { INTERRUPTED } from '../operation/state.ts';
import type { Workspace } from '../workspace.ts';

/** The person who paused the app may still ask for a sync. */
export const pausedByHand: Gate = ({ kind }, { app }) => (kind === 'requested' ? undefined : pauseOf(app));

/** Asked before each wave, or a repair by hand would let a stuck sync go on and write over it. */
export function pauseInterruption({ operation }: OperationState, { tracked }: Workspace): Explanation | undefined {
  const pause = operation.initiatedBy?.automated ? pauseOf(tracked.stored.current) : undefined;
  return pause && { ...pause.why, reason: INTERRUPTED };
}
