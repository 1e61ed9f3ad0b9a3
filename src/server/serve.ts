import { fastify } from 'fastify';
import { pino } from 'pino';
import type { ShadowReport } from '../controllers/application/migration/shadow.ts';
import { Manager } from '../controllers/manager.ts';
import type { Settings } from '../controllers/settings.ts';
import type { Connection } from '../kube/connection.ts';
import { explain, Problem } from '../model/problem.ts';
import { addProbes } from './probes.ts';
import { addWebhook } from './webhook/route.ts';

export interface ServeOptions {
  connection: Connection;
  settings: Settings;
  listen: { host: string; port: number };
  logLevel: string;
  /** Set to only observe. It hears where Davit would act otherwise than Argo CD. */
  onReport?: (report: ShadowReport) => void;
}

/** Runs the controllers and the HTTP server until the signal aborts. */
export async function serve(
  { connection, settings, listen, logLevel, onReport }: ServeOptions,
  signal: AbortSignal,
): Promise<void> {
  const log = pino(
    {
      level: logLevel,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    pino.destination({ dest: process.stderr.fd, sync: true }),
  );
  const manager = new Manager(connection, settings, log);
  const http = fastify({ forceCloseConnections: true, requestTimeout: 30_000 });
  addProbes(http, manager);
  await addWebhook(http, manager);
  const url = await http.listen(listen).catch((cause: unknown) => {
    const message = `Davit cannot listen on ${listen.host}:${listen.port}: ${explain(cause).message}.`;
    throw new Problem({ reason: 'ListenFailed', message, fix: 'Choose another address with --listen.' }, { cause });
  });
  log.info({ url, cluster: connection.server, namespace: settings.namespace }, 'Listening.');
  try {
    await (onReport ? manager.observe(onReport, signal) : manager.run(signal));
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await http.close();
  }
  log.info({}, 'Stopped.');
}
