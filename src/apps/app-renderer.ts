import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { ApplicationSource } from '../model/argo/application.ts';
import { stringifyJson } from '../model/json.ts';
import type { Manifest } from '../model/object.ts';
import { Problem } from '../model/problem.ts';
import { render } from '../render/render.ts';
import type { Rendered, RenderRequest, Tool } from '../render/renderer.ts';
import { locationOf, type Source } from '../sources/source.ts';
import type { Sources } from '../sources/sources.ts';
import type { ProjectRules } from './project-rules.ts';

export interface AppRequest {
  /** The app's instance name. */
  name: string;
  /** Its destination namespace. */
  namespace: string;
  /** The name of its project, which decides the credentials. */
  project: string;
  sources: readonly ApplicationSource[];
  /** In place of each source's targetRevision. */
  revisions?: readonly (string | undefined)[];
  rules: ProjectRules;
  cluster: NonNullable<RenderRequest['cluster']>;
  /** Fetch first. A hard refresh also renders again. */
  refresh?: 'normal' | 'hard';
  /** Hears which repositories the app reads, even if reading them then fails. */
  onRepositories?: (repositories: Source[]) => void;
  signal: AbortSignal;
}

export interface AppRender {
  manifests: Manifest[];
  /** One for each source. */
  revisions: string[];
  tools: Tool[];
  /** Changes exactly when the parameters, or the files that the render read, change. */
  inputsKey: string;
}

/** Turns an app's sources into objects, and renders again only when something that the last render read has changed. */
export class AppRenderer {
  readonly #repositories: Sources;
  readonly #onRender: (tool: Tool) => void;
  /** By app and in memory only, since a render may hold generated secrets. */
  readonly #last = new Map<string, { rendered: Rendered; inputsKey: string; cluster: string }>();

  constructor(repositories: Sources, onRender: (tool: Tool) => void) {
    this.#repositories = repositories;
    this.#onRender = onRender;
  }

  async render({
    name,
    namespace,
    project,
    sources,
    revisions,
    rules,
    cluster,
    refresh,
    onRepositories,
    signal,
  }: AppRequest): Promise<AppRender> {
    rules.assertAllowsSources(sources);
    const [source] = sources;
    if (!source)
      throw new Problem({ reason: 'InvalidSpec', message: 'The app has no source.', fix: 'Set spec.source.' });
    const repository = this.#repositories.open(locationOf(source), project);
    onRepositories?.([repository]);
    if (refresh) await repository.fetch(signal, { hard: refresh === 'hard' });
    const commit = await repository.resolve(revisions?.[0] || (source.targetRevision ?? ''), signal, {
      tagPrefix: source.tagPrefix,
    });

    const { path = '.', helm, kustomize, directory } = source;
    const keyFor = async (inputs: readonly string[]): Promise<string> => {
      const ids = await Promise.all(inputs.map((input) => repository.treeId(commit, input)));
      return digest([repository.url, path, namespace, helm, kustomize, directory, inputs, ids]);
    };
    let last = this.#last.get(name);
    const isStale =
      !last || refresh === 'hard' || (last.rendered.tool !== 'Directory' && last.cluster !== digest(cluster));
    if (!last || isStale || last.inputsKey !== (await keyFor(last.rendered.inputs))) {
      const request = { name, namespace, cluster, helm, kustomize, directory, signal };
      const rendered = await repository.withCheckout(
        commit,
        (root) => render({ ...request, root, path: join(root, path) }),
        signal,
      );
      this.#onRender(rendered.tool);
      last = { rendered, inputsKey: await keyFor(rendered.inputs), cluster: digest(cluster) };
      this.#last.set(name, last);
    }
    return {
      manifests: last.rendered.manifests,
      revisions: [commit],
      tools: [last.rendered.tool],
      inputsKey: last.inputsKey,
    };
  }

  forget(name: string): void {
    this.#last.delete(name);
  }
}

export function digest(value: unknown): string {
  return createHash('sha256').update(stringifyJson(value)).digest('hex').slice(0, 24);
}
