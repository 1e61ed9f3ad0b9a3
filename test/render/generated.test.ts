// The real Helm renders each chart. What a sync would have written stands in for the cluster.
import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Manifest } from '../../src/model/object.ts';
import { chanceIn } from '../../src/render/helm/chance.ts';
import { keepGenerated } from '../../src/sync/desired/generated/keep.ts';
import { normalize } from '../../src/sync/desired/normalize.ts';
import type { Target } from '../../src/sync/desired/targets.ts';
import { isHook } from '../../src/sync/hooks.ts';
import { chart, configMap, problemOf, workspace } from './workspace.ts';

type Objects = Record<string, any>;

function settle(manifests: Manifest[], live: Objects = {}) {
  const prepared = manifests.map((each) => ({ ...each, object: normalize(each.object), hook: isHook(each.object) }));
  const { targets, warnings } = keepGenerated(prepared as Target[], ({ object }) => live[object.metadata.name]);
  const objects: Objects = Object.fromEntries(targets.map(({ object }) => [object.metadata.name, object]));
  return { objects, warnings: warnings.map(({ message }) => message) };
}

async function sync(template: string, live?: Objects) {
  const app = await workspace({ 'app/Chart.yaml': chart('web'), 'app/templates/all.yaml': template });
  return settle((await app.trusted()).manifests, live);
}

const secret = (name: string, data: string, metadata = '') =>
  `---\napiVersion: v1\nkind: Secret\nmetadata: {name: ${name}, ${metadata}}\nstringData:\n${data.replaceAll(/^/gm, '  ')}\n`;
const thing = (name: string, spec: string) =>
  `---\napiVersion: test/v1\nkind: Thing\nmetadata: {name: ${name}}\nspec: ${spec}\n`;
const decoded = (text: string) => Buffer.from(text, 'base64').toString();

describe('which charts are run again', () => {
  it.each([
    ['{{ .Values.now }} now {{- /* for now */ -}} {{ $now }}', 'none'],
    ['{{ 16 | randAlphaNum }}', 'random'],
    ['{{ date "2006" now }}', 'clock'],
  ])('%s: %s', async (text, chance) => expect(await chanceIn([], [text])).toBe(chance));

  it('sees a call in a packed subchart or in a value, and none for a render that is only shown', async () => {
    const app = await workspace({
      'app/Chart.yaml': chart('web'),
      'app/templates/own.yaml': configMap('own', '{key: "{{ tpl (.Values.key | default "") . }}"}'),
      'db/Chart.yaml': chart('db'),
      'db/templates/db.yaml': configMap('db', '{key: {{ uuidv4 }}}'),
    });
    const varying = async (options = {}) =>
      (await app.untrusted(options)).manifests
        .filter(({ samples }) => samples)
        .map(({ object }) => object.metadata.name);
    expect(await varying()).toEqual([]);
    expect(await varying({ helm: { valuesObject: { key: '{{ uuidv4 }}' } } })).toEqual(['own']);
    execFileSync('helm', ['package', 'db', '--destination', 'app/charts'], { cwd: app.root });
    await rm(join(app.root, 'db'), { recursive: true });
    expect(await varying()).toEqual(['db']);
    expect(await varying({ once: true })).toEqual([]);
  });
});

