import * as z from 'zod';

const Requirement = z.object({
  key: z.string(),
  operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
  values: z.array(z.string()).nullish(),
});

/** Strict, since a misspelt field would leave a selector that selects everything. */
export const LabelSelector = z.strictObject({
  matchLabels: z.record(z.string(), z.string()).nullish(),
  matchExpressions: z.array(Requirement).nullish(),
});
export type LabelSelector = z.infer<typeof LabelSelector>;

type Labels = Readonly<Record<string, string>>;

export function selects({ matchLabels, matchExpressions }: LabelSelector, labels: Labels = {}): boolean {
  return (
    Object.entries(matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (matchExpressions ?? []).every((requirement) => meets(requirement, labels))
  );
}

function meets({ key, operator, values }: z.infer<typeof Requirement>, labels: Labels): boolean {
  const exists = Object.hasOwn(labels, key);
  const isListed = values?.some((value) => value === labels[key]) ?? false;
  return { In: isListed, NotIn: !isListed, Exists: exists, DoesNotExist: !exists }[operator];
}
