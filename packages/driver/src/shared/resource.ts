import { HibanaError } from "#base";
import { type Handle, SHIP_AS } from "#closures";
import type { Application } from "../application/application.ts";
import type { MaybePromise } from "../rdd/types.ts";
import { SharedVariable } from "./shared-variable.ts";

export interface ResourceOptions<R> {
  /** Called, and awaited, when the slot or the application ends. */
  dispose?: (resource: R) => unknown;
}

/**
 * Something that each slot makes once and keeps for all its tasks: a pool, a client, a loaded model.
 * @example const db = sc.resource(() => new Pool(), { dispose: pool => pool.end() });
 */
export class Resource<R> extends SharedVariable {
  readonly #recipe: ResourceOptions<R> & { create: () => MaybePromise<R> };

  /** @internal */
  constructor(application: Application, create: () => MaybePromise<R>, { dispose }: ResourceOptions<R>) {
    super(application);
    this.#recipe = { create, dispose };
  }

  /**
   * The slot's own instance, which the first call makes. It works only inside a task.
   * @example rows.foreachPartition(async batch => insertAll(await db.get(), batch))
   */
  async get(): Promise<R> {
    throw new HibanaError("A resource exists only inside tasks. On the driver, call the function that creates it.");
  }

  /** @internal */
  [SHIP_AS](): Handle {
    return { kind: "resource", id: String(this.id), data: this.#recipe };
  }
}
