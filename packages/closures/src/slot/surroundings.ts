import { HibanaError } from "#base";
import type { ShippedNode, Surroundings } from "../format.ts";

type Guarded = Extract<ShippedNode, { kind: "guarded" }>;

export const unpassedVariable = (reader: string, name: string): HibanaError =>
  new HibanaError(
    `${reader} reads process.env.${name}, which the driver has but tasks are not given. Pass it with ` +
      `\`--env ${name}\` or \`.config("spark.executorEnv.${name}", value)\`, or read it into a variable outside the function.`,
  );

const unshippedGlobal = (name: string): HibanaError =>
  new HibanaError(
    `A task uses globalThis.${name}, which the driver has set. A global travels only to a function that reads it by ` +
      "its name, and does not assign it. For something that each slot should make once, use sc.resource().",
  );

/** `target` with `shown` laid over it, and with an error in place of each of `withheld` that it lacks. */
function guard(target: object, shown: object, withheld: string[], refusal: (name: string) => Error): object {
  const check = (key: string | symbol): void => {
    if (!(key in target) && withheld.includes(key as string)) throw refusal(key as string);
  };
  const holderOf = (key: string | symbol): object => {
    if (Object.hasOwn(shown, key)) return shown;
    check(key);
    return target;
  };
  return new Proxy(target, {
    get: (_, key) => Reflect.get(holderOf(key), key),
    has: (_, key) => key in holderOf(key),
    getOwnPropertyDescriptor: (_, key) => Object.getOwnPropertyDescriptor(holderOf(key), key),
    set: (_, key, value) => Reflect.set(Object.hasOwn(shown, key) ? shown : target, key, value),
  });
}

/** Only the user's own functions are given these, so packages see the real objects. */
export function guarded({ part, variables, globals }: Guarded, shipped: object): object {
  const refuseVariable = (name: string): Error => unpassedVariable("A task", name);
  const env = guard(process.env, {}, variables, refuseVariable);
  if (part === "env") return env;
  const ownProcess = guard(process, { env }, [], refuseVariable);
  if (part === "process") return ownProcess;
  return guard(globalThis, Object.assign(shipped, { process: ownProcess }), globals, unshippedGlobal);
}

let sessionZone: { name: string | undefined } | undefined;

export function enterSurroundings({ argv, timeZone }: Surroundings): void {
  // In place, for those that have imported the array.
  process.argv.splice(0, Infinity, ...argv);
  sessionZone ??= { name: process.env.TZ };
  const zone = timeZone ?? sessionZone.name;
  if (zone === process.env.TZ) return;
  if (zone === undefined) delete process.env.TZ;
  else process.env.TZ = zone;
}
