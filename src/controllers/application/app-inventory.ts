import type { ObjectRef } from '../../model/identity.ts';
import { type Inventory, type InventoryRecord, isSameRecord, unionOf } from '../../sync/inventory/inventory.ts';
import { type AppRecord, readRecord } from './record.ts';
import type { StoredApp } from './stored-app.ts';

/** The sync engine's inventory, kept on the Application. */
export class AppInventory implements Inventory {
  readonly #app: StoredApp;
  readonly #server: string;

  constructor(app: StoredApp, server: string) {
    this.#app = app;
    this.#server = server;
  }

  /** A record of another cluster says nothing about this one. */
  get record(): AppRecord | undefined {
    const { record } = this.#app;
    return record?.server === this.#server ? record : undefined;
  }

  get remembered(): ObjectRef[] {
    return (this.#app.current.status?.resources ?? [])
      .filter(({ health }) => health?.status !== 'Missing')
      .map(({ group = '', kind = '', namespace = '', name = '' }) => ({ group, kind, namespace, name }));
  }

  /** Changes the record in memory. The next write of the Application stores it. */
  note(change: Partial<AppRecord>): void {
    this.#app.setRecord({ format: 1, server: this.#server, kinds: [], namespaces: [], ...this.record, ...change });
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
