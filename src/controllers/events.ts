import type { KubeClient } from '../kube/client.ts';
import { EVENTS } from '../kube/resource.ts';
import type { LiveObject } from '../model/object.ts';
import { explain, sentence } from '../model/problem.ts';
import { timestamp } from '../model/time.ts';
import type { Log } from './runtime/log.ts';
import { CONTROLLER } from './settings.ts';

export interface Happening {
  type: 'Normal' | 'Warning';
  reason: string;
  /** Already redacted. */
  message: string;
}

const LONGEST_MESSAGE = 1024;

/** Writes Kubernetes Events. Nothing waits for one, and a failure to write one fails nothing else. */
export class Events {
  readonly #client: KubeClient;
  readonly #log: Log;

  constructor(client: KubeClient, log: Log) {
    this.#client = client;
    this.#log = log;
  }

  record(
    { apiVersion, kind, metadata: { namespace, name, uid } }: LiveObject,
    { type, reason, message }: Happening,
  ): void {
    const now = timestamp();
    const event = {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { namespace, name: '', generateName: `${name}-` },
      involvedObject: { apiVersion, kind, namespace, name, uid },
      type,
      reason,
      message: message.slice(0, LONGEST_MESSAGE),
      source: { component: CONTROLLER },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    this.#client.create(EVENTS, event, { fieldManager: CONTROLLER }).catch((error: unknown) => {
      this.#log.debug({ app: name }, `An Event was not recorded. ${sentence(explain(error))}`);
    });
  }
}
