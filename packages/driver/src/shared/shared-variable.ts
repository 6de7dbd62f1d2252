import type { Parcel } from "../application/parcel.ts";

/** The session that a variable belongs to. */
export interface VariableOwner {
  readonly shipping: object;
  nextId(kind: "variable"): number;
}

/** What tasks get a handle to, not a copy of. */
export abstract class SharedVariable {
  /** A number that no other shared variable of the session has. */
  readonly id: number;
  /** @internal The classes in its value, which are known before its parcel is ready. */
  classes: ReadonlySet<string> = new Set();
  readonly #shipping: object;

  /** @internal */
  constructor(owner: VariableOwner) {
    this.id = owner.nextId("variable");
    this.#shipping = owner.shipping;
  }

  /** @internal */
  isShippedBy(shipping: object): boolean {
    return this.#shipping === shipping;
  }

  /** @internal What a task needs besides the handle. */
  get parcel(): Promise<Parcel> | undefined {
    return undefined;
  }
}
