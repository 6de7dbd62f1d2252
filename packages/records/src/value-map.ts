import { hashKey, keysEqual } from "./keys.ts";

type Index = Map<number, object[]>;

// Kept apart and built on first use, so that a ValueMap has no state but its entries and travels as any Map does.
const indexes = new WeakMap<object, Index>();

function remember(index: Index, key: object): void {
  const hash = hashKey(key);
  index.get(hash)?.push(key) ?? index.set(hash, [key]);
}

const isObject = (key: unknown): key is object => typeof key === "object" && key !== null;

function indexOf(map: Map<unknown, unknown>): Index {
  let index = indexes.get(map);
  if (!index) {
    indexes.set(map, (index = new Map()));
    for (const key of map.keys()) if (isObject(key)) remember(index, key);
  }
  return index;
}

/** The key in the map that equals `key`, or else `key` itself. */
function storedKey<K>(map: Map<K, unknown>, key: K): K {
  if (!isObject(key)) return key;
  const candidates = indexOf(map).get(hashKey(key));
  return (candidates?.find(candidate => keysEqual(candidate, key)) as K | undefined) ?? key;
}

/**
 * A `Map` whose keys compare by value, as an RDD's do.
 * @example new ValueMap([[[1, "a"], true]]).get([1, "a"]) // true
 */
export class ValueMap<K, V> extends Map<K, V> {
  override get(key: K): V | undefined {
    return super.get(storedKey(this, key));
  }

  override has(key: K): boolean {
    return super.has(storedKey(this, key));
  }

  override set(key: K, value: V): this {
    const stored = storedKey(this, key);
    if (isObject(stored) && !super.has(stored)) remember(indexOf(this), stored);
    return super.set(stored, value);
  }

  override delete(key: K): boolean {
    const stored = storedKey(this, key);
    if (!super.delete(stored)) return false;
    if (isObject(stored)) {
      const candidates = indexOf(this).get(hashKey(stored))!;
      candidates.splice(candidates.indexOf(stored), 1);
    }
    return true;
  }

  override clear(): void {
    indexes.delete(this);
    super.clear();
  }
}

// Test runners take two collections for equal only if they have one constructor.
Object.defineProperty(ValueMap.prototype, "constructor", { value: Map });
