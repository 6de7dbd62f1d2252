// An object whose state is not in its fields travels as the value that its class's serializer makes of it, and as a
// key it is compared by that value. Keys are hashed with no session at hand, so there is one table for the process.
import { HibanaError } from "#base";

export interface Serializer {
  /** Names the class in frames, and so in object files. */
  id: string;
  prototype: object;
  encode(instance: object): unknown;
  decode(encoded: unknown): object;
}

const byPrototype = new Map<object, Serializer>();
const registered = new Map<string, Serializer>();

/** The prototypes whose instances are known to be no more than their fields. */
export const ordinaryPrototypes: WeakSet<object> = new WeakSet();

export function addSerializer(serializer: Serializer): void {
  byPrototype.set(serializer.prototype, serializer);
  registered.set(serializer.id, serializer);
  ordinaryPrototypes.delete(serializer.prototype);
}

export function removeSerializer({ id, prototype }: Serializer): void {
  byPrototype.delete(prototype);
  registered.delete(id);
}

export const registeredSerializers = (): Serializer[] => [...registered.values()];

interface BuiltInClass {
  new (...parameters: unknown[]): object;
  from(text: unknown): object;
  compare?(a: object, b: object): number;
}

const BUILT_IN_ID = /^(URL|URLSearchParams|Temporal\.[A-Z]\w+)$/;

/** The text of a duration would turn 1500 milliseconds into 1.5 seconds. */
const DURATION_FIELDS = "years months weeks days hours minutes seconds milliseconds microseconds nanoseconds".split(
  " ",
);

function builtInClass(id: string): BuiltInClass | undefined {
  if (!BUILT_IN_ID.test(id)) return undefined;
  const [name, member] = id.split(".");
  return member ? Reflect.get(globalThis, name)?.[member] : Reflect.get(globalThis, name);
}

function builtInSerializer(id: string): Serializer | undefined {
  const type = builtInClass(id);
  if (!type) return undefined;
  const { prototype } = type;
  if (id === "Temporal.Duration") {
    const encode = (duration: object): unknown => DURATION_FIELDS.map(field => Reflect.get(duration, field));
    return { id, prototype, encode, decode: fields => new type(...(fields as number[])) };
  }
  return { id, prototype, encode: String, decode: text => (id.startsWith("URL") ? new type(text) : type.from(text)) };
}

/** For instances of this very class. A subclass needs its own. */
export function serializerOf(prototype: object | null): Serializer | undefined {
  if (!prototype) return undefined;
  const known = byPrototype.get(prototype);
  if (known) return known;
  const tag: unknown = Object.getOwnPropertyDescriptor(prototype, Symbol.toStringTag)?.value;
  const builtIn = typeof tag === "string" ? builtInSerializer(tag) : undefined;
  if (builtIn?.prototype !== prototype) return undefined;
  byPrototype.set(prototype, builtIn);
  return builtIn;
}

export const isRegistered = (serializer: Serializer): boolean => registered.get(serializer.id) === serializer;

export function serializerNamed(id: string): Serializer {
  const serializer = registered.get(id) ?? builtInSerializer(id);
  if (serializer) return serializer;
  if (BUILT_IN_ID.test(id)) throw missingBuiltIn(id);
  throw new HibanaError(
    `These records were written by a serializer of ${id}. Call sc.registerSerializer for it first.`,
  );
}

export const missingBuiltIn = (name: string): HibanaError =>
  new HibanaError(`A value is a ${name}, which Node ${process.version} lacks. Run one version of Node everywhere.`);

/** What an instance travels as. */
export function serialized({ id, prototype, encode }: Serializer, instance: object): unknown {
  const encoded = encode(instance);
  const isSame = typeof encoded === "object" && encoded !== null && Object.getPrototypeOf(encoded) === prototype;
  if (encoded !== undefined && !isSame) return encoded;
  throw new HibanaError(
    `The serializer of ${id} must encode an instance as other data, but gave ${isSame ? "an instance" : "undefined"}.`,
  );
}

/** The order of two URLs, or of two `Temporal` values of one class. A registered encoding need not keep any order. */
export function compareBuiltIns(a: object, b: object): number | undefined {
  const serializer = serializerOf(Object.getPrototypeOf(a));
  if (!serializer || serializer.prototype !== Object.getPrototypeOf(b)) return undefined;
  if (serializer.id === "URL") return Number(String(a) > String(b)) - Number(String(a) < String(b));
  return builtInClass(serializer.id)?.compare?.(a, b);
}
