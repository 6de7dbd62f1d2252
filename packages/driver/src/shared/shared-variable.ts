import type { Application } from "../application/application.ts";
import type { Parcel } from "../application/shipping.ts";

/** What tasks get a handle to, not a copy of. */
export abstract class SharedVariable {
  /** A number that no other shared variable of the session has. */
  readonly id: number;
  readonly #application: Application;

  /** @internal */
  constructor(application: Application) {
    this.id = application.nextId("variable");
    this.#application = application;
  }

  /** @internal */
  get application(): Application {
    return this.#application;
  }

  /** @internal What a task needs besides the handle. */
  get parcel(): Promise<Parcel> | undefined {
    return undefined;
  }
}
