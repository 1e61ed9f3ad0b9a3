import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { highestMatch, isRange, pickVersion } from '../../src/sources/versions.ts';
import { originWith } from './fixture.ts';

const VERSIONS = '0.0.3 0.2.5 1 1.2 v1.2.3 1.2.4+build.5 1.3.0-rc.1 1.10.0 2.0.0-beta 2.0.0 2024.01.05'.split(' ');
const RANGES = `*; 1.x; 1.2.*; v1.*; 1.2; 1.2.3; =1.2.4; ^1.2; ^0.2.1; ^0.0.3; ~1.2.3; ~1; ~> 1.2.0;
  >1.2; >= 1.2, < 2; >=1.2 <2.0.0; => 1.3; =< 1.2; 1.2 - 1.4.5; <1 || >=2.0.0; >=1, != 1.2.3; !=1.2.x;
  >=0.0.0-0; ~1.3.0-0; ^1.0.0-0; >=1.0.0-0 <2.0.0; >=2.0.0-alpha || 1.x`.split(/;\s+/);

it('reads ranges as Helm does', async () => {
  const { dir } = await originWith({
    'Chart.yaml': '{apiVersion: v2, name: ranges, version: 1.0.0}',
    'values.yaml': JSON.stringify({ ranges: RANGES, versions: VERSIONS }),
    'templates/all.yaml': `all: |{{ range $range := .Values.ranges }}{{ range $.Values.versions }}{{ if semverCompare $range . }}
  {{ $range }} admits {{ . }}{{ end }}{{ end }}{{ end }}`,
  });
  const { stdout } = await promisify(execFile)('helm', ['template', dir]);
  const ours = RANGES.flatMap((range) =>
    VERSIONS.filter((version) => highestMatch(range, [version])).map((version) => `${range} admits ${version}`),
  );
  expect(ours).toEqual(stdout.match(/\S.* admits .*/g));
});

it.each(['', 'main', 'HEAD', 'release-1.2', 'feature/1.x', '1.x ||'])('takes %j for no range', (text) => {
  expect(isRange(text)).toBe(false);
});

it('picks the very version before a higher one that matches, and the newest for none', () => {
  expect(['1.2', '1.2.3', '~1.2', ''].map((revision) => pickVersion(revision, VERSIONS))).toEqual([
    '1.2',
    'v1.2.3',
    '1.2.4+build.5',
    '2024.01.05',
  ]);
});
