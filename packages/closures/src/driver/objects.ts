import { types } from "node:util";
import { remembered } from "#base";
import { isFakeDate, isRegistered, type Serializer, serialized, serializerOf } from "#records";
import {
  CONFIGURABLE,
  type Collection,
  type Contents,
  ENUMERABLE,
  ORDINARY,
  type Property,
  type ShippedNode,
  WRITABLE,
} from "../format.ts";
import { DRIVER_ONLY, SHIP_AS } from "../markers.ts";
import {
  className,
  constructorOf,
  declaresPrivateMembers,
  isNative,
  ownValue,
  privateCure,
  prototypeChain,
} from "../reflection.ts";
import { addedKeys, BinaryData } from "./binary.ts";
import { BulkData, hasOnlyOrdinaryFields, isDense, isPrimitive } from "./bulk.ts";
import { type Graph, Refusal, stepTo, type Visit } from "./graph.ts";
import { originOf } from "./scripts.ts";

export const NATIVE_CURE: string =
  "It has state outside JavaScript. Make it inside the task, in mapPartitions or with sc.resource().";

/** Objects with native state that their constructor can make again from these arguments. */
const CONSTRUCTOR_ARGUMENTS: Record<string, (value: never) => unknown[]> = {
  Date: (date: Date) => [Date.prototype.getTime.call(date)],
  RegExp: (pattern: RegExp) => [pattern.source, pattern.flags],
  URL: (url: URL) => [url.href],
  URLSearchParams: (parameters: URLSearchParams) => [parameters.toString()],
  TextEncoder: () => [],
  TextDecoder: ({ encoding, fatal, ignoreBOM }: InstanceType<typeof TextDecoder>) => [encoding, { fatal, ignoreBOM }],
};

/** Built-in classes whose instances are only their properties. */
const STATELESS = new Set(["Object", "EventEmitter"]);

/** What a prototype chain says about the objects that have it. */
export interface Ancestry {
  /** The nearest prototype that the language, Node or an addon made. */
  base: object | undefined;
  hasPrivateMembers: boolean;
}

function isBuiltInPrototype(prototype: object): boolean {
  const made = constructorOf(prototype);
  if (made) return isNative(made) || originOf(made) === "node";
  // The prototypes of iterators and generators have no constructor.
  const next = ownValue(prototype, "next");
  return typeof next === "function" && isNative(next);
}

const ancestries = new WeakMap<object, Ancestry>();

export function ancestryOf(first: object | null): Ancestry {
  if (!first) return { base: undefined, hasPrivateMembers: false };
  return remembered(ancestries, first, () => {
    let hasPrivateMembers = false;
    for (const prototype of prototypeChain(first)) {
      if (isBuiltInPrototype(prototype)) return { base: prototype, hasPrivateMembers };
      const made = constructorOf(prototype);
      hasPrivateMembers ||= made !== undefined && declaresPrivateMembers(made);
    }
    return { base: undefined, hasPrivateMembers };
  });
}

export const isStateless = ({ base }: Ancestry): boolean => !base || STATELESS.has(className(base));

function isDataClass(prototype: object): boolean {
  const made = constructorOf(prototype);
  if (!made || originOf(made) !== "user" || SHIP_AS in prototype || DRIVER_ONLY in prototype) return false;
  if (serializerOf(prototype)) return false;
  const { base, hasPrivateMembers } = ancestryOf(prototype);
  return base === Object.prototype && !hasPrivateMembers;
}

export const withArticle = (name: string): string => `${/^[AEIO]/i.test(name) ? "an" : "a"} ${name}`;

function integrityOf(object: object): Contents["integrity"] {
  if (Object.isExtensible(object)) return undefined;
  if (Object.isFrozen(object)) return "freeze";
  return Object.isSealed(object) ? "seal" : "preventExtensions";
}

/** Describes everything but functions. */
export class ObjectDescriber {
  readonly #graph: Graph;
  readonly #bulk: BulkData;
  readonly #binary: BinaryData;
  readonly #weakCollections: { visit: Visit; shipped: Set<unknown> }[] = [];

  constructor(graph: Graph) {
    this.#graph = graph;
    this.#bulk = new BulkData(graph, isDataClass);
    this.#binary = new BinaryData(graph);
  }

