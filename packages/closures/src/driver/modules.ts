import fs from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { types } from "node:util";
import { findPackage, NAMESPACE_VARIABLE } from "#base";
import { isCompiledModule } from "../exports.ts";
import type { ModuleTarget, ShippedNode } from "../format.ts";
import { isObject, ownValue } from "../reflection.ts";
import type { Graph, Visit } from "./graph.ts";
import { namespaceOf } from "./namespaces.ts";
import { isLoadedModule, moduleCache } from "./package-index.ts";
import type { Script } from "./scripts.ts";

/** Compilers import a CommonJS module as an object with a `default`, and a getter for each of its members. */
function isWrappedCommonJs(object: object): boolean {
  const exported = ownValue(object, "default");
  if (!isObject(exported) || types.isProxy(exported) || Object.getOwnPropertyDescriptor(object, "default")!.writable)
    return false;
  const isForwarded = (key: string): boolean =>
    key === "default" || Object.getOwnPropertyDescriptor(object, key)!.get !== undefined;
  return (
    Object.getPrototypeOf(exported) === Object.getPrototypeOf(object) &&
    Object.getOwnPropertyNames(object).every(isForwarded)
  );
}

/** Whether this is a module's namespace, or what a compiler has made in place of one. */
export function isModuleObject(object: object): boolean {
  return ownValue(object, Symbol.toStringTag) === "Module" || isCompiledModule(object) || isWrappedCommonJs(object);
}

/** Whether a variable holds a whole module, of which a closure should take only what it names. */
export function isNamespace(name: string, value: unknown): value is object {
  if (!isObject(value) || typeof value === "function") return false;
  if (types.isProxy(value)) return NAMESPACE_VARIABLE.test(name);
  if (isModuleObject(value)) return true;
  return (
    Object.getPrototypeOf(value) === Object.prototype &&
    Object.values(moduleCache()).some(module => module?.exports === value)
  );
}

/** Whether an export follows the variable behind it. A plain field of `module.exports` does not. */
export function isLiveBinding(namespace: object, name: string): boolean {
  if (types.isModuleNamespaceObject(namespace) || types.isProxy(namespace)) return true;
  return Object.getOwnPropertyDescriptor(namespace, name)?.get !== undefined;
}

/** Bundlers rename `require`, so it is known by its members. */
export function isRequire(value: unknown): value is NodeJS.Require {
  return typeof value === "function" && Object.hasOwn(value, "resolve") && Object.hasOwn(value, "cache");
}

const fileOrHere = (script: Script): string => script.file ?? path.join(process.cwd(), "[eval]");

export function importMetaOf(script: Script): object {
  const filename = fileOrHere(script);
  return { url: pathToFileURL(filename).href, filename, dirname: path.dirname(filename) };
}

export interface ModuleContext {
  graph: Graph;
  /** Has a package shipped, and gives its key. */
  usePackage(folder: string): string;
  /** The namespace that a test runner's own `import` gives, if that has been awaited. */
  importLater(key: string, load: () => Promise<unknown>): unknown;
}

/** Returns nothing if there is no such file, since the call may be inside a `try` or never run. */
function resolveFile(specifier: string, from: string, require: NodeJS.Require): string | undefined {
  try {
    return specifier.startsWith("file:") ? fileURLToPath(specifier) : require.resolve(specifier);
  } catch {
    const typeScript = path.resolve(path.dirname(from), specifier.replace(/(\.js)?$/, ".ts"));
    return fs.existsSync(typeScript) ? typeScript : undefined;
  }
}

/** The installed package that a specifier in `importer` names, and the specifier as the user wrote it. */
export function installedPackageOf(
  specifier: string,
  importer: string,
): { folder: string; specifier: string } | undefined {
  // Vitest rewrites the specifier of a package to the path of its file.
  const [, name, rest = ""] = /^(?:.*\/node_modules\/)?((?:@[^/]+\/)?[^./#][^/:]*)(\/.*)?$/.exec(specifier) ?? [];
  const folder = name && name !== "hibana" ? findPackage(name, path.dirname(importer)) : undefined;
  return folder?.includes("node_modules") ? { folder, specifier: name + rest } : undefined;
}

function importNow(file: string, require: NodeJS.Require): unknown {
  if (isLoadedModule(file)) return namespaceOf(file);
  const exported = require(file);
  const isModule = types.isModuleNamespaceObject(exported) || (isObject(exported) && isCompiledModule(exported));
  return isModule ? exported : { ...exported, default: exported };
}

/**
 * Describes what stands in for `import` or `require` in one function. `loader` is the driver's own, if it is a value.
 * The user's modules are loaded here and travel by value. Packages are loaded by the task.
 */
export function describeLoader(
  context: ModuleContext,
  from: Visit,
  script: Script,
  specifiers: string[],
  loader: unknown,
): ShippedNode {
  const file = fileOrHere(script);
  const style = isRequire(loader) ? "require" : "import";
  const require = isRequire(loader) ? loader : createRequire(file);
  const targetOf = (specifier: string): ModuleTarget | undefined => {
    const step = ` -> ${style}(${JSON.stringify(specifier)})`;
    const installed = installedPackageOf(specifier, file);
    if (installed) return { package: context.usePackage(installed.folder), specifier: installed.specifier };
    if (style === "import" && loader) {
      const load = loader as (specifier: string) => Promise<unknown>;
      return {
        value: context.graph.ref(
          context.importLater(`${file} ${specifier}`, () => load(specifier)),
          from,
          step,
        ),
      };
    }
    const resolved = resolveFile(specifier, file, require);
    if (!resolved) return undefined;
    return {
      value: context.graph.ref(style === "import" ? importNow(resolved, require) : require(resolved), from, step),
    };
  };
  const targets = [...new Set(specifiers)].flatMap((specifier): [string, ModuleTarget][] => {
    const target = isBuiltin(specifier) ? undefined : targetOf(specifier);
    return target ? [[specifier, target]] : [];
  });
  return { kind: "loader", style, targets };
}
