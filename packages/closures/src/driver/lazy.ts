import { createRequire } from "node:module";
import path from "node:path";
import { PACKAGE_ROOT } from "#base";

/** Loads one of hibana's dependencies on first use. A capture cannot wait, so this is `require` and not `import()`. */
export function lazily<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => (loaded ??= createRequire(path.join(PACKAGE_ROOT, "package.json"))(name) as Module);
}