  /** The given own properties of the object at `visit`, and whether more may be added. */
  contents(visit: Visit, keys: PropertyKey[]): Contents {
    const object = visit.value as object;
    const properties = keys.map((key): Property => {
      const field = Object.getOwnPropertyDescriptor(object, key)!;
      const ref = (value: unknown): number => this.#graph.ref(value, visit, isPrimitive(value) ? "" : stepTo(key));
      const flags =
        (field.writable ? WRITABLE : 0) | (field.enumerable ? ENUMERABLE : 0) | (field.configurable ? CONFIGURABLE : 0);
      return "value" in field ? [ref(key), ref(field.value), flags] : [ref(key), ref(field.get), flags, ref(field.set)];
    });
    return { properties, integrity: integrityOf(object) };
  }

  describe(visit: Visit): ShippedNode {
    const object = visit.value as object;
    const prototype = Object.getPrototypeOf(object);
    const serializer = serializerOf(prototype);
    if (serializer && !Object.hasOwn(CONSTRUCTOR_ARGUMENTS, serializer.id)) return this.#serialized(visit, serializer);
    if (types.isDate(object) && isFakeDate(object))
      return { kind: "constructed", type: ["Date"], arguments: [object.getTime()] };
    const ancestry = ancestryOf(prototype);
    if (ancestry.hasPrivateMembers) {
      const name = className(prototype);
      throw new Refusal(`an instance of ${name}, which has #private members`, visit, privateCure(name));
    }
    const node = this.#byKind(visit, ancestry);
    // A built-in prototype of another realm is replaced by the slot's own.
    const isMadeRight = prototype === ancestry.base && (node.kind !== "object" || className(prototype) === "Object");
    return isMadeRight
      ? node
      : ({ ...node, prototype: this.#graph.ref(prototype, visit, " -> its prototype") } as ShippedNode);
  }

  #serialized(visit: Visit, serializer: Serializer): ShippedNode {
    const { id, decode } = serializer;
    return {
      kind: "serialized",
      id,
      decode: isRegistered(serializer) ? this.#graph.ref(decode, visit, " -> its serializer") : undefined,
      value: this.#graph.ref(serialized(serializer, visit.value as object), visit, " -> its encoding"),
    };
  }

  #byKind(visit: Visit, ancestry: Ancestry): ShippedNode {
    const object = visit.value as object;
    if (Array.isArray(object)) return this.#array(visit, object);
    const type = ancestry.base ? className(ancestry.base) : "Object";
    if (ArrayBuffer.isView(object))
      return this.#withFields(this.#binary.describeView(visit, type), visit, addedKeys(object, ancestry.base));
    const keys = Reflect.ownKeys(object);
    if (types.isNativeError(object) || ancestry.base === Error.prototype) return this.#error(visit, keys);
    if (isStateless(ancestry)) return this.#plain(visit, keys);
    if (types.isAnyArrayBuffer(object)) return this.#withFields(this.#binary.describeBuffer(object), visit, keys);
    if (types.isBoxedPrimitive(object)) return { kind: "boxed", value: this.#graph.ref(object.valueOf(), visit, "") };
    if (types.isMap(object)) {
      const items: unknown[] = [];
      Map.prototype.forEach.call(object, (value, key) => items.push(key, value));
      return this.#collection(visit, "Map", items, keys);
    }
    if (types.isSet(object)) return this.#collection(visit, "Set", [...Set.prototype.values.call(object)], keys);
    if (types.isWeakMap(object) || types.isWeakSet(object)) {
      this.#weakCollections.push({ visit, shipped: new Set() });
      return this.#collection(visit, type as Collection, [], keys);
    }
    const named = keys.filter(key => typeof key === "string");
    if (Object.hasOwn(CONSTRUCTOR_ARGUMENTS, type)) {
      const parameters = CONSTRUCTOR_ARGUMENTS[type](object as never);
      return { kind: "constructed", type: [type], arguments: parameters, ...this.contents(visit, named) };
    }
    if (Object.hasOwn(Intl, type) && "resolvedOptions" in object) {
      const options = (object as Intl.Collator).resolvedOptions();
      return {
        kind: "constructed",
        type: ["Intl", type],
        arguments: [options.locale, options],
        ...this.contents(visit, named),
      };
    }
    const cure = types.isPromise(object)
      ? "Await it on the driver and use the result, or make it inside the task."
      : "next" in object && Symbol.iterator in object
        ? "Spread it into an array first."
        : NATIVE_CURE;
    throw new Refusal(withArticle(type), visit, cure);
  }

  #withFields(node: ShippedNode, visit: Visit, keys: PropertyKey[]): ShippedNode {
    return keys.length > 0 ? Object.assign(node, this.contents(visit, keys)) : node;
  }

