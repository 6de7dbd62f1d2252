import { types } from "node:util";
import { HibanaError } from "#base";
import { type Handle, noteCallback, SHIP_AS } from "#closures";
import type { Shipped } from "#plan";
import { LIBRARY } from "#runtime";
import type { Parcel } from "../application/parcel.ts";
import type { Shipping } from "../application/shipping.ts";
import { requireFunction } from "../arguments.ts";

/** What lies behind each reference that an operator holds. The scheduler may keep a node, but must not keep this. */
const closuresByReference = new WeakMap<object, WeakRef<Closure>>();

/** A function, or any other value, that tasks need. It is captured by the first action that uses it, and then fixed. */
export class Closure {
  readonly isAsync: boolean;
  /** Whether it is likely to call the outside world, so that the engine must not run it for a pass of its own. */
  readonly hasEffects: boolean;
  readonly isUsersCode: boolean;
  /** Starts the path in an error about what cannot be shipped. */
  label = "a value";
  #value: unknown;
  #capture?: Promise<void>;
  #sent?: { parcel: Parcel; reference: Shipped };

  /** `parts` are the values of the user's that it holds. */
  constructor(value: unknown, parts: unknown[] = [value], hasEffects = false) {
    this.#value = value;
    this.isAsync = types.isAsyncFunction(value);
    this.hasEffects = hasEffects || parts.some(types.isAsyncFunction);
    this.isUsersCode = parts.some(part => typeof part === "function");
  }

  /** Snapshots those not yet captured as one shipment, so that they share state in a task. Resolves once all can be sent. */
  static capture(shipping: Shipping, closures: Closure[]): Promise<unknown> {
    const fresh = [...new Set(closures)].filter(closure => !closure.#capture);
    if (fresh.length > 0) {
      const hasUserCode = fresh.some(closure => closure.isUsersCode);
      const capture = shipping
        .pack(
          fresh.map(closure => ({ value: closure.#value, label: closure.label })),
          { hasUserCode },
        )
        .then(
          parcel => {
            for (const [index, closure] of fresh.entries()) closure.#fix(parcel, index);
          },
          error => {
            // The user may mend the variable and try again.
            for (const closure of fresh) closure.#capture = undefined;
            throw error;
          },
        );
      for (const closure of fresh) closure.#capture = capture;
    }
    return Promise.all(new Set(closures.map(closure => closure.#capture)));
  }

  /** The closures that an operator or a sink refers to. */
  static usedBy(part: object): Closure[] {
    const closure = closuresByReference.get(part)?.deref();
    if (closure) return [closure];
    if (Array.isArray(part) || ArrayBuffer.isView(part)) return [];
    return Object.values(part).flatMap(field => (typeof field === "object" && field ? Closure.usedBy(field) : []));
  }

  /** The same value, to be shipped with another stage. */
  again(): Closure {
    return new Closure(this.#value);
  }

  /** Itself once it is fixed, and until then a copy, so that shipping it now fixes nothing. */
  forTrial(): Closure {
    return this.#sent ? this : this.again();
  }

  /** How an operator names it, once it has been captured. */
  get shipped(): Shipped {
    return this.#sent!.reference;
  }

  get parcel(): Parcel {
    return this.#sent!.parcel;
  }

  /** Whether both are the same code over the same data. Before they are captured, that is a forecast. */
  shipsAs(other: Closure): boolean {
    if (!this.#sent || !other.#sent) return !this.#sent && !other.#sent && this.#value === other.#value;
    return this.shipped.shipment === other.shipped.shipment && this.shipped.index === other.shipped.index;
  }

  #fix(parcel: Parcel, index: number): void {
    this.#sent = { parcel, reference: { shipment: parcel.id, index } };
    closuresByReference.set(this.#sent.reference, new WeakRef(this));
    // A function keeps its whole scope alive, and with it perhaps a lineage that a checkpoint has cut.
    this.#value = undefined;
  }
}

/** Checks a callback. It must be called while the user's own call is on the stack, where an arrow's `this` is found. */
export function userFunction<F>(method: string, f: F): F {
  noteCallback(requireFunction(`${method}'s callback`, f) as () => unknown);
  return f;
}

/** A callback whose result is not awaited. */
export function syncFunction<F>(method: string, f: F): F {
  if (!types.isAsyncFunction(f)) return userFunction(method, f);
  throw new HibanaError(
    `${method} cannot take an async function, since it would get a promise and not a value. ` +
      "Do the asynchronous work in map() or mapAsync() first.",
  );
}

export function callback(method: string, f: unknown): Closure {
  return new Closure(userFunction(method, f));
}

export function syncCallback(method: string, f: unknown): Closure {
  return new Closure(syncFunction(method, f));
}

export function optionalSyncCallback(method: string, f: unknown): Closure | undefined {
  return f === undefined || f === null ? undefined : syncCallback(method, f);
}

type LibraryName = keyof typeof LIBRARY;

const CALLS_OUTSIDE: LibraryName[] = ["pipe", "readSplit", "runPython"];

class LibraryCall {
  readonly #handle: Handle;

  constructor(name: LibraryName, args: unknown[]) {
    this.#handle = { kind: "library", id: name, data: args };
  }

  [SHIP_AS](): Handle {
    return this.#handle;
  }
}

/** A function that every slot has already, with its first arguments bound. */
export function library(name: LibraryName, ...args: unknown[]): Closure {
  return new Closure(args.length > 0 ? new LibraryCall(name, args) : LIBRARY[name], args, CALLS_OUTSIDE.includes(name));
}
