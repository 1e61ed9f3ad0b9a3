import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';

export interface Generated {
  fresh: string;
  live: string | undefined;
}

type Pem = X509Certificate | KeyObject | undefined;

/**
 * The generated certificates and keys that cannot be kept. A certificate, its key and its authority are only of use
 * together, so if one is missing, no longer fits the others or is not what Git now asks for, all of them are renewed.
 */
export function certificatesToRenew<Value extends Generated>(values: readonly Value[]): Set<Value> {
  const members = values
    .filter(({ fresh }) => fresh.startsWith('-----BEGIN'))
    .map((value) => ({ value, fresh: parse(value.fresh), live: parse(value.live ?? '') }));
  const ties = members.flatMap((one) =>
    members.filter((other) => other !== one && rests(one.fresh, other.fresh)).map((other) => [one, other] as const),
  );
  const renewed = new Set([
    ...members.filter(({ fresh, live }) => fresh && (!live || termsOf(live) !== termsOf(fresh))),
    ...ties.filter(([one, other]) => !rests(one.live, other.live)).flat(),
  ]);
  // A Set's loop takes in what is added on the way.
  for (const member of renewed)
    for (const tie of ties) if (tie.includes(member)) for (const each of tie) renewed.add(each);
  return new Set([...renewed].map(({ value }) => value));
}

function parse(text: string): Pem {
  const pem = text.replaceAll(/^[ \t]+/gm, '');
  try {
    return pem.includes('PRIVATE KEY') ? createPrivateKey(pem) : new X509Certificate(pem);
  } catch {
    return undefined;
  }
}

/** Whether `one` is a certificate, and `other` its key or the certificate that signed it. */
function rests(one: Pem, other: Pem): boolean {
  if (!(one instanceof X509Certificate) || !other) return false;
  return other instanceof X509Certificate ? one.verify(other.publicKey) : one.checkPrivateKey(other);
}

/** All that a chart can ask of it. */
function termsOf(pem: X509Certificate | KeyObject): string {
  if (!(pem instanceof X509Certificate)) return pem.asymmetricKeyType ?? '';
  const days = Math.round((Date.parse(pem.validTo) - Date.parse(pem.validFrom)) / 86_400_000);
  return [pem.subject, pem.issuer, pem.subjectAltName, days].join('\0');
}
