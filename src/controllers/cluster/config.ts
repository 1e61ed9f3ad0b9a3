import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { jsonOrNothing } from '../../kube/json-or-nothing.ts';
import { flag, optional, text, textMap, texts } from '../../model/argo/schema.ts';
import { isJsonObject } from '../../model/json.ts';
import { invalidSecret, type Registration } from './registration.ts';

/** An object as Go reads it, which Secrets in use rely on: keys match in any case, and null is absent. */
function goStruct<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<Partial<z.infer<z.ZodObject<Shape>>>> {
  const spellings = new Map(Object.keys(shape).map((key) => [key.toLowerCase(), key]));
  const respell = (value: unknown): unknown =>
    isJsonObject(value)
      ? Object.fromEntries(
          Object.entries(value).map(([key, field]) => [spellings.get(key.toLowerCase()) ?? key, field ?? undefined]),
        )
      : value;
  return z.preprocess(respell, z.object(optional(shape))) as z.ZodType<Partial<z.infer<z.ZodObject<Shape>>>>;
}

const pem = text
  .transform((data) => Buffer.from(data, 'base64').toString())
  .refine(
    (decoded) => decoded === '' || decoded.includes('-----BEGIN '),
    'expected a PEM file, encoded once as base64',
  );

const ClusterConfig = goStruct({
  username: text,
  password: text,
  bearerToken: text,
  tlsClientConfig: goStruct({ insecure: flag, serverName: text, certData: pem, keyData: pem, caData: pem }),
  awsAuthConfig: goStruct({ clusterName: text, roleARN: text, profile: text }),
  execProviderConfig: goStruct({
    command: text,
    args: texts,
    env: textMap,
    apiVersion: text,
    installHint: text,
    provideClusterInfo: flag,
    config: z.unknown(),
  }),
  proxyUrl: text,
  disableCompression: flag,
});
export type ClusterConfig = z.infer<typeof ClusterConfig>;

/** No message quotes a value, since any may be a credential. */
export function parseConfig(registration: Registration): ClusterConfig {
  const json = jsonOrNothing(registration.config || '{}');
  if (!isJsonObject(json)) {
    throw invalidSecret(registration, 'has a config that is not a JSON object', 'Check its quotes and commas.');
  }
  const { data, error } = ClusterConfig.safeParse(json);
  if (data) return data;
  const faults = error.issues.map(
    ({ path, message }) => `config.${toDotPath(path)} (${message.replace('Invalid input: ', '')})`,
  );
  throw invalidSecret(registration, `has an invalid ${faults.join(' and ')}`, 'Correct it.');
}
