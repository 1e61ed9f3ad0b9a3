import { dig } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { type Condition, conditionsIn, objectsAt } from '../fields.ts';
import { degraded, healthy, progressing } from '../verdict.ts';
import { type Clause, conditions, type Table } from './clauses.ts';

/** The Gateway API's conditions, which the routes and policies of its implementations share. */
export const GATEWAY_CONDITIONS: Table = {
  '(Accepted|ResolvedRefs)=False/(?!Pending).*|(Conflicted|PartiallyInvalid)=True': degraded,
  'Programmed=False/Invalid': degraded,
  '(Accepted|Programmed)=(False|Unknown)': progressing,
};

/** The conditions that an object has for each of its parents or listeners. */
export function conditionsUnder(list: string, object: KubeObject): Condition[] {
  return objectsAt(object, 'status', list).flatMap((entry) => conditionsIn(dig(entry, 'conditions')));
}

export function acceptedBy(list: 'parents' | 'ancestors'): Clause {
  return conditions({ ...GATEWAY_CONDITIONS, 'Accepted=True': healthy }, (object) => {
    const all = conditionsUnder(list, object);
    // The entry of a Gateway that a route has left can stay for good, at the generation that it last saw.
    const current = all.filter(({ observedGeneration }) => observedGeneration === object.metadata.generation);
    return current.length > 0 ? current : all;
  });
}
