import { once } from 'node:events';
import { join } from 'node:path';
import { AppRenderer, digest } from '../../apps/app-renderer.ts';
import { permitsRepository } from '../../apps/project-rules.ts';
import { HealthChecks } from '../../customizations/health-checks.ts';
import type { KubeClient } from '../../kube/client.ts';
import { explain, Problem, sentence } from '../../model/problem.ts';
import { Sources } from '../../sources/sources.ts';
import { Clusters } from '../cluster/clusters.ts';
import { Configuration } from '../configuration.ts';
import { Events } from '../events.ts';
import { Poller } from '../poller.ts';
import { Projects } from '../projects.ts';
import { RepositoryAccess } from '../repository-access/repository-access.ts';
import { type Next, WorkQueue } from '../runtime/work-queue.ts';
import type { Settings } from '../settings.ts';
import { Applications } from './applications.ts';
import type { Services } from './services.ts';
import { StoredApp } from './stored-app.ts';
import { ownerFor, TrackedApp } from './tracked-app.ts';

/** What is done for an app each time that it may have changed. */
export type Job = (tracked: TrackedApp, services: Services) => Promise<Next>;

/** A rollout changes its status many times a second. Gathering those keeps the app's status writes few. */
const STATUS_DELAY_MS = 400;
const SWEEP_EVERY_MS = 600_000;

/** Connects all that can change an app (its spec, project, repository, objects and pods) to one queue of reconciles. */
export class ApplicationController {
  readonly #client: KubeClient;
  readonly #job: Job;
  readonly #services: Services;
  readonly #sources: Sources;
  readonly #apps: Applications;
  readonly #queue = new WorkQueue((name) => this.#reconcile(name));
  /** By instance name. */
  readonly #tracked = new Map<string, TrackedApp>();
  readonly #byMember = new Map<string, string>();

