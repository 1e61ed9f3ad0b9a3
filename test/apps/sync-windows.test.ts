import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { windowBlock } from '../../src/apps/sync-windows.ts';
import { application, PROD, project } from './projects.ts';

const window =
  (kind: string) =>
  (schedule: string, duration: string, more: object = {}) => ({
    kind,
    schedule,
    duration,
    applications: ['*'],
    ...more,
  });
const [allow, deny] = [window('allow'), window('deny')];
/** 2026-03-02 is a Monday. */
const at = (time: string) => Date.parse(time.includes('T') ? `${time}Z` : `2026-03-02T${time}Z`);
const block = (syncWindows: object[], now: number, more: object = {}) =>
  windowBlock({ project: project({ syncWindows }), app: application(), cluster: PROD, isManual: false, now, ...more });

describe('until when a sync is blocked', () => {
  it.each([
    ['before a denial', [deny('0 9 * * *', '1h')], '08:59:59.999', undefined],
    ['at its start', [deny('0 9 * * *', '1h')], '09:00', '10:00'],
    ['at its end', [deny('0 9 * * *', '1h')], '10:00', undefined],
    ['outside every allowance', [allow('0 22 * * *', '1h'), allow('0 14 * * *', '1h')], '09:00', '14:00'],
    ['inside one of them', [allow('0 22 * * *', '1h'), allow('0 14 * * *', '1h')], '14:30', undefined],
    ['a denial inside an allowance', [allow('0 8 * * *', '8h'), deny('0 9 * * *', '1h30m')], '09:10', '10:30'],
    ['denials that chain', [deny('0 9 * * *', '2h'), deny('0 10 * * *', '2h')], '09:10', '12:00'],
    [
      'a denial that outlasts an allowance',
      [allow('0 8 * * *', '2h'), deny('0 9 * * *', '2h')],
      '09:10',
      '2026-03-03T08:00',
    ],
    ['a weekend', [deny('0 18 * * FRI', '62h')], '2026-02-28T12:00', '08:00'],
    ['a time zone', [allow('0 9 * * 1-5', '1h', { timeZone: 'Asia/Kolkata' })], '01:00', '03:30'],
    [
      'a change of the clocks',
      [allow('0 9 * * *', '1h', { timeZone: 'America/New_York' })],
      '2026-03-07T20:00',
      '2026-03-08T13:00',
    ],
    ['either day field', [allow('0 0 20 * WED', '1h')], '09:00', '2026-03-04T00:00'],
    ['a stepped day, which is no wildcard', [allow('0 0 */10 * WED', '1h')], '09:00', '2026-03-04T00:00'],
    ['a question mark and a step from a start', [allow('5/20 * ? * *', '1m')], '09:10', '09:25'],
    ['lists that overlap', [allow('0 10-12,11 * * 0-6', '1m')], '09:10', '10:00'],
  ])('%s', (_, windows, now, until) => expect(block(windows, at(now))?.until).toBe(until && at(until)));

  it('says when, and what the window is for', () => {
    const { why } = block([deny('0 9 * * *', '1h', { description: 'Stocktaking' })], at('09:30'))!;
    expect(why.message).toBe(
      'A sync window of the project "team" (Stocktaking) blocks syncs until 2026-03-02T10:00:00Z.',
    );
  });

  it('names no time for a window that never ends', () => {
    expect(block([deny('* * * * *', '1h')], at('09:30'))?.why.message).toMatch(/no end in sight/);
  });

  it('gives the first minute at which a sync is allowed', () => {
    const windows = fc.array(
      fc
        .tuple(fc.constantFrom(allow, deny), fc.nat(59), fc.integer({ min: 1, max: 25 }), fc.boolean())
        .map(([kind, minute, length, manualSync]) => kind(`${minute} * * * *`, `${length}m`, { manualSync })),
      { minLength: 1, maxLength: 3 },
    );
    const minutes = Array.from({ length: 60 }, (_, minute) => at('09:00') + minute * 60_000);
    fc.assert(
      fc.property(windows, fc.boolean(), (list, isManual) => {
        const isOpen = (now: number) => !block(list, now, { isManual });
        const opening = minutes.find(isOpen);
        fc.pre(opening !== undefined);
        expect(block(list, at('09:00'), { isManual })?.until ?? at('09:00')).toBe(opening);
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});

describe('exceptions', () => {
  const manual = { manualSync: true };
  const overrun = { syncOverrun: true };
  const nine = (more?: object) => deny('0 9 * * *', '1h', more);

  it.each([
    ['manualSync lets a person through', [nine(manual)], { isManual: true }, false],
    ['and not the controller', [nine(manual)], {}, true],
    ['only if every active denial has it', [nine(manual), nine()], { isManual: true }, true],
    ['or every allowance', [allow('0 1 * * *', '1h', manual)], { isManual: true }, false],
    ['syncOverrun lets a sync finish', [nine(overrun)], { startedAt: at('08:59') }, false],
    ['after an allowance too', [allow('0 8 * * *', '1h', overrun)], { startedAt: at('08:59') }, false],
    ['but not one that was asked for while blocked', [nine(overrun)], { startedAt: at('09:01') }, true],
    ['without it a sync is stopped', [nine()], { startedAt: at('08:59') }, true],
  ])('%s', (_, windows, question, isBlocked) =>
    expect(block(windows, at('09:30'), question) !== undefined).toBe(isBlocked),
  );

  it.each([
    [{ applications: [] }, false],
    [{ applications: ['api'], namespaces: ['shop'] }, true],
    [{ applications: ['api'], namespaces: ['shop'], andOperator: true }, false],
    [{ applications: ['web'], clusters: ['prod'], andOperator: true }, true],
    [{ applications: [], clusters: ['https://*.example.com'] }, true],
  ])('a window for %j applies: %s', (lists, expected) =>
    expect(block([nine(lists)], at('09:30')) !== undefined).toBe(expected),
  );
});

describe('an invalid window blocks', () => {
  it.each([
    [{ schedule: '0 0 9 * * *' }, /schedule/],
    [{ schedule: '@daily' }, /schedule/],
    [{ schedule: 'H 9 * * *' }, /schedule/],
    [{ schedule: '61 9 * * *' }, /schedule/],
    [{ schedule: '0 9 30 2 *' }, /schedule/],
    [{ duration: '60' }, /duration/],
    [{ duration: '1d' }, /duration/],
    [{ timeZone: 'Mars/Olympus' }, /timeZone/],
    [{ kind: 'Deny' }, /kind/],
  ])('%j', (fault, message) => {
    const blocked = block([deny('0 1 * * *', '1h', { manualSync: true, ...fault })], at('09:30'), { isManual: true });
    expect(blocked?.why.message).toMatch(message);
  });
});
