// Keeps the tasks of a slot from changing the broadcast that they share. V8 reads a frozen object as fast as any other,
// but a frozen array several times slower, so arrays are not frozen.
import { HibanaError } from "#base";
import { ValueMap } from "#records";

export const BROADCAST_CURE =
  "Tasks share a broadcast's value, so it is read-only. Change a copy, such as { ...object } or [...array].";

/** Own members that hide the methods that would change a collection. */
function refusing(names: string): PropertyDescriptorMap {
  const refuse = (name: string) => (): never => {
    throw new HibanaError(`A task called ${name}() on a part of a broadcast. ${BROADCAST_CURE}`);
  };
  return Object.fromEntries(names.split(" ").map(name => [name, { value: refuse(name) }]));
}

const MUTATORS = new Map<unknown, PropertyDescriptorMap>([
  [Array.prototype, refusing("copyWithin fill pop push reverse shift sort splice unshift")],
  [Map.prototype, refusing("set delete clear")],
  [ValueMap.prototype, refusing("set delete clear")],
  [Set.prototype, refusing("add delete clear")],
]);

/** Own members take memory, so only this many collections get them, outermost first. */
const MAX_GUARDED_COLLECTIONS = 1000;

const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

/** What an object holds, or nothing if it has methods or getters of its own, and so may keep a cache. */
function fieldsOf(object: Record<string, unknown>, hasAccessors: boolean): unknown[] | undefined {
  if (hasAccessors && Object.values(Object.getOwnPropertyDescriptors(object)).some(field => field.get))
    return undefined;
  const fields = Object.values(object);
  return fields.some(field => typeof field === "function") ? undefined : fields;
}

export interface Ownership {
  /** The objects that may be reached by more than one path. */
  shared: Set<unknown>;
  /** The values of Node and of packages, which are left alone. */
  foreign: Set<unknown>;
  /** The prototypes of the user's classes. Instances of others are left alone too. */
  classes: Set<object>;
  hasAccessors: boolean;
}

export function makeReadOnly(root: unknown, { shared, foreign, classes, hasAccessors }: Ownership): void {
  const queue = isContainer(root) ? [root] : [];
  const seen = new Set(foreign);
  const add = (value: unknown): void => {
    if (isContainer(value)) queue.push(value);
  };
  let guarded = 0;
  for (const value of queue) {
    if (shared.has(value) && seen.size === seen.add(value).size) continue;
    const prototype = Object.getPrototypeOf(value);
    if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
      // Generic code that reads an array of doubles would box them.
      if (!Array.isArray(value) || typeof value[0] !== "number") (value as Set<unknown>).forEach(add);
      const mutators = MUTATORS.get(prototype);
      if (mutators && Object.isExtensible(value) && guarded++ < MAX_GUARDED_COLLECTIONS)
        Object.defineProperties(value, mutators);
    } else if (prototype === Object.prototype || prototype === null || classes.has(prototype)) {
      const fields = ArrayBuffer.isView(value) ? undefined : fieldsOf(value as Record<string, unknown>, hasAccessors);
      if (fields) Object.freeze(value);
      fields?.forEach(add);
    }
  }
}