describe('generated values', () => {
  it('all stay as they are', async () => {
    const template =
      secret(
        'all',
        `word: {{ randAlphaNum 16 | quote }}
ascii: {{ randAscii 40 | quote }}
bytes: {{ randBytes 64 | quote }}
id: {{ uuidv4 }}
key: {{ genPrivateKey "ecdsa" | quote }}
login: {{ htpasswd "admin" "hunter2" }}
json: {{ dict "a" (randBytes 32) "b" "fixed" "c" (randBytes 32) | toJson | quote }}`,
      ) +
      thing(
        'times',
        '{day: {{ now | date "2006-01-02" | quote }}, at: {{ now | quote }}, epoch: {{ now | unixEpoch }}, port: {{ randInt 1 1000000000 }}}',
      );
    const { objects } = await sync(template);
    const yesterday = {
      ...objects,
      times: { ...objects.times, spec: { ...objects.times.spec, day: '2001-02-03', port: 7 } },
    };
    const again = await sync(template, yesterday);
    expect(again.objects).toEqual(yesterday);
    expect(again.warnings).toEqual([
      expect.stringMatching(/Secret.*all.*data\.login.*password behind it cannot be seen/),
    ]);
  });

  it('let every change around them arrive', async () => {
    const user = (name: string) => `  - name: ${name}\n    password: {{ randAlphaNum 12 }}\n`;
    const file = (users: string[], host: string, args: string) =>
      secret('db', `url: postgres://shop:{{ randAlphaNum 20 }}@${host}/shop\nusers: |\n${users.map(user).join('')}`) +
      thing('web', `{args: [${args}"--token={{ randAlphaNum 9 }}"]}`);
    const { objects: before } = await sync(file(['ann', 'bob'], 'old', ''));
    const { objects: after, warnings } = await sync(
      file(['new', 'ann', 'mid', 'bob'], 'newer:5432', '--fast, '),
      before,
    );
    expect(decoded(after.db.data.url)).toBe(decoded(before.db.data.url).replace('@old', '@newer:5432'));
    const [ann, bob] = decoded(before.db.data.users).split(/(?=- name)/);
    const users = decoded(after.db.data.users).split(/(?=- name)/);
    expect(users).toEqual([expect.stringContaining('new'), ann, expect.stringContaining('mid'), bob]);
    expect(new Set(users.map((each) => each.slice(-13))).size).toBe(4);
    expect(after.web.spec.args).toEqual(['--fast', ...before.web.spec.args]);
    expect(warnings).toEqual([]);
  });

  it('give way to a value from Git, and are not taken from text that Git dropped', async () => {
    const { objects } = await sync(
      secret('db', 'a: {{ randAlpha 8 }}\nb: "name: abcdefgh\\nkey: {{ randAlpha 8 }} # old"'),
    );
    const after = await sync(
      secret('db', 'a: chosen\nb: "token: {{ randAlpha 8 }}\\nkey: {{ randAlpha 8 }}"'),
      objects,
    );
    const [, key] = /key: (\w+)/.exec(decoded(objects.db.data.b))!;
    expect(decoded(after.objects.db.data.a)).toBe('chosen');
    expect(decoded(after.objects.db.data.b)).toMatch(new RegExp(`^token: (?!abcdefgh)\\w{8}\nkey: ${key}$`));
  });

  it('are kept with a warning when the chart asks for another length', async () => {
    const { objects } = await sync(secret('db', 'a: {{ randAlpha 8 }}'));
    expect(await sync(secret('db', 'a: {{ randAlpha 32 }}'), objects)).toEqual({
      objects,
      warnings: [
        expect.stringMatching(/data\.a stays as it is live, though the chart now makes one of another length/),
      ],
    });
  });

  it('reach a new object that shares them, and rotate everywhere on request', async () => {
    const own = (mark: string) =>
      `{{ $word := randAlpha 16 }}\n${secret('db', 'word: {{ $word }}', `annotations: {davit.dev/rotate: "${mark}"}`)}`;
    const client = thing('client', '{url: "db://u:{{ $word }}@db"}');
    const first = (await sync(own('1'))).objects;
    const second = (await sync(own('1') + client, first)).objects;
    expect(second.client.spec.url).toBe(`db://u:${decoded(first.db.data.word)}@db`);
    const third = (await sync(own('2') + client, second)).objects;
    expect(third.db.data).not.toEqual(first.db.data);
    expect(third.client.spec.url).toBe(`db://u:${decoded(third.db.data.word)}@db`);
    // As after a sync that wrote the Secret and then failed.
    expect((await sync(own('2') + client, { ...second, db: third.db })).objects).toEqual(third);
  });

  it('keep a certificate, its key and its authority together', async () => {
    const template = (host: string) =>
      `{{ $ca := genCAWithKey "ca" 30 (genPrivateKey "ecdsa") }}
{{ $cert := genSignedCertWithKey "web" nil (list "${host}") 30 $ca (genPrivateKey "ecdsa") }}
${secret('tls', 'crt: {{ quote $cert.Cert }}\nkey: {{ quote $cert.Key }}\nword: {{ randAlpha 9 }}')}
${thing('hook', '{caBundle: {{ b64enc $ca.Cert }}}')}`;
    const expectRenewed = ({ tls, hook }: Objects, host: string) => {
      const certificate = new X509Certificate(decoded(tls.data.crt));
      expect(certificate.subjectAltName).toBe(`DNS:${host}`);
      expect(certificate.verify(new X509Certificate(decoded(hook.spec.caBundle)).publicKey)).toBe(true);
      expect(tls.data.key).not.toBe(objects.tls.data.key);
    };
    const { objects } = await sync(template('a.test'));
    expect(await sync(template('a.test'), objects)).toEqual({ objects, warnings: [] });
    const renamed = (await sync(template('b.test'), objects)).objects;
    expectRenewed(renamed, 'b.test');
    expect(renamed.tls.data.word).toBe(objects.tls.data.word);
    expectRenewed((await sync(template('a.test'), { hook: objects.hook })).objects, 'a.test');
    expectRenewed((await sync(template('b.test'), { ...objects, tls: renamed.tls })).objects, 'b.test');
  });

  it('change a checksum annotation exactly when the Secret really changes', async () => {
    const template = (user: string) =>
      secret('db', `user: ${user}\nword: {{ randAlpha 16 }}`) +
      thing('web', '{secretName: db, annotations: {checksum/secret: "{{ randAlpha 16 | sha256sum }}"}}');
    const { objects } = await sync(template('ann'));
    const adopted = structuredClone(objects);
    adopted.web.spec.annotations['checksum/secret'] = 'f'.repeat(64);
    for (const live of [objects, adopted]) {
      expect((await sync(template('ann'), live)).objects).toEqual(live);
      expect((await sync(template('bob'), live)).objects.web).not.toEqual(live.web);
    }
  });

  it('may name a hook, but no other object, and may not be keys', async () => {
    const named = (metadata: string) => secret('run-{{ randAlpha 8 | lower }}', 'a: b', metadata);
    expect(Object.keys((await sync(named('annotations: {helm.sh/hook: pre-install}'))).objects)).toHaveLength(1);
    expect(await problemOf(sync(named('')))).toMatchObject({
      reason: 'RandomName',
      message: expect.stringMatching(/all\.yaml: Secret.*\(random\)/),
    });
    expect((await problemOf(sync(secret('db', '{{ randAlpha 8 }}: b')))).reason).toBe('RandomShape');
  });

  it('are found again in any text, whatever their alphabet and whichever fixed line changes', () => {
    const letters = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
    const ascii = String.fromCharCode(...Array.from({ length: 94 }, (_, code) => code + 33));
    const seeds = fc.noBias(fc.infiniteStream(fc.noBias(fc.nat())));
    const alphabets = fc.constantFrom(letters, `${letters}+/`, letters + '@'.repeat(20), ascii);
    const property = fc.property(seeds, alphabets, fc.integer({ min: 10, max: 90 }), (stream, alphabet, length) => {
      const random = () => Array.from({ length }, () => alphabet[stream.next().value % alphabet.length]).join('');
      const render = (mode: string) => {
        const text = () => `first = ${random()}\nmode = ${mode}\npair = ${random()} and then ${random()} end\n`;
        const samples = [1, 2, 3].map(() => ({
          apiVersion: 'v1',
          kind: 'Thing',
          metadata: { name: 'a' },
          text: text(),
        }));
        return [{ object: samples[0]!, samples, origin: { file: 'a.yaml' } }];
      };
      const { objects } = settle(render('slow'));
      expect(settle(render('fast'), objects).objects.a.text).toBe(objects.a.text.replace('mode = slow', 'mode = fast'));
    });
    fc.assert(property, { seed: 1, numRuns: 1000, endOnFailure: true });
  });
});
