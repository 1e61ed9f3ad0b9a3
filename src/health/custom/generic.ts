import { dig } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { type Condition, conditionsOf } from '../fields.ts';
import { degraded, type Health, healthy, progressing, suspended } from '../verdict.ts';
import {
  type Clause,
  conditions,
  contract,
  field,
  firstOf,
  generationNotSeen,
  judgeCondition,
  pausedInSpec,
  replicasShort,
  type Table,
  worstOf,
} from './clauses.ts';
import { acceptedBy } from './gateway-api.ts';

/** Conditions that are true when all is well. The first pattern that an object has speaks for it. */
const SUMMARIES = [
  /^Ready$/i,
  /^(Available|Healthy)$/i,
  /^(Succeeded|Successful|Success|Completed?)$/i,
  /^(Synced|Reconciled|ReconcileSuccess|Programmed|Accepted|Admitted|Valid)$/i,
  // With no summary, the conditions of all its parts speak together.
  /(?<!Not|Un)(Ready|Available|Healthy|Synced|Synchronized|Applied|Deployed|Established)$/i,
];

const FAILURE = /fail|error|invalid|denied|forbidden|unauthori[sz]ed|reject|exceeded|backoff|degraded|unhealthy/i;

/** `Ready=False` is also how most objects start out, and Degraded fails a sync. So it takes a sign of failure. */
function isFailure({ type, status, reason, message, severity }: Condition): boolean {
  if (status !== 'False' || severity === 'Info') return false;
  // In Knative's and Tekton's convention, Succeeded is Unknown for as long as the work runs.
  return severity === 'Error' || type === 'Succeeded' || FAILURE.test(reason) || FAILURE.test(message);
}

const failureCondition = conditions({ '\\w*(Failed|Failure|Error|Degraded)=True|Invalid\\w*=True': degraded });

function summaryCondition(object: KubeObject): Health | undefined {
  // Some controllers append to the list, so the last of a type is the newest.
  const latest = [...new Map(conditionsOf(object).map((condition) => [condition.type, condition])).values()];
  const summaries = SUMMARIES.map((pattern) => latest.filter(({ type }) => pattern.test(type))).find(([any]) => any);
  const [first] = summaries ?? [];
  const unmet = summaries?.find(isFailure) ?? summaries?.find(({ status }) => status.toLowerCase() !== 'true');
  if (!unmet) return first && judgeCondition(first, healthy, object);
  return failureCondition(object) ?? judgeCondition(unmet, isFailure(unmet) ? degraded : progressing, object);
}

export const byConditions = firstOf(
  conditions({
    '(Stalled|Degraded|Failed)=True|Progressing=False/ProgressDeadlineExceeded': degraded,
    '(Paused|Suspended)=True': suspended,
    'Reconciling=True': progressing,
  }),
  summaryCondition,
  failureCondition,
  conditions({ '(Progressing|Pending|NotReady)=True': progressing }),
  acceptedBy('ancestors'),
);

const PHASES: Table = {
  '.*(fail(ed|ure|ing)?|error(ed)?)|(fail|error).*|degraded|unhealthy|invalid|rejected|aborted|lost|red': degraded,
  'paused|suspended': suspended,
  'ready|healthy|running|active|available|online|operational|ok|green|up': healthy,
  'succe(eded|ss|ssful)|completed?|done|finished': healthy,
  'bound|created|deployed|installed|provisioned|applied|synced|reconciled|established|accepted|valid|exists': healthy,
  'new|pending|queued|scheduled|submitted|not ?ready|.*in[ -]?progress|progressing|waiting.*|yellow': progressing,
  '(creat|provision|initiali[sz]|install|deploy|start|restart|reconcil|process|sync|configur)ing.*': progressing,
  '(updat|upgrad|scal|expand|build|prepar|restor|migrat|delet|terminat)ing.*': progressing,
};

const PHASE_FIELDS = ['phase', 'state', 'status', 'health', 'currentState', 'currentStatus', 'overallStatus'];
/** For work that ends, Running means that it has not. */
const RUNS_ONCE = /(?<!Cron|Scheduled)(Job|Run|Task|Backup|Restore|Migration|Build)$/;

const phaseIn = (table: Table): Clause => firstOf(...PHASE_FIELDS.map((name) => field(`status.${name}`, table)));
const phaseOfService = phaseIn(PHASES);
const phaseOfTask = phaseIn({ 'running|active|created': progressing, ...PHASES });

function byPhase(object: KubeObject): Health | undefined {
  return RUNS_ONCE.test(object.kind) ? phaseOfTask(object) : phaseOfService(object);
}

function byReplicas(object: KubeObject): Health | undefined {
  if (typeof dig(object, 'status', 'readyReplicas') !== 'number') return undefined;
  return replicasShort('readyReplicas')(object) ?? healthy('Its replicas are ready');
}

/** What a status says in the ways that most operators share. */
export const byConvention = firstOf(
  worstOf(byConditions, byPhase),
  field('status.ready', { true: healthy, false: progressing }),
  field('status.healthy', { true: healthy, false: progressing }),
  byReplicas,
);

/** For a kind that follows the conventions, and is known always to get a status. */
export const conventional = contract(byConvention);

/** For a kind that Davit does not know. It may have no controller, so a status that says nothing is not waited for. */
export function genericHealth(object: KubeObject): Health | undefined {
  const health = byConvention(object);
  return health && (pausedInSpec(object) ?? generationNotSeen(object) ?? health);
}
