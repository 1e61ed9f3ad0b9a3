import { createHash, randomUUID } from 'node:crypto';
import manifest from '../../../package.json' with { type: 'json' };
import { hasCode } from '../../kube/api-error.ts';
import type { KubeClient } from '../../kube/client.ts';
import { CONFIG_MAPS } from '../../kube/resource.ts';
import { sortedUnique } from '../../model/collections.ts';
import { describeRef, type ObjectRef } from '../../model/identity.ts';
import { annotationOf, type KubeObject, type LiveObject } from '../../model/object.ts';
import { Problem } from '../../model/problem.ts';
import { APPLY_SET_LABEL, type Owner } from '../ownership.ts';
import { type Inventory, type InventoryRecord, isSameRecord, unionOf } from './inventory.ts';

const ID = 'applyset.kubernetes.io/id';
const TOOLING = 'applyset.kubernetes.io/tooling';
const KINDS = 'applyset.kubernetes.io/contains-group-kinds';
const NAMESPACES = 'applyset.kubernetes.io/additional-namespaces';
const FORMAT = 'davit.dev/inventory-format';
const SOURCE = 'davit.dev/source';
const TOOL = 'davit.dev/renderer';
const MASS_DELETION = 'davit.dev/mass-deletion-pending';
/** Makes each save a change, which a run that read the inventory earlier then conflicts with. */
const SAVE_ID = 'davit.dev/save-id';

const WIDENING_ATTEMPTS = 5;
const VALID_NAME = /^[a-z0-9]([a-z0-9.-]{0,198}[a-z0-9])?$/;

export interface AppAddress {
  name: string;
  namespace: string;
}

export function isInventory(object: KubeObject): boolean {
  return annotationOf(object, TOOLING)?.startsWith('davit/') ?? false;
}

/** A command-line app's inventory: the ConfigMap `davit-<app>`, as an ApplySet parent (KEP-3659). */
export class ApplySet implements Inventory {
  readonly home: ObjectRef;
  readonly owner: Owner;
  readonly remembered = [];
  readonly #client: KubeClient;
  #parent: LiveObject | undefined;
  #source: string | undefined;
  #hasSaved = false;

  private constructor(client: KubeClient, { name, namespace }: AppAddress) {
    this.#client = client;
    this.home = { group: '', kind: 'ConfigMap', namespace, name: `davit-${name}` };
    const hash = createHash('sha256').update(`${this.home.name}.${namespace}.ConfigMap.`).digest('base64url');
    this.owner = {
      app: name,
      realm: `cli:${namespace}`,
      label: { key: APPLY_SET_LABEL, value: `applyset-${hash}-v1` },
    };
  }

  static async open(client: KubeClient, app: AppAddress, signal?: AbortSignal): Promise<ApplySet> {
    if (!VALID_NAME.test(app.name)) {
      throw new Problem({
        reason: 'InvalidName',
        message: `"${app.name}" cannot name an app.`,
        fix: 'Use up to 200 lower-case letters, digits, "-" and ".", with a letter or digit at each end.',
      });
    }
    const applySet = new ApplySet(client, app);
    applySet.#parent = await client.get(CONFIG_MAPS, applySet.home, { signal });
    applySet.#checkParent();
    return applySet;
  }

  get record(): InventoryRecord | undefined {
    const parent = this.#parent;
    if (!parent) return undefined;
    const list = (key: string): string[] => annotationOf(parent, key)?.split(',').filter(Boolean) ?? [];
    return {
      kinds: list(KINDS),
      namespaces: [this.home.namespace, ...list(NAMESPACES)].sort(),
      tool: annotationOf(parent, TOOL),
      massDeletionPending: annotationOf(parent, MASS_DELETION) === 'true',
    };
  }

  /** Where the app was last applied from. */
  get source(): string | undefined {
    return this.#parent && annotationOf(this.#parent, SOURCE);
  }

  /** Takes effect with the next save. */
  setSource(source: string): void {
    this.#source = source;
  }

