import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { JqExpression } from '../../src/customizations/jq/expression.ts';
import type { LiveObject } from '../../src/model/object.ts';
import { carried, type Winner } from '../../src/sync/ignore/carry.ts';
import { selectIn } from '../../src/sync/ignore/selection.ts';
import { object } from './objects.ts';

/** The spec that is sent. A rule that starts with a slash is a pointer. */
async function carry(rule: string, inGit: unknown, inLive: unknown, winner: Winner = 'live') {
  const [wanted, live] = [inGit, inLive].map((spec) => object('example.com/v1', 'Route', 'web', { spec }));
  const isPointer = rule.startsWith('/');
  const sides = await selectIn(wanted!, live as LiveObject, {
    jsonPointers: isPointer ? [rule] : [],
    jqPathExpressions: isPointer ? [] : [new JqExpression(rule, 'the test')],
    managedFieldsManagers: [],
  });
  return carried(...sides, winner).spec;
}

const to = (host: string, weight?: number) => ({ host, weight });

describe('ignored fields', () => {
  it.for<[string, string, unknown, unknown, unknown]>([
    [
      'follow an item that has moved',
      '.spec[].weight',
      [to('new', 1), to('a', 1)],
      [to('a', 9)],
      [to('new', 1), to('a', 9)],
    ],
    ['follow the place of an item that has changed', '.spec[].weight', [to('b', 1)], [to('a', 9)], [to('b', 9)]],
    [
      'do not bring back an item that Git has dropped',
      '.spec[].weight',
      [to('b', 1)],
      [to('a', 8), to('b', 9)],
      [to('b', 9)],
    ],
    ['stay removed', '/spec/a', { a: 1, b: 1 }, { b: 2 }, { b: 1 }],
    ['bring along a block that holds nothing else', '/spec/a/b/c', {}, { a: { b: { c: 1 } } }, { a: { b: { c: 1 } } }],
    ['leave no half of a block that Git has dropped', '/spec/probe/delay', {}, { probe: { delay: 1, port: 80 } }, {}],
    ['count from the end', '.spec[-1]', [1, 2], [3, 4], [1, 4]],
    [
      'take a slice',
      '.spec[1:][].weight',
      [to('a', 1), to('b', 1)],
      [to('a', 8), to('b', 9)],
      [to('a', 1), to('b', 9)],
    ],
    ['take a key that looks like an index', '/spec/0', { 0: 'a' }, { 0: 'b' }, { 0: 'b' }],
    ['must be selected on both sides', '.spec | select(.auto) | .n', { n: 1 }, { auto: true, n: 2 }, { n: 1 }],
    ['are none where the expression fails', '.spec.a[], .spec.b', { b: 1 }, { b: 2 }, { b: 1 }],
  ])('%s', async ([, rule, inGit, inLive, sent]) => {
    expect(await carry(rule, inGit, inLive)).toEqual(sent);
  });

  it("get Git's value when Git wins, and stay where Git has none", async () => {
    expect(await carry('/spec', { a: 1, list: [1] }, { a: 2, b: 2, list: [2, 3] }, 'git')).toEqual({
      a: 1,
      b: 2,
      list: [1],
    });
  });

  it('change nothing in an object that equals the live one', async () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.nat(2),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom('a', 'name', '0'), tie('value'), { noNullPrototype: true }),
      ),
    }));
    const pointer = fc
      .array(fc.constantFrom('a', 'name', '0', '1'), { maxLength: 3 })
      .map((keys) => ['/spec', ...keys].join('/'));
    await fc.assert(
      fc.asyncProperty(value, pointer, fc.constantFrom<Winner>('git', 'live'), async (spec, rule, winner) => {
        expect(await carry(rule, spec, structuredClone(spec), winner)).toEqual(spec);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe('a jq expression', () => {
  it('answers while another is stuck, and the stuck one is not run for each of its objects', async () => {
    const [endless, sound] = [new JqExpression('until(false; .)', 'a'), new JqExpression('.a', 'b')];
    await sound.pathsIn({});
    const order: string[] = [];
    const stuck = Promise.allSettled(Array.from({ length: 100 }, (_, a) => endless.pathsIn({ a }))).finally(() =>
      order.push('endless'),
    );
    const paths = await Promise.all(Array.from({ length: 100 }, (_, a) => sound.pathsIn({ a })));
    order.push('sound');
    expect(paths).toEqual(paths.map(() => [['a']]));
    expect((await stuck).map(({ status }) => status)).not.toContain('fulfilled');
    expect(order).toEqual(['sound', 'endless']);
  });

  it('never quotes the object', async () => {
    const failure = new JqExpression('halt_error', 'a').pathsIn({ password: 'hunter2' });
    await expect(failure).rejects.toThrow('The jq expression "halt_error" in a is not valid: it gives no paths.');
  });
});
