import { healthOf } from '../health/health.ts';
import type { Health } from '../health/verdict.ts';
import type { KubeObject } from '../model/object.ts';

/** Like `healthOf`, but users' scripts come first. Undefined means that nothing was checked. It never rejects. */
export type HealthJudge = (object: KubeObject, pods?: readonly KubeObject[]) => Promise<Health | undefined>;

export const builtInJudge: HealthJudge = async (object, pods) => healthOf(object, pods);
