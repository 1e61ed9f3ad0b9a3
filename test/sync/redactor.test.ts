import { describe, expect, it } from 'vitest';
import { HIDDEN, Redactor } from '../../src/model/redactor.ts';
import { annotated, configMap, object, secret } from './objects.ts';

const learned = (stringData: object) => new Redactor().learn([secret('login', stringData)]);

describe('the redactor', () => {
  it('hides a value as written, encoded and quoted, and the longest of two that start alike', () => {
    const redactor = learned({ short: 'a<"b"', long: 'a<"b" and more', file: 'token\n' });
    const forms = ['a<"b" and more', btoa('a<"b"'), String.raw`a<\"b\"`, String.raw`a\u003c\"b\"`, 'token'];
    expect(redactor.text(forms.join(' | '))).toBe(forms.map(() => HIDDEN).join(' | '));
  });

  it("hides a Secret's values by their place, however short or unknown, and leaves its keys", () => {
    const saved = annotated(object('v1', 'Secret', 'login', { data: { pin: 'MQ==' }, stringData: { pin: 1 } }), {
      'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"pin":"Mg=="}}',
    });
    expect(new Redactor().object(saved)).toMatchObject({
      metadata: { name: 'login', annotations: { 'kubectl.kubernetes.io/last-applied-configuration': HIDDEN } },
      data: { pin: HIDDEN },
      stringData: { pin: HIDDEN },
    });
  });

  it('leaves names, and short values that turn up by chance in other objects', () => {
    const settings = configMap('postgres', { user: 'admin', host: 'postgres.db' });
    expect(learned({ user: 'admin', password: 'postgres' }).object(settings)).toEqual(
      configMap('postgres', { user: 'admin', host: `${HIDDEN}.db` }),
    );
  });
});