  async save(record: InventoryRecord, { fence } = { fence: false }): Promise<void> {
    if (!fence && this.#alreadyHas(record)) return;
    try {
      await this.#store(record);
    } catch (error) {
      if (this.#hasSaved && hasCode(error, 404, 409)) await this.#widenTo(record);
      throw this.#explained(error);
    }
    this.#hasSaved = true;
  }

  #alreadyHas(record: InventoryRecord): boolean {
    // An ApplySet always covers its parent's namespace.
    const namespaces = sortedUnique([...record.namespaces, this.home.namespace]);
    return isSameRecord({ ...record, namespaces }, this.record) && (this.#source ?? this.source) === this.source;
  }

  async #store(record: InventoryRecord): Promise<void> {
    const parent = this.#parentFor(record);
    this.#parent = await (this.#parent
      ? this.#client.update(CONFIG_MAPS, parent)
      : this.#client.create(CONFIG_MAPS, parent));
  }

  /** The other run may have narrowed the record, not having seen the objects that this one has made since. */
  async #widenTo(record: InventoryRecord): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      this.#parent = await this.#client.get(CONFIG_MAPS, this.home);
      this.#checkParent();
      try {
        return await this.#store({ ...(this.record ?? record), ...unionOf(record, this.record) });
      } catch (error) {
        if (!hasCode(error, 409) || attempt === WIDENING_ATTEMPTS) throw this.#explained(error);
      }
    }
  }

  async remove(): Promise<void> {
    if (!this.#parent) return;
    const { uid, resourceVersion } = this.#parent.metadata;
    await this.#client.delete(CONFIG_MAPS, this.home, { uid, resourceVersion }).catch((error: unknown) => {
      throw this.#explained(error);
    });
    this.#parent = undefined;
  }

  #parentFor(record: InventoryRecord): KubeObject {
    const { name, namespace } = this.home;
    const { [TOOL]: _tool, [MASS_DELETION]: _pending, ...others } = this.#parent?.metadata.annotations ?? {};
    const annotations = {
      ...others,
      [FORMAT]: '1',
      [SAVE_ID]: randomUUID(),
      [TOOLING]: `davit/v${manifest.version}`,
      [KINDS]: record.kinds.join(','),
      [NAMESPACES]: record.namespaces.filter((other) => other !== namespace).join(','),
      ...(this.#source && { [SOURCE]: this.#source }),
      ...(record.tool && { [TOOL]: record.tool }),
      ...(record.massDeletionPending && { [MASS_DELETION]: 'true' }),
    };
    const labels = { ...this.#parent?.metadata.labels, [ID]: this.owner.label.value };
    return {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...this.#parent?.metadata, name, namespace, labels, annotations },
    };
  }

  #checkParent(): void {
    const parent = this.#parent;
    if (!parent) return;
    if (parent.metadata.labels?.[ID] !== this.owner.label.value || !isInventory(parent)) {
      throw new Problem({
        reason: 'NotAnInventory',
        message: `${describeRef(this.home)} exists, but is not an inventory that Davit made.`,
        fix: 'Give the app another name with --name.',
      });
    }
    if (annotationOf(parent, FORMAT) !== '1') {
      throw new Problem({
        reason: 'InventoryFormat',
        message: `The inventory ${describeRef(this.home)} is in a format that this version of Davit does not know.`,
        fix: 'Upgrade Davit.',
      });
    }
  }

  #explained(error: unknown): unknown {
    if (hasCode(error, 409) || (this.#parent && hasCode(error, 404))) {
      const message = `Another run changed the inventory of "${this.owner.app}" while this one was under way.`;
      return new Problem({ reason: 'ConcurrentApply', message, fix: 'Let it finish, then run this again.' });
    }
    if (!hasCode(error, 404)) return error;
    return new Problem({
      reason: 'NamespaceMissing',
      message: `The namespace "${this.home.namespace}", where the app's inventory goes, does not exist.`,
      fix: 'Pass --create-namespace, or choose another with -n.',
    });
  }
}
