import { createRequire } from "node:module";
import path from "node:path";
import { PACKAGE_ROOT } from "#base";

/** Loads one of hibana's dependencies on first use. A capture cannot wait, so this is `require` and not `import()`. */
export function lazily<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => (loaded ??= createRequire(path.join(PACKAGE_ROOT, "package.json"))(name) as Module);
}

/** The entry for `key`, made on first use. */
export function remembered<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make()));
  return value;
}
