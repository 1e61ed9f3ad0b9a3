import { hasCode } from '../kube/api-error.ts';
import type { KubeClient } from '../kube/client.ts';
import { type AppProject, parseProject } from '../model/argo/project.ts';
import { APP_PROJECTS } from '../model/argo/resources.ts';
import { Problem } from '../model/problem.ts';
import { keyOf, Mirror } from './runtime/mirror.ts';
import { CONTROLLER } from './settings.ts';

/** The AppProjects in the controller's namespace. */
export class Projects {
  readonly #client: KubeClient;
  readonly #namespace: string;
  readonly #mirror: Mirror;
  readonly #signal: AbortSignal;
  #ensuring: Promise<void> | undefined;

  constructor(client: KubeClient, namespace: string, onChange: (name: string) => void, signal: AbortSignal) {
    this.#client = client;
    this.#namespace = namespace;
    this.#signal = signal;
    this.#mirror = new Mirror(client, APP_PROJECTS, {
      namespace,
      signal,
      onChange: (before, after) => onChange((after ?? before)?.metadata.name ?? ''),
    });
  }

  async get(name: string): Promise<AppProject> {
    if ((name || 'default') === 'default') await this.ensureDefault();
    const project = (await this.#mirror.ready()).get(keyOf({ namespace: this.#namespace, name: name || 'default' }));
    if (project) return parseProject(project);
    throw new Problem({
      reason: 'ProjectMissing',
      message: `There is no AppProject "${name}" in the namespace ${this.#namespace}.`,
      fix: 'Create it, or correct spec.project.',
    });
  }

  /** Once a start, as in Argo CD: an operator who deletes the project does not see it come straight back. */
  ensureDefault(): Promise<void> {
    return (this.#ensuring ??= this.#createDefault().catch((error: unknown) => {
      this.#ensuring = undefined;
      throw error;
    }));
  }

  /** It permits everything until someone narrows it. */
  async #createDefault(): Promise<void> {
    const signal = this.#signal;
    const metadata = { namespace: this.#namespace, name: 'default' };
    if ((await this.#mirror.ready()).get(keyOf(metadata))) return;
    const spec = {
      sourceRepos: ['*'],
      destinations: [{ server: '*', namespace: '*' }],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    };
    const project = { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata, spec };
    try {
      this.#mirror.noteWritten(await this.#client.create(APP_PROJECTS, project, { fieldManager: CONTROLLER, signal }));
    } catch (error) {
      if (!hasCode(error, 409)) throw error;
    }
  }
}
