import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { type Client, inArena } from './arena.ts';

const OBJECTS = 2000;
const { values } = parseArgs({
  options: { rounds: { type: 'string', default: '3' }, 'skip-large': { type: 'boolean' } },
});

const samples = new Map<string, number[]>();
let wroteAgain = false;

function note(name: string, seconds: number): void {
  samples.set(name, [...(samples.get(name) ?? []), seconds]);
  console.error(`${name}: ${seconds.toFixed(2)} s`);
}

function median(name: string): number {
  const sorted = (samples.get(name) ?? []).toSorted((one, other) => one - other);
  return sorted[Math.floor(sorted.length / 2)] ?? NaN;
}

async function measure(client: Client): Promise<void> {
  await inArena(OBJECTS, async (arena) => {
    note(`${client}, first`, await arena.time(client));
    if (client !== 'davit' && client !== 'kubectl') return;
    const before = await arena.fingerprint();
    note(`${client}, again`, await arena.time(client));
    if (client === 'davit' && before !== (await arena.fingerprint())) wroteAgain = true;
  });
}

// The clients take turns within a round, so that a slow spell of the machine falls on all of them.
for (let round = 0; round < Number(values.rounds); round++) {
  for (const client of ['floor', 'davit', 'kubectl', 'helm'] as const) await measure(client);
}
for (const client of values['skip-large'] ? [] : (['floor', 'davit'] as const)) {
  note(`${client}, ten times the objects`, await inArena(OBJECTS * 10, (arena) => arena.time(client)));
}

const first = median('davit, first') / median('floor, first');
const again = median('kubectl, again') / median('davit, again');
const scale = median('davit, ten times the objects') / median('davit, first');
const verdicts: [text: string, met: boolean][] = [
  [`First apply: ${first.toFixed(2)}x the floor (target: at most 1.4x)`, first <= 1.4],
  [`Apply again: ${again.toFixed(1)}x quicker than kubectl (target: at least 5x)`, again >= 5],
  [`Apply again: ${wroteAgain ? 'objects were written' : 'no object written'}`, !wroteAgain],
];
if (!values['skip-large'])
  verdicts.push([`Ten times the objects: ${scale.toFixed(1)}x the time (target: at most 12x)`, scale <= 12]);

console.log(`\n${OBJECTS} objects, ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
for (const [name, times] of samples) {
  const range = times.length > 1 ? `  (${Math.min(...times).toFixed(2)} to ${Math.max(...times).toFixed(2)})` : '';
  console.log(`${name.padEnd(32)}${median(name).toFixed(2).padStart(7)} s${range}`);
}
console.log();
for (const [text, met] of verdicts) console.log(`${met ? 'met   ' : 'MISSED'}  ${text}`);
if (verdicts.some(([, met]) => !met)) process.exitCode = 1;
