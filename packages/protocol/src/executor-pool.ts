import type { ConnectionSettings } from "#settings";
import { dialExecutor, isConnected, whenDisconnected } from "./dial.ts";
import type { ExecutorClient } from "./generated/hibana/Executor.ts";

/** A driver's name for an executor that it has lost `losses` times. The engine never takes a lost name back. */
export const executorAlias = (id: string, losses: number): string => (losses ? `${id}.${losses + 1}` : id);

export const executorOfAlias = (alias: string): string => alias.split(".")[0];

/** One proven connection to each executor, made when it is first wanted and forgotten when it breaks. */
export class ExecutorPool {
  readonly #settings: ConnectionSettings;
  readonly #dials = new WeakMap<ExecutorClient, Promise<ExecutorClient>>();
  readonly #clients = new Map<string, Promise<ExecutorClient>>();

  constructor(settings: ConnectionSettings) {
    this.#settings = settings;
  }

  async connect(id: string, address: string): Promise<ExecutorClient> {
    const known = this.#clients.get(id);
    if (known) {
      const client = await known;
      if (isConnected(client)) return client;
      this.drop(id, client);
      return this.connect(id, address);
    }
    const dialled = dialExecutor({ id, address }, this.#settings);
    this.#clients.set(id, dialled);
    const forget = (): unknown => this.#clients.get(id) === dialled && this.#clients.delete(id);
    dialled.then(client => {
      this.#dials.set(client, dialled);
      whenDisconnected(client, forget);
    }, forget);
    return dialled;
  }

  /** Closes the connection, but not one that has already taken its place. Calls that are under way go on. */
  drop(id: string, client?: ExecutorClient): void {
    if (client && this.#clients.get(id) !== this.#dials.get(client)) return;
    this.#clients.get(id)?.then(
      client => client.close(),
      () => {},
    );
    this.#clients.delete(id);
  }

  close(): void {
    for (const id of this.#clients.keys()) this.drop(id);
  }
}
