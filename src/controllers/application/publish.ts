import type { OperationState } from '../../model/argo/application-status.ts';
import { annotationOf } from '../../model/object.ts';
import type { Happening } from '../events.ts';
import { withHookFinalizers } from './finalizers.ts';
import { isUnderWay, withOperation } from './operation/state.ts';
import type { Services } from './services.ts';
import type { Finding } from './status/conditions.ts';
import { describeRevisions, revisionsOf } from './status/revisions.ts';
import { type Observation, withStatus } from './status/status.ts';
import type { LiveApplication } from './stored-app.ts';
import type { TrackedApp } from './tracked-app.ts';

export const REFRESH = 'argocd.argoproj.io/refresh';

/** Ends a reconcile with at most one write: status, operation, record and finalizers together. */
export async function publish(
  observation: Observation,
  state: OperationState | undefined,
  { stored, owner }: TrackedApp,
  { settings, log, metrics, events }: Services,
): Promise<void> {
  const { compared, render } = observation;
  const refresh = annotationOf(compared, REFRESH);
  const headlineBefore = stored.current.status?.health?.message;
  await stored.update((latest) => {
    let app = state ? withOperation(latest, state) : latest;
    const findings = [...observation.findings, ...lastFailure(app, observation)];
    app = withStatus(app, { ...observation, findings, requested: refresh !== undefined }, settings.namespace);
    if (render) app = withHookFinalizers(app, render.manifests);
    return annotationOf(app, REFRESH) === refresh ? withoutAnnotation(app, REFRESH) : app;
  });

  const { status, metadata, spec } = stored.current;
  if (state && !isUnderWay(state)) {
    metrics.syncs.inc({
      namespace: metadata.namespace,
      name: metadata.name,
      project: spec.project,
      phase: state.phase,
    });
    events.record(stored.current, happeningOf(state));
  }
  const { health, sync } = status ?? {};
  if (health?.message && health.message !== headlineBefore) {
    log.info({ app: owner.app, sync: sync?.status, health: health.status }, health.message);
  }
}

function happeningOf({ phase, operation, syncResult, message = '' }: OperationState): Happening {
  const { automated, username = 'a request' } = operation.initiatedBy ?? {};
  if (phase === 'Succeeded' && automated && operation.sync?.resources)
    return { type: 'Normal', reason: 'DriftRepaired', message };
  const revisions = revisionsOf(syncResult ?? {});
  const target = revisions.length > 0 ? ` to ${describeRevisions(revisions).toLowerCase()}` : '';
  const subject = `The sync${target}${automated ? '' : ` for ${username}`}`;
  return phase === 'Succeeded'
    ? { type: 'Normal', reason: 'OperationCompleted', message: `${subject} succeeded.` }
    : { type: 'Warning', reason: 'OperationCompleted', message: `${subject} failed. ${message}` };
}

/** A failed sync stays in view for as long as the app differs from its source. */
function lastFailure({ status }: LiveApplication, { rows = [], findings }: Observation): Finding[] {
  const { phase, message = '', operation } = status?.operationState ?? {};
  const matters = rows.some((row) => row.status === 'OutOfSync') && !findings.some(({ type }) => type === 'SyncError');
  if (phase !== 'Failed' || !operation?.initiatedBy?.automated || !matters) return [];
  return [
    { type: 'SyncError', why: { reason: 'SyncFailed', message, fix: 'A new commit or a requested sync tries again.' } },
  ];
}

function withoutAnnotation(app: LiveApplication, key: string): LiveApplication {
  const { [key]: _removed, ...annotations } = app.metadata.annotations ?? {};
  return { ...app, metadata: { ...app.metadata, annotations } };
}
