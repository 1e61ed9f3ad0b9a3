// An app on the shared sandbox, driven as the command line drives it.
import { vi } from 'vitest';
import type { ClientOptions, KubeClient } from '../../src/kube/client.ts';
import type { Apis } from '../../src/kube/discovery.ts';
import { type ApiResource, PODS } from '../../src/kube/resource.ts';
import { splitApiVersion } from '../../src/model/identity.ts';
import type { KubeObject, LiveObject } from '../../src/model/object.ts';
import { superuser } from '../../src/sandbox/credentials.ts';
import type { SyncContext } from '../../src/sync/context.ts';
import { execute, type ExecuteOptions, type SyncResult } from '../../src/sync/execute/execute.ts';
import { ApplySet } from '../../src/sync/inventory/apply-set.ts';
import { listedMembers } from '../../src/sync/inventory/members.ts';
import type { Plan } from '../../src/sync/plan/plan.ts';
import { planSync } from '../../src/sync/plan/planner.ts';
import { DEFAULT_POLICY, type Policy } from '../../src/sync/policy.ts';
import { type Audit, auditFromNow } from '../support/audit.ts';
import { admin, clientFor, freshNamespace, kubectl } from '../support/cluster.ts';
import { unique } from './objects.ts';

export interface Settings extends Partial<Policy>, Partial<ExecuteOptions> {
  tool?: string;
  context?: Partial<SyncContext>;
  /** Runs between planning and executing. */
  meanwhile?: () => Promise<unknown>;
}

export interface Synced extends SyncResult {
  plan: Plan;
  /** Each object's last result, by `Kind/name`. */
  results: Record<string, string>;
}

export const DESTROY: Settings = { occasion: 'Delete' };

export class TestApp {
  readonly name: string;
  readonly namespace: string;
  readonly user: string;
  readonly client: KubeClient;

  constructor(name: string, namespace: string, user: string, client: KubeClient) {
    this.name = name;
    this.namespace = namespace;
    this.user = user;
    this.client = client;
  }

  inventory(): Promise<ApplySet> {
    return ApplySet.open(this.client, this);
  }

  audit(): Promise<Audit> {
    return auditFromNow(this.user);
  }

  async plan(objects: KubeObject[], settings: Settings = {}): Promise<Plan> {
    return this.#plan(objects, settings, await this.#context(settings));
  }

  /** Plans and executes. A failure of the execution is returned. */
  async attempt(objects: KubeObject[], settings: Settings = {}): Promise<Synced> {
    const context = await this.#context(settings);
    const plan = await this.#plan(objects, settings, context);
    await settings.meanwhile?.();
    const result = await execute(plan, context, { wait: true, hooks: true, approved: false, ...settings });
    const results = Object.fromEntries(result.outcomes.map((one) => [`${one.kind}/${one.name}`, one.result]));
    return { ...result, plan, results };
  }

  async sync(objects: KubeObject[], settings: Settings = {}): Promise<Synced> {
    const synced = await this.attempt(objects, settings);
    if (synced.failure) throw synced.failure;
    return synced;
  }

  destroy(settings: Settings = {}): Promise<Synced> {
    return this.sync([], { ...DESTROY, ...settings });
  }

