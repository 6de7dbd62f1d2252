import { HibanaError } from "#base";
import { type Handle, SHIP_AS } from "#closures";
import type { BlobId } from "#plan";
import type { Application } from "../application/application.ts";
import type { Parcel } from "../application/parcel.ts";
import { SharedVariable } from "./shared-variable.ts";

/**
 * A value that is sent once to each executor that needs it. The tasks of a slot share one copy, which is read-only.
 * @example const rates = sc.broadcast({ EUR: 1.1 }); orders.map(order => order.amount * rates.value[order.currency])
 */
export class Broadcast<T> extends SharedVariable {
  readonly #blob: BlobId = `broadcast-${this.id}`;
  readonly #application: Application;
  readonly #parcel: Promise<Parcel>;
  #held: { value: T } | undefined;

  /** @internal */
  constructor(application: Application, value: T) {
    super(application);
    this.#application = application;
    this.#held = { value };
    const { shipping } = application;
    [this.#parcel, this.classes] = shipping.atOneMoment([], () =>
      shipping.pack([{ value, label: "the broadcast value" }], { id: this.#blob }),
    );
    // The first action that uses it reports a value that could not be sent.
    this.#parcel.catch(() => {});
  }

  /**
   * The value, in a task or on the driver.
   * @example codes.map(code => names.value.get(code))
   */
  get value(): T {
    return this.#requireHeld().value;
  }

  /**
   * Drops the executors' copies. They are sent again if a later task needs them.
   * @example await names.unpersist();
   */
  async unpersist(): Promise<void> {
    this.#application.engine.blobs.unpersist(this.#blob);
  }

  /**
   * Drops every copy, the driver's too. Any later use is an error.
   * @example await centres.destroy();
   */
  async destroy(): Promise<void> {
    this.#held = undefined;
    await this.#parcel.catch(() => {});
    this.#application.shipping.destroy(this.#blob, this.#destroyedMessage());
  }

  /** @internal */
  override get parcel(): Promise<Parcel> {
    return this.#parcel;
  }

  /** @internal */
  [SHIP_AS](): Handle {
    this.#requireHeld();
    return { kind: "broadcast", id: this.#blob };
  }

  #requireHeld(): { value: T } {
    if (!this.#held) throw new HibanaError(this.#destroyedMessage());
    return this.#held;
  }

  #destroyedMessage(): string {
    return `Broadcast ${this.id} has been destroyed. Call destroy() only after the last action that uses it, or use unpersist().`;
  }
}
