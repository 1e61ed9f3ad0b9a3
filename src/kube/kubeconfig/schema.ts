import * as z from 'zod';

/** kubectl writes `null` or `""` for much that is not set, and reads both as absent. */
function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional());
}

const text = optional(z.string());
const flag = optional(z.boolean());
const texts = optional(z.array(z.string()));

const cluster = z.object({
  server: text,
  'tls-server-name': text,
  'insecure-skip-tls-verify': flag,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'proxy-url': text,
  'disable-compression': flag,
  extensions: optional(z.array(z.object({ name: text, extension: z.unknown().optional() }))),
});

const exec = z.object({
  apiVersion: text,
  command: text,
  args: texts,
  env: optional(z.array(z.object({ name: z.string(), value: text }))),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: text,
});

const user = z.object({
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  exec: optional(exec),
  'auth-provider': optional(z.object({ name: text, config: optional(z.record(z.string(), text)) })),
  as: text,
  'as-uid': text,
  'as-groups': texts,
  'as-user-extra': optional(z.record(z.string(), z.array(z.string()))),
});

const context = z.object({ cluster: text, user: text, namespace: text });

export const kubeconfigSchema = z.object({
  kind: optional(z.literal('Config')),
  'current-context': text,
  clusters: optional(z.array(z.object({ name: text, cluster: optional(cluster) }))),
  users: optional(z.array(z.object({ name: text, user: optional(user) }))),
  contexts: optional(z.array(z.object({ name: text, context: optional(context) }))),
});

export type Cluster = z.output<typeof cluster>;
export type Exec = z.output<typeof exec>;
export type User = z.output<typeof user>;
export type Context = z.output<typeof context>;
