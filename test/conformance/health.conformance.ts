import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scriptsInFolder } from '../../src/customizations/folder.ts';
import { HealthChecks } from '../../src/customizations/health-checks.ts';
import type { HealthScript } from '../../src/customizations/script.ts';
import type { KubeObject } from '../../src/model/object.ts';

interface Case {
  case: string;
  common: boolean;
  /** The verdict that Argo CD's contributors gave the object. */
  status: string;
  object: KubeObject;
  /** The cases are split by a hash. The rules were written with no look at the cases of the second half. */
  half: number;
}

type Judged = Case & { found: string | undefined };

function cases(): Case[] {
  const data = process.env.DAVIT_CONFORMANCE_DATA;
  if (!data) throw new Error('Set DAVIT_CONFORMANCE_DATA to the folder that holds health/cases.jsonl.');
  const lines = readFileSync(join(data, 'health', 'cases.jsonl'), 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => {
    const parsed = JSON.parse(line);
    const half = createHash('sha256').update(line).digest().readUInt8(0) % 2;
    return { ...parsed, object: { metadata: {}, ...parsed.object }, half };
  });
}

function judgeAll(scripts: HealthScript[]): Promise<Judged[]> {
  const { judge } = new HealthChecks(scripts);
  return Promise.all(cases().map(async (one) => ({ ...one, found: (await judge(one.object))?.status })));
}

/** An object that is not checked agrees with no verdict. */
const agrees = ({ status, found }: Judged) => found === status;

/** Prints the share for all cases and for each half, and returns the first. */
function share(title: string, all: Judged[], counts: (one: Judged) => boolean): number {
  const figure = (some: Judged[]) => {
    const count = some.filter(counts).length;
    return `${count} of ${some.length} (${((100 * count) / some.length).toFixed(1)}%)`;
  };
  const [first, second] = [0, 1].map((half) => figure(all.filter((one) => one.half === half)));
  process.stdout.write(`${title}: ${figure(all)}; first half ${first}, held-out half ${second}\n`);
  return all.filter(counts).length / all.length;
}

describe('the built-in rules', async () => {
  const all = await judgeAll([]);

  it('agree with 95% of the common cases', () => {
    const common = all.filter((one) => one.common);
    expect(share('Built-in rules, common cases', common, agrees)).toBeGreaterThanOrEqual(0.95);
  });

  it('agree with 70% of all cases', () => {
    expect(share('Built-in rules, all cases', all, agrees)).toBeGreaterThanOrEqual(0.7);
  });

  it('call at most 5% Healthy wrongly', () => {
    const isWronglyHealthy = (one: Judged) => one.found === 'Healthy' && !agrees(one);
    expect(share('Built-in rules, wrongly Healthy', all, isWronglyHealthy)).toBeLessThanOrEqual(0.05);
  });
});

it("agrees with 99% of the cases with Argo CD's own scripts", async ({ skip }) => {
  const checkout = process.env.DAVIT_ARGO_CD_CHECKOUT;
  if (!checkout) return skip("Argo CD's scripts are not in the data folder. Set DAVIT_ARGO_CD_CHECKOUT to a checkout.");
  const all = await judgeAll(await scriptsInFolder(join(checkout, 'resource_customizations')));
  for (const one of all) if (!agrees(one)) process.stdout.write(`${one.case} is ${one.found}, not ${one.status}\n`);
  expect(share("Argo CD's scripts, all cases", all, agrees)).toBeGreaterThanOrEqual(0.99);
});
