import { setImmediate } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { HealthChecks } from '../../src/customizations/health-checks.ts';
import type { HealthScript } from '../../src/customizations/script.ts';
import { object, type Parts } from '../health/objects.ts';

const script = (source: string, rest: Partial<HealthScript> = {}): HealthScript => ({
  pattern: 'example.com/Widget',
  source,
  openLibs: true,
  origin: 'widget.lua',
  ...rest,
});
const widget = (parts?: Parts) => object('example.com/v1', 'Widget', parts);
const named = (name: string) => widget({ metadata: { name } });
const run = (source: string, parts?: Parts) => new HealthChecks([script(source)]).judge(widget(parts));
const saying = (expression: string) => `return { status = "Healthy", message = tostring(${expression}) }`;
const evaluate = async (expression: string, parts?: Parts) => (await run(saying(expression), parts))?.message;

describe('the language', () => {
  // The answers are those of gopher-lua 1.1.2.
  it.each([
    ['"a" .. 4 / 2 .. "b" .. 10 / 4', 'a2b2.5'],
    ['0.1 + 0.2', '0.30000000000000004'],
    ['1e15', '1000000000000000'],
    ['string.format("%d of %d", 3 / 2, 4)', '1 of 4'],
    ['string.format("%s|%5.1f|%%|%v", 6 / 2, 2, "x")', '3|  2.0|%|x'],
    ['table.concat({ 1, 4 / 2, "x" }, ",")', '1,2,x'],
    ['table.getn({ 1, 2, 3 })', '3'],
    ['select("#", unpack({ 1, 2 }))', '2'],
    [String.raw`"a\.b\-c\x41\65"`, 'a.b-cx41A'],
    [String.raw`"a..b" .. [[c..d\.]] --[[ " ]] .. 'e'`, String.raw`a..bc..d\.e`],
    ['(function(...) return select("#", ...) .. "" end)(1, 2)', '2'],
    ['math.pow(2, 3) .. math.mod(7, 2) .. math.floor(2.5)', '812'],
    ['os.time({ year = 2024, month = 2, day = 29, hour = 1, min = 2, sec = 3 })', '1709168523'],
    ['os.time({ year = 2023, month = 14, day = 1 })', '1706788800'],
    ['os.time({ year = "2024", month = "03", day = "01", hour = "0" })', '1709251200'],
    ['require("os").date("!%Y-%m-%dT%H:%M:%SZ", 1709168523)', '2024-02-29T01:02:03Z'],
  ])('gives %s as %s', async (expression, expected) => {
    expect(await evaluate(expression)).toBe(expected);
  });

  it('walks a map in the order of its keys', async () => {
    const walk = '(function() local all = "" for key in pairs(obj.spec) do all = all .. key end return all end)()';
    expect(await evaluate(walk, { spec: { d: 1, b: 1, a: 1, e: 1, c: 1 } })).toBe('abcde');
  });

  it("passes an object's text as text, and its lists without nulls", async () => {
    const text = '"}]] \\ \n\u0085 é 🚢 --';
    const spec = { [text]: text, list: [1, null, 2n ** 60n] };
    expect(await evaluate('next({ [obj.spec[obj.status]] = 1 }), nil', { spec, status: text })).toBe(text);
    expect(await evaluate('#obj.spec.list .. " " .. obj.spec.list[2]', { spec })).toBe('2 1152921504606846976');
  });
});

describe('the sandbox', () => {
  it.each(['io', 'debug', 'package', 'load', 'loadstring', 'dofile', 'loadfile', 'os.execute', 'os.getenv', 'os.exit'])(
    'has no %s',
    async (name) => expect(await evaluate(name)).toBe('nil'),
  );

  it('loads no module', async () => {
    expect((await run('require("io")'))?.message).toContain("module 'io' not found");
  });

  it('carries nothing over from one object to the next', async () => {
    const { judge } = new HealthChecks([
      script(`n = (n or 0) + 1; table.n = (table.n or 0) + 1; ${saying('n + table.n')}`),
    ]);
    expect([await judge(widget()), await judge(widget())]).toMatchObject([{ message: '2' }, { message: '2' }]);
  });

  it('has string and math only with useOpenLibs', async () => {
    const { judge } = new HealthChecks([script(saying('string.upper("a")'), { openLibs: false })]);
    expect(await judge(widget())).toMatchObject({ status: 'Unknown', message: expect.stringContaining('useOpenLibs') });
  });
});

