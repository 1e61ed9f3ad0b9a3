import { degraded, healthy, progressing, unknown } from '../../verdict.ts';
import { type Clause, conditions, contract, field, firstOf, pausedInSpec } from '../clauses.ts';
import { conventional } from '../generic.ts';
import { applicationHealth } from './argo-application.ts';
import { rolloutHealth } from './argo-rollout.ts';

export const ARGO: Record<string, Clause> = {
  'argoproj.io/Application': applicationHealth,
  'argoproj.io/ApplicationSet': contract(
    conditions({
      'ErrorOccurred=True|ParametersGenerated=False': degraded,
      'RolloutProgressing=True': progressing,
      'ResourcesUpToDate=True': healthy,
      'ResourcesUpToDate=False': degraded,
    }),
  ),
  'promoter.argoproj.io/ArgoCDCommitStatus|ChangeTransferPolicy|CommitStatus|GitCommitStatus|GitRepository':
    conventional,
  'promoter.argoproj.io/PromotionStrategy|PullRequest|TimedCommitStatus|WebRequestCommitStatus': conventional,

  'argoproj.io/Rollout': rolloutHealth,
  'argoproj.io/AnalysisRun|Experiment': contract(
    field('status.phase', {
      Successful: healthy,
      'Failed|Error': degraded,
      Inconclusive: unknown,
      '.+': progressing,
    }),
  ),

  // A schedule has no status until it first fires, so there is nothing to wait for.
  'argoproj.io/CronWorkflow': firstOf(pausedInSpec, conditions({ '(SpecError|SubmissionError)=True': degraded }), () =>
    healthy('Scheduled'),
  ),
  'argoproj.io/EventBus|EventSource|Sensor': contract(
    conditions({ '.*=False': degraded, '.*=Unknown': progressing, 'Deployed=True': healthy }),
  ),
};
