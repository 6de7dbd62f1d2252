import { builtinModules } from "node:module";
import { isBuiltInLoaded } from "#base";
import { isOnlyData, searchExports } from "../exports.ts";
import { isObject, ownValue } from "../reflection.ts";

export interface BuiltIn {
  module: string;
  path: string[];
}

/** The language's globals are not enumerable, and neither are most of Node's. These are the rest of Node's. */
const ENUMERABLE_GLOBALS = new Set(
  `global clearImmediate setImmediate clearInterval clearTimeout setInterval setTimeout queueMicrotask structuredClone
   atob btoa performance fetch crypto navigator localStorage sessionStorage console process Buffer`.split(/\s+/),
);

/** The REPL and `node -e` add these, and every built-in module, as globals that are not enumerable. */
const REPL_GLOBALS = new Set(["require", "module", "_", "_error"]);

/** Whether every Node process has this global, or else none does. */
export function isStandardGlobal(name: string): boolean {
  if (ENUMERABLE_GLOBALS.has(name) || !Object.hasOwn(globalThis, name)) return true;
  const isReplGlobal = REPL_GLOBALS.has(name) || builtinModules.includes(name);
  return !isReplGlobal && !Object.prototype.propertyIsEnumerable.call(globalThis, name);
}

/** The REPL holds the user's last result, and the others warn when loaded. */
const SKIPPED_MODULES = /^(_|node:|(repl|sys|punycode|wasi|domain|constants|trace_events)$)/;

/** Getters that load little and never warn. */
const SAFE_GETTERS = new Set(["process", "Buffer", "performance", "promises", "webcrypto", "subtle"]);

const STREAMS = ["stdout", "stderr"] as const;

/** Where each of the language's and Node's own values is found. It fills as walks need it, since that takes time. */
export class BuiltInIndex {
  readonly #places = new Map<unknown, BuiltIn>();
  readonly #searchedHidden = new Set<string>();
  readonly #searched = new Set<string>();

  constructor() {
    this.#places.set(globalThis, { module: "", path: [] });
    for (const name of ["Math", "JSON", "console", "process"]) {
      this.#places.set(Reflect.get(globalThis, name), { module: "", path: [name] });
    }
    this.#places.set(process.env, { module: "", path: ["process", "env"] });
    for (const name of Object.getOwnPropertyNames(Symbol)) {
      const symbol = ownValue(Symbol, name);
      if (typeof symbol === "symbol") this.#places.set(symbol, { module: "", path: ["Symbol", name] });
    }
  }

  get(value: unknown): BuiltIn | undefined {
    return this.#places.get(value);
  }

  /** Adds the globals and the modules that are loaded now. Returns whether anything was new. */
  addLoaded(): boolean {
    const before = this.#places.size;
    this.#addGlobals();
    for (const name of builtinModules) {
      if (SKIPPED_MODULES.test(name) || this.#searched.has(name) || !isBuiltInLoaded(name)) continue;
      this.#searched.add(name);
      this.#add(`node:${name}`, [], process.getBuiltinModule(name), key => SAFE_GETTERS.has(key));
    }
    return this.#places.size > before;
  }

  /** The last resort before an error: also adds what is behind getters. */
  addHidden(): boolean {
    const before = this.#places.size;
    this.addLoaded();
    const { noDeprecation } = process;
    // Under --no-deprecation the property is read-only, and already true.
    Reflect.set(process, "noDeprecation", true);
    for (const name of this.#searched) {
      if (name.startsWith("global ") || name === "process" || this.#searchedHidden.has(name)) continue;
      this.#searchedHidden.add(name);
      this.#add(`node:${name}`, [], process.getBuiltinModule(name), () => true);
    }
    Reflect.set(process, "noDeprecation", noDeprecation);
    for (const name of ["crypto", "fetch"]) this.#add("", [name], Reflect.get(globalThis, name), () => false);
    for (const name of STREAMS) this.#places.set(process[name], { module: "", path: ["process", name] });
    return this.#places.size > before;
  }

  #addGlobals(): void {
    for (const name of Object.getOwnPropertyNames(globalThis)) {
      if (this.#searched.has(`global ${name}`) || !isStandardGlobal(name) || name.startsWith("__")) continue;
      // A global that Node loads lazily is a getter until its first use.
      const value = SAFE_GETTERS.has(name) ? Reflect.get(globalThis, name) : ownValue(globalThis, name);
      if (!isObject(value) || value === globalThis) continue;
      this.#searched.add(`global ${name}`);
      this.#add("", [name], value, () => false);
    }
  }

  #add(module: string, base: string[], root: unknown, mayCallGetter: (key: string) => boolean): void {
    const visited = new Set<unknown>();
    searchExports(root, {
      mayCallGetter: (owner, key) => owner === root && mayCallGetter(key),
      found: (value, path) => {
        if (visited.has(value) || (module === "" && path[0]?.startsWith("_") && base[0] === "process")) return false;
        visited.add(value);
        const isData = isOnlyData(value, path);
        if (!isData && !this.#places.has(value)) this.#places.set(value, { module, path: [...base, ...path] });
        return !isData;
      },
    });
  }
}