  #plain(visit: Visit, keys: PropertyKey[]): ShippedNode {
    const object = visit.value as object;
    if (keys.length >= 128 && Object.isExtensible(object) && hasOnlyOrdinaryFields(object)) {
      const items = Object.entries(object).flat();
      if (this.#bulk.claim(visit, items)) return { kind: "bulk", type: "Object", frames: new Uint8Array() };
    }
    return { kind: "object", ...this.contents(visit, keys) };
  }

  #error(visit: Visit, keys: PropertyKey[]): ShippedNode {
    const error = visit.value as Error;
    // Node's own error classes are out of reach, so their instances get the nearest global one.
    const names = [...prototypeChain(Object.getPrototypeOf(error))].map(className);
    const type = names.find(name => name in globalThis && name.endsWith("Error")) ?? "Error";
    const isCopied = (key: PropertyKey): boolean => key !== "stack" && String(key) !== "Symbol(kIsNodeError)";
    const contents = this.contents(
      visit,
      keys.filter(key => isCopied(key) && (key !== "toString" || !("code" in error))),
    );
    const ref = (value: unknown): number => this.#graph.ref(value, visit, ".stack");
    contents.properties!.push([ref("stack"), ref(error.stack), ORDINARY & ~ENUMERABLE]);
    return { kind: "constructed", type: [type], arguments: type === "AggregateError" ? [[]] : [], ...contents };
  }

  #array(visit: Visit, array: unknown[]): ShippedNode {
    if (!isDense(array)) return { kind: "collection", type: "Array", ...this.contents(visit, Reflect.ownKeys(array)) };
    if (!array.every(isPrimitive)) return this.#collection(visit, "Array", array, []);
    const allNumbers = array.length > 0 && array.every(item => typeof item === "number");
    const values = allNumbers ? new Float64Array(array as number[]) : Array.from(array);
    return { kind: "primitives", values, ...this.contents(visit, []) };
  }

  #collection(visit: Visit, type: Collection, items: unknown[], keys: PropertyKey[]): ShippedNode {
    const contents = this.contents(visit, keys);
    if (this.#bulk.claim(visit, items)) return { kind: "bulk", type, frames: new Uint8Array(), ...contents };
    const step = (index: number): string => {
      if (type !== "Map") return `[${index}]`;
      const key = items[index - 1];
      return index % 2 === 0
        ? " -> a key"
        : `.get(${typeof key === "string" ? JSON.stringify(key) : isPrimitive(key) ? key : "…"})`;
    };
    const refs = Array.from(items, (item, index) => this.#graph.ref(item, visit, isPrimitive(item) ? "" : step(index)));
    return { kind: "collection", type, items: refs, ...contents };
  }

  /** A weak collection cannot be listed, so it gets the entries whose keys travel. Returns whether any was added. */
  addWeakEntries(): boolean {
    let added = false;
    for (const { visit, shipped } of this.#weakCollections) {
      const collection = visit.value as WeakMap<object, unknown>;
      const { items } = visit.node as Contents;
      for (const key of [...this.#graph.visits.map(other => other.value), ...this.#bulk.objects()] as object[]) {
        if (shipped.has(key) || !collection.has(key)) continue;
        shipped.add(key);
        items!.push(this.#graph.ref(key, visit, " -> a key"));
        if (types.isWeakMap(collection)) items!.push(this.#graph.ref(collection.get(key), visit, ".get(…)"));
        added = true;
      }
    }
    return added;
  }

  finish(): void {
    this.#bulk.encode();
    this.#binary.finish();
  }
}
