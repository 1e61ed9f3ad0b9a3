import { describeObject } from '../../../model/identity.ts';
import { isLocal } from '../../cluster/registration.ts';
import { runsArgoCd } from '../../runtime/argo-cd-watch.ts';
import type { Gate } from '../gates.ts';

/** A self-managed Argo CD would bring its controller back, and Davit would then have to stop. */
export const argoCdItself: Gate = ({ comparison: { plan } }, { cluster, services: { settings } }) => {
  if (!isLocal(cluster)) return undefined;
  const objects = plan.changes.map(({ target }) => target.object);
  const controller = objects.find((object) => object.metadata.namespace === settings.namespace && runsArgoCd(object));
  return (
    controller && {
      why: {
        reason: 'WouldStartArgoCd',
        message: `The app would start Argo CD's controller (${describeObject(controller)}) in Davit's own namespace.`,
        fix: 'Set its replicas to 0 in the source, or remove it from the app.',
      },
    }
  );
};
