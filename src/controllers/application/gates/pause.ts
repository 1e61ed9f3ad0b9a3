import { pauseOf } from '../../../model/pause.ts';
import type { Gate } from '../gates.ts';

/** The person who paused the app may still ask for a sync. */
export const pausedByHand: Gate = ({ kind }, { app }) => (kind === 'requested' ? undefined : pauseOf(app));