describe('what a script returns', () => {
  it.each(['', 'return nil', 'return {}'])('leaves the object unchecked for "%s"', async (source) => {
    expect(await run(source, { status: { phase: 'Failed' } })).toBeUndefined();
  });

  it.each([
    ['return "Healthy"', /returned a string\. Return a table/],
    ['return { status = "Fine" }', /returned the status Fine\. .*Healthy, Suspended/],
    ['\nreturn obj.status.phase', /^The health script widget\.lua failed: line 2: attempt to index a nil value/],
    ['\n\nreturn "a" .. obj.none', /line 3: attempt to concatenate string and nil/],
    ['if then', /line 1: unexpected symbol near 'then'\. Correct the script\.$/],
    ['error({})', /no text/],
    ['local function f() return 1 + f() end f()', /stack overflow|memory|longer than/],
  ])('is Unknown for %j', async (source, message) => {
    expect(await run(source)).toMatchObject({
      status: 'Unknown',
      checkFailed: true,
      message: expect.stringMatching(message),
    });
  });

  it('does not count for an object that is being deleted', async () => {
    expect(await run(saying('1'), { metadata: { deletionTimestamp: 'now' } })).toMatchObject({ status: 'Progressing' });
  });
});

describe('the limits', () => {
  it.each([
    'while true do pcall(function() while true do end end) end',
    'string.find(string.rep("a", 5000), string.rep("a-", 30) .. "b")',
    'setmetatable({}, { __gc = function() while true do end end })',
  ])('stop %s', async (source) => {
    expect((await run(source))?.message).toMatch(/longer than the limit of 1 s\. Look in it for a loop/);
    expect(await evaluate('1')).toBe('1');
  });

  it('stop a greedy script', async () => {
    expect((await run('string.rep("a", 2 ^ 30)'))?.message).toMatch(/limit of 64 MiB of memory/);
  });

  it('give up on an endless script after a few objects, and let other kinds pass it', async () => {
    const { judge } = new HealthChecks([script('while true do end'), script(saying('1'), { pattern: '*/Gadget' })]);
    let ended = 0;
    const endless = Array.from({ length: 500 }, (_, index) => judge(named(`w${index}`)).finally(() => ended++));
    await setImmediate();
    expect(await judge(object('example.com/v1', 'Gadget'))).toMatchObject({ status: 'Healthy' });
    expect(ended).toBeLessThan(500);
    // One verdict for each run of the script.
    expect(new Set(await Promise.all(endless)).size).toBe(3);
  });

  it('blame only the object, when the script ends for others', async () => {
    const { judge } = new HealthChecks([script(`while obj.metadata.name == "bad" do end ${saying('1')}`)]);
    const verdicts = await Promise.all(['bad', 'bad', 'bad', 'good'].map((name) => judge(named(name))));
    expect(verdicts.map((health) => health?.status)).toEqual(['Unknown', 'Unknown', 'Unknown', 'Healthy']);
  });
});

it('keeps a verdict for as long as the version of the object, or for a minute if it read the clock', async () => {
  const { judge } = new HealthChecks([script(saying('obj.spec and os.time()'))]);
  const [plain, timed] = [widget(), widget({ spec: {} })];
  const [plainVerdict, timedVerdict] = [await judge(plain), await judge(timed)];
  expect(await judge(timed)).toBe(timedVerdict);
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
  onTestFinished(() => clock.mockRestore());
  expect(await judge(plain)).toBe(plainVerdict);
  expect(await judge(timed)).not.toBe(timedVerdict);
});
