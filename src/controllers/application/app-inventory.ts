import type { ObjectRef } from '../../model/identity.ts';
import { type Inventory, type InventoryRecord, isSameRecord, unionOf } from '../../sync/inventory/inventory.ts';
import { type AppRecord, readRecord, type Scope } from './record.ts';
import type { StoredApp } from './stored-app.ts';

/** The sync engine's inventory, kept on the Application. */
export class AppInventory implements Inventory {
  readonly #app: StoredApp;
  readonly #server: string;

  constructor(app: StoredApp, server: string) {
    this.#app = app;
    this.#server = server;
  }

  /** A record of another cluster says nothing about this one, unless the app has been here before. */
  get record(): AppRecord | undefined {
    const { record } = this.#app;
    if (record?.server === this.#server) return record;
    const earlier = record?.leftBehind?.find(({ server }) => server === this.#server);
    return earlier && { format: 1, ...earlier };
  }

  get leftBehind(): Scope[] {
    const { record } = this.#app;
    return (record ? [...(record.leftBehind ?? []), record] : [])
      .filter(({ server, kinds }) => server !== this.#server && kinds.length > 0)
      .map(({ server, kinds, namespaces }) => ({ server, kinds, namespaces }));
  }

  get remembered(): ObjectRef[] {
    if ((this.#app.record?.server ?? this.#server) !== this.#server) return [];
    return (this.#app.current.status?.resources ?? [])
      .filter(({ health }) => health?.status !== 'Missing')
      .map(({ group = '', kind = '', namespace = '', name = '' }) => ({ group, kind, namespace, name }));
  }

  /** Changes the record in memory. The next write of the Application stores it. */
  note(change: Partial<AppRecord>): void {
    const { leftBehind } = this;
    const blank = { format: 1 as const, server: this.#server, kinds: [], namespaces: [] };
    this.#app.setRecord({
      ...blank,
      ...this.record,
      ...change,
      leftBehind: leftBehind.length > 0 ? leftBehind : undefined,
    });
  }

  noteScope({ kinds, namespaces, tool, massDeletionPending }: InventoryRecord): void {
    this.note({ kinds, namespaces, tool, massDeletionPending: massDeletionPending || undefined });
  }

  /** Only a wider claim needs a write of its own. A narrower one can wait for the status. */
  async save(record: InventoryRecord): Promise<void> {
    this.noteScope(record);
    const stored = this.#stored();
    const isCovered =
      stored?.server === this.#server && isSameRecord({ ...stored, ...unionOf(stored, record) }, stored);
    if (!isCovered || (record.massDeletionPending && !stored.massDeletionPending)) await this.#app.update();
  }

  #stored(): AppRecord | undefined {
    try {
      return readRecord(this.#app.current);
    } catch {
      return undefined; // Someone garbled it since it was read. The write puts it right.
    }
  }
}
