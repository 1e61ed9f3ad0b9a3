import type { KubeObject } from '../../model/object.ts';
import { conditionOf, trueConditionOf } from '../fields.ts';
import { degraded, type Health, healthy, progressing } from '../verdict.ts';

export function crdHealth(crd: KubeObject): Health {
  if (trueConditionOf(crd, 'Terminating')) return progressing('Being deleted');
  const names = conditionOf(crd, 'NamesAccepted');
  if (names?.status === 'False') return degraded('Its names were refused', names.message);
  const violations = trueConditionOf(crd, 'NonStructuralSchema');
  if (violations) return degraded('Its schema is not structural', violations.message);

  const established = conditionOf(crd, 'Established');
  if (established?.status === 'True') return healthy('Established');
  // Several controllers write a new CRD's conditions, in any order. The one that accepts names also sets Established.
  const isNew = established ? established.reason === 'Installing' : !names;
  return isNew ? progressing('Waiting to be established') : degraded('Not established', established?.message);
}

export function apiServiceHealth(apiService: KubeObject): Health {
  const available = conditionOf(apiService, 'Available');
  // The reason, because the message quotes the latest network error.
  return available?.status === 'True' ? healthy('Available') : progressing('Not available yet', available?.reason);
}
