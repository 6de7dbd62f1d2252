import { inspect, types } from "node:util";
import { encodeRecords } from "#records";
import type { Ref } from "../format.ts";
import type { Graph, Visit } from "./graph.ts";

/** A smaller collection is rebuilt faster from nodes than from frames. */
const MIN_BULK_ITEMS = 64;
const MAX_BULK_DEPTH = 64;

export const isPrimitive = (value: unknown): boolean =>
  value === null || (typeof value !== "object" && typeof value !== "function" && typeof value !== "symbol");

/** Whether an array has every element, and no other property. */
export function isDense(array: unknown[]): boolean {
  if (hasHoles(array)) return false;
  if (array.length <= 1024) return Reflect.ownKeys(array).length === array.length + 1;
  // Listing the keys of a long array is slow. `inspect` can list those that are not indices.
  return /more items\s*\]$/.test(inspect(array, { maxArrayLength: 0, depth: 0, customInspect: false }));
}

function hasHoles(array: unknown[]): boolean {
  if (!array.includes(undefined)) return false;
  for (let index = 0; index < array.length; index++) if (!(index in array)) return true;
  return false;
}

export function hasOnlyOrdinaryFields(object: object): boolean {
  for (const key of Reflect.ownKeys(object)) {
    const field = Object.getOwnPropertyDescriptor(object, key)!;
    if (typeof key === "symbol" || !field.writable || !field.enumerable || !field.configurable) return false;
  }
  return true;
}

/**
 * Finds large collections of plain data, which are encoded as records and get no node for each object.
 * Records lose the identity of objects, so a collection is given up as soon as anything else points into it.
 */
export class BulkData {
  readonly #graph: Graph;
  /** The collection that holds each object. */
  readonly #owners = new Map<unknown, Visit>();
  readonly #claims = new Map<Visit, { items: unknown[]; objects: object[]; prototypes: Map<object, Ref> }>();
  readonly #refused = new Set<Visit>();
  readonly #isDataClass: (prototype: object) => boolean;

  /** `isDataClass` says whether the instances of a class are no more than their fields. */
  constructor(graph: Graph, isDataClass: (prototype: object) => boolean) {
    this.#graph = graph;
    this.#isDataClass = isDataClass;
    graph.onNewValue = value => {
      const owner = this.#owners.get(value);
      if (!owner) return;
      this.#release(owner);
      graph.enqueue(owner);
    };
  }

  /** The objects that travel inside collections. */
  objects(): Iterable<unknown> {
    return this.#owners.keys();
  }

  /** Whether `items`, the contents of the collection at `visit`, can travel as records. */
  claim(visit: Visit, items: unknown[]): boolean {
    if (items.length < MIN_BULK_ITEMS || this.#refused.has(visit)) return false;
    const objects: object[] = [];
    const prototypes = new Map<object, Ref>();
    this.#claims.set(visit, { items, objects, prototypes });
    const takeClass = (prototype: object): boolean => {
      if (prototypes.has(prototype)) return true;
      if (!this.#isDataClass(prototype)) return false;
      prototypes.set(prototype, this.#graph.ref(prototype, visit, " -> the prototype of an item"));
      return true;
    };
    const take = (value: unknown, depth: number): boolean => {
      if (isPrimitive(value)) return true;
      if (typeof value !== "object" || depth > MAX_BULK_DEPTH || types.isProxy(value)) return false;
      if (this.#owners.has(value) || this.#graph.find(value) || !Object.isExtensible(value)) return false;
      this.#owners.set(value, visit);
      objects.push(value!);
      const inner = plainContents(value!, takeClass);
      if (!inner) return false;
      for (const item of inner) if (!take(item, depth + 1)) return false;
      return true;
    };
    if (items.every(item => take(item, 0))) return true;
    this.#release(visit);
    return false;
  }

  #release(visit: Visit): void {
    for (const object of this.#claims.get(visit)!.objects) this.#owners.delete(object);
    this.#claims.delete(visit);
    this.#refused.add(visit);
  }

  /** Once the walk is over, fills in the collections that are still claimed. */
  encode(): void {
    for (const [{ node }, { items, prototypes }] of this.#claims) {
      if (node?.kind !== "bulk") continue;
      node.frames = encodeRecords(items, {
        idOf: prototype => String(prototypes.get(prototype)),
        prototypeOf: id => this.#graph.visits[Number(id)].value as object,
      });
    }
  }
}

function plainContents(object: object, takeClass: (prototype: object) => boolean): unknown[] | undefined {
  const prototype = Object.getPrototypeOf(object);
  switch (prototype) {
    case Array.prototype:
      return Array.isArray(object) && isDense(object) ? object : undefined;
    case Date.prototype:
      return types.isDate(object) && Reflect.ownKeys(object).length === 0 ? [] : undefined;
    default: {
      const isData = prototype === Object.prototype || (prototype !== null && takeClass(prototype));
      return isData && hasOnlyOrdinaryFields(object) ? Object.values(object) : undefined;
    }
  }
}