  /** The live object, or undefined. */
  async read(object: KubeObject): Promise<any> {
    return admin.get(await resourceOf(object), this.#placed(object).metadata);
  }

  /** Whether it is there, and not on its way out. */
  async has(object: KubeObject): Promise<boolean> {
    const live = await this.read(object);
    return live !== undefined && live.metadata.deletionTimestamp === undefined;
  }

  /** Creates an object as some other tool would. */
  async create(object: KubeObject, fieldManager = 'someone'): Promise<LiveObject> {
    return admin.create(await resourceOf(object), this.#placed(object), { fieldManager });
  }

  /** A merge patch by some controller, or by the given field manager. */
  async patch(object: KubeObject, body: object, fieldManager = 'some-controller'): Promise<LiveObject> {
    return admin.patch(await resourceOf(object), this.#placed(object).metadata, { type: 'merge', body, fieldManager });
  }

  async delete(object: KubeObject): Promise<void> {
    await admin.delete(await resourceOf(object), this.#placed(object).metadata, { propagation: 'Background' });
  }

  /** Sets all that a restricted app may do in its namespace, as verbs by `resource` or `resource.group`. */
  async grant(rights: Record<string, string[]>): Promise<void> {
    const rules: object[] = Object.entries(rights).map(([name, verbs]) => {
      const [resource, ...group] = name.split('.');
      return { apiGroups: [group.join('.')], resources: [resource], verbs };
    });
    // A right that only this version of the role has tells when the server has taken it in.
    const probe = { namespace: this.namespace, name: unique('probe') };
    rules.push({ apiGroups: [''], resources: ['pods'], verbs: ['get'], resourceNames: [probe.name] });
    const metadata = { namespace: this.namespace, name: 'deployer' };
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata };
    const roleRef = { kind: 'Role', name: 'deployer' };
    for (const each of [
      { ...rbac, kind: 'Role', rules },
      { ...rbac, kind: 'RoleBinding', roleRef, subjects: [{ kind: 'User', name: this.user }] },
    ])
      await admin.apply(await resourceOf(each), each);
    await until(async () => (await this.client.get(PODS, probe)) === undefined);
  }

  kubectl(...args: string[]): Promise<string> {
    return kubectl('--namespace', this.namespace, ...args);
  }

  #placed(object: KubeObject): KubeObject {
    return { ...object, metadata: { namespace: this.namespace, ...object.metadata } };
  }

  async #context({ context }: Settings): Promise<SyncContext> {
    const { client } = this;
    const inventory = await this.inventory();
    const { owner = inventory.owner, signal = AbortSignal.timeout(60_000) } = context ?? {};
    return { client, owner, inventory, members: listedMembers(client, owner, signal), signal, ...context };
  }

  #plan(objects: KubeObject[], settings: Settings, context: SyncContext): Promise<Plan> {
    const manifests = objects.map((object, index) => ({ object, origin: { file: 'app.yaml', line: index + 1 } }));
    const desired = { manifests, namespace: this.namespace, tool: settings.tool ?? 'directory' };
    return planSync(desired, { ...DEFAULT_POLICY, ...settings }, context);
  }
}

interface AppOptions extends ClientOptions {
  name?: string;
  /** A new one by default. */
  namespace?: string;
  /** Signs in with only the rights that RBAC grants to `app.user`. */
  restricted?: boolean;
}

/** Each app has a user of its own, by which the audit log tells its requests. */
export async function newApp({ name = 'shop', namespace, restricted, ...options }: AppOptions = {}): Promise<TestApp> {
  const user = unique('sync');
  const client = await clientFor(restricted ? { name: user } : superuser(user), options);
  return new TestApp(name, namespace ?? (await freshNamespace('sync')), user, client);
}

export async function resourceOf({ apiVersion, kind }: KubeObject): Promise<ApiResource> {
  const { group, version } = splitApiVersion(apiVersion);
  const find = (apis: Apis) => apis.find({ group, kind }, version);
  return find(await admin.discovery.current()) ?? until(async () => find(await admin.discovery.refresh()));
}

/** Polls until the answer is truthy. `expect.poll` loses track of its test when tests run concurrently. */
export function until<Value>(probe: () => Value | Promise<Value>): Promise<Exclude<Value, undefined | false>> {
  const attempt = async () => {
    const value = await probe();
    if (!value) throw new Error(`Still waiting for ${String(probe)}`);
    return value as Exclude<Value, undefined | false>;
  };
  return vi.waitFor(attempt, { timeout: 45_000, interval: 50 });
}

/** What a plan would do, by `Kind/name`. */
export function actionsOf({ changes, removals }: Plan): Record<string, string> {
  const nameOf = ({ kind, metadata }: KubeObject): string => `${kind}/${metadata.name}`;
  return Object.fromEntries([
    ...changes.map(({ target, action, check }) => [
      nameOf(target.object),
      check.state === 'rejected' ? check.why.reason : action,
    ]),
    ...removals.map(({ live, keep }) => [nameOf(live), keep?.reason ?? 'delete']),
  ]);
}

/** The fields that a plan would change. */
export function pathsOf({ changes }: Plan): string[] {
  return changes.flatMap(({ differences }) => differences.map(({ path }) => path)).sort();
}
