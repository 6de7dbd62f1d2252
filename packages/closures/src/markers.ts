import { HibanaError } from "#base";
import { ValueMap } from "#records";

/** An object with this method travels as the `Handle` that the method returns. */
export const SHIP_AS: unique symbol = Symbol.for("hibana.shipAs");

/** An object with this property cannot travel. The value is a sentence that says why, and what to do. */
export const DRIVER_ONLY: unique symbol = Symbol.for("hibana.driverOnly");

export interface Handle {
  kind: string;
  id: string;
  /** Travels as a captured variable does. */
  data?: unknown;
}

/** The values that travel by name: the caller's, and those of the packages below this one. */
export function withOwnValues(wellKnown: Record<string, unknown>): Record<string, unknown> {
  return { HibanaError, ValueMap, ...wellKnown };
}