  constructor(client: KubeClient, shared: Pick<Services, 'settings' | 'log' | 'metrics' | 'signal'>, job: Job) {
    const { settings, log, metrics, signal } = shared;
    const { namespace } = settings;
    this.#client = client;
    this.#job = job;
    const configuration = new Configuration(client, namespace, () => this.#onConfigurationChange(), signal);
    const keyring = new RepositoryAccess(
      configuration,
      async (url, project) => permitsRepository(await this.#services.projects.get(project), url),
      log,
    );
    this.#sources = new Sources({ ...settings, keyring, cacheDir: ownCacheDir(settings, client) });
    this.#apps = new Applications(client, shared, (name) => this.#nudge(name));
    this.#services = {
      ...shared,
      configuration,
      dependencies: this.#apps.dependencies,
      healthChecks: new HealthChecks(settings.healthScripts, () => configuration.configMap('argocd-cm')),
      events: new Events(client, log),
      renderer: new AppRenderer(this.#sources, (tool) => metrics.renders.inc({ tool })),
      poller: new Poller({ intervalMs: settings.pollMs, onChange: (name) => this.#nudge(name), log, metrics, signal }),
      projects: new Projects(client, {
        namespace,
        configuration,
        signal,
        onChange: (isAffected) => this.#wakeAll(({ stored }) => isAffected(stored.current.spec.project || 'default')),
        isInUse: async (project) => {
          await this.#apps.mirror.ready();
          return this.#apps.all().some(({ spec }) => (spec.project || 'default') === project);
        },
      }),
      clusters: new Clusters(client, {
        configuration,
        settings,
        signal,
        onMemberChange: (member, change) => this.#onMemberChange(member, change),
        onApisChange: (server) => this.#wakeAll(({ cluster }) => cluster?.server === server),
      }),
    };
  }

  get configuration(): Configuration {
    return this.#services.configuration;
  }

  pollNow(isWanted: (url: string) => boolean): void {
    this.#services.poller.pollNow(isWanted);
  }

  /** Resolves once the signal has aborted and all work has ended. */
  async run(): Promise<void> {
    const { projects, poller, log, metrics, signal } = this.#services;
    const sweeper = setInterval(() => void this.#sweep(), SWEEP_EVERY_MS);
    metrics.applications = () => this.#apps.all();
    await projects.ensureDefault().catch((error: unknown) => signal.aborted || log.error({}, sentence(explain(error))));
    if (!signal.aborted) await once(signal, 'abort');
    clearInterval(sweeper);
    metrics.applications = () => [];
    await Promise.all([this.#queue.stop(), poller.stop()]);
    for (const tracked of this.#tracked.values()) tracked.stopWatching();
  }

  async #reconcile(name: string): Promise<Next> {
    const { log, signal } = this.#services;
    const tracked = this.#track(name);
    if (!tracked || tracked.stored.isGone) return { kind: 'idle' };
    const before = tracked.stored.current;
    try {
      // While the watch fails, the spec in memory may be one that has been taken back.
      await this.#apps.mirror.ready();
      return await this.#job(tracked, this.#services);
    } catch (error) {
      const why = explain(error);
      const stack = error instanceof Problem || !(error instanceof Error) ? undefined : error.stack;
      if (!signal.aborted && why.reason !== 'AppDeleted')
        log.error({ app: name, reason: why.reason, stack }, sentence(why));
      return { kind: 'backoff' };
    } finally {
      const dependents = tracked.stored.current === before ? [] : this.#apps.dependencies.dependentsOf(before);
      for (const dependent of dependents) this.#queue.wake(this.#apps.nameOf(dependent));
    }
  }

  /** The state of the Application that now has this name. That of a deleted one is dropped. */
  #track(name: string): TrackedApp | undefined {
    const { settings, renderer, poller, metrics, signal } = this.#services;
    const app = this.#apps.get(name);
    const known = this.#tracked.get(name);
    if (known?.stored.current.metadata.uid === app?.metadata.uid) return known;
    if (known) {
      known.stopWatching();
      renderer.forget(name);
      poller.track(name, []);
      metrics.forget(known.stored.current);
      this.#tracked.delete(name);
      this.#byMember.delete(known.owner.label.value);
    }
    if (!app) return undefined;
    const owner = {
      ...ownerFor(name, settings.namespace),
      isDefunct: (other: string) => this.#apps.isDeleted(other),
    };
    const stored = new StoredApp(app, this.#client, this.#apps.mirror, signal);
    const tracked = new TrackedApp(stored, owner, () => this.#queue.wakeAfter(name, STATUS_DELAY_MS));
    this.#tracked.set(name, tracked);
    this.#byMember.set(owner.label.value, name);
    return tracked;
  }

  #onConfigurationChange(): void {
    // Deferred, so that a relist has landed whole.
    queueMicrotask(() => this.#services.clusters.review());
    this.#wakeAll(() => true);
  }

  #onMemberChange(member: string, change: 'content' | 'status'): void {
    const name = this.#byMember.get(member);
    if (name === undefined) return;
    if (change === 'content') this.#queue.wake(name);
    else this.#queue.wakeAfter(name, STATUS_DELAY_MS);
  }

  #nudge(name: string): void {
    this.#tracked.get(name)?.onChangeDuringSync?.();
    this.#queue.wake(name);
  }

  #wakeAll(isAffected: (tracked: TrackedApp) => boolean): void {
    for (const [name, tracked] of this.#tracked) if (isAffected(tracked)) this.#queue.wake(name);
  }

  async #sweep(): Promise<void> {
    await this.#sources
      .retain(this.#services.poller.sources())
      .catch((error: unknown) => this.#services.log.warn({}, sentence(explain(error))));
  }
}

/** Each installation deletes the mirrors that its apps do not use, so two on one machine cannot share a folder. */
function ownCacheDir({ cacheDir, namespace }: Settings, { connection }: KubeClient): string {
  return join(cacheDir, 'controllers', digest([connection.server, namespace]));
}
