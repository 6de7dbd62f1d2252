// Each value that the roots reach travels in one of two ways. What a slot has too goes by name: hibana's own values,
// Node's, and the exports of packages. Anything else goes by value, as a node of a graph (functions.ts, objects.ts).
// The indexes of names are slow to fill, so each grows only when a walk meets something that may belong in it. The walk
// then starts again, since what it has taken by value may have a name by now.

import path from "node:path";
import { promisify, types } from "node:util";
import { remembered } from "#base";
import { ORDINARY, type PackageExport, type Ref, type ShippedNode } from "../format.ts";
import { DRIVER_ONLY, type Handle, SHIP_AS } from "../markers.ts";
import { className, constructorOf, isNative, isObject, ownValue, textOf } from "../reflection.ts";
import { SET_UP_CURE, type SetUpView } from "../set-up/view.ts";
import type { BuiltInIndex } from "./built-ins.ts";
import type { ClassIds } from "./class-ids.ts";
import { syntaxOf } from "./function-syntax.ts";
import { type FunctionContext, FunctionDescriber } from "./functions.ts";
import { Graph, type Place, Refusal, stepTo, type Visit } from "./graph.ts";
import { FunctionInternals, type Position, positionOf } from "./inspector.ts";
import { isModuleObject } from "./modules.ts";
import { ancestryOf, NATIVE_CURE, ObjectDescriber, withArticle } from "./objects.ts";
import type { PackageArchives } from "./package-archives.ts";
import type { Exported, PackageIndex } from "./package-index.ts";
import { namePackageSymbols } from "./package-symbols.ts";
import { originOf, packageFolderOf, scriptById, scriptOf } from "./scripts.ts";
import { guardedEnvironment } from "./surroundings.ts";

/** What one shipper's walks have in common. */
export interface Catalogue {
  wellKnown: Map<unknown, string[]>;
  builtIns: BuiltInIndex;
  packages: PackageIndex;
  archives: PackageArchives;
  classIds: ClassIds;
  /** A slot keeps classes, and so has to keep the symbols that they use. */
  symbolIds: Map<symbol, number>;
  rootPositions: Map<string, Position | undefined>;
  passedEnv: Set<string>;
  /** What a test runner's `import` has given, by importer and specifier. */
  imported: Map<string, unknown>;
}

/** Thrown when an index has grown, since what was taken by value so far may now have a name. */
export class IndexGrew extends Error {}

export const relativeFile = (folder: string, file: string): string =>
  path.relative(folder, file).replaceAll(path.sep, "/");

export function packageExport(archives: PackageArchives, { folder, file, path: members }: Exported): PackageExport {
  return { package: archives.keyOf(folder), file: relativeFile(folder, file), path: members };
}

export const packageFile = (archives: PackageArchives, file: string): PackageExport =>
  packageExport(archives, { folder: packageFolderOf(file)!, file, path: [] });

/** One pass over everything that some roots can reach. It runs no code of the user's but getters of modules and `this`. */
export class Walk implements FunctionContext {
  readonly graph: Graph = new Graph();
  readonly objects: ObjectDescriber = new ObjectDescriber(this.graph);
  readonly passedEnv: Set<string>;
  readonly handles: object[] = [];
  readonly classes: Set<object> = new Set();
  readonly packageFolders: Set<string> = new Set();
  /** Modules that have to be awaited before a walk can be complete. */
  readonly missingImports: Map<string, () => Promise<unknown>> = new Map();
  readonly #catalogue: Catalogue;
  readonly #functions: FunctionDescriber;
  readonly #searchedPackages = new Set<string>();
  readonly #withoutImports: boolean;

  readonly #setUp: SetUpView | undefined;
  readonly isSetUp: boolean;

  /** `setUp` is for a walk over what a program has changed in its packages. */
  constructor(catalogue: Catalogue, withoutImports: boolean, setUp?: SetUpView) {
    this.#setUp = setUp;
    this.isSetUp = setUp !== undefined;
    this.#catalogue = catalogue;
    this.#withoutImports = withoutImports;
    this.passedEnv = catalogue.passedEnv;
    this.#functions = new FunctionDescriber(this);
  }

  run(roots: { value: unknown; label: string }[]): Ref[] {
    const refs = roots.map(({ value, label }) => this.graph.ref(value, undefined, label));
    do {
      for (let visit = this.graph.next(); visit; visit = this.graph.next()) visit.node = this.#describe(visit);
    } while (this.objects.addWeakEntries());
    this.#functions.finish();
    this.objects.finish();
    namePackageSymbols(this.graph.visits);
    return refs;
  }

  useClass(value: object): string {
    this.classes.add(value);
    return this.#catalogue.classIds.idOf(value);
  }

  isClass(fn: object): boolean {
    return this.#catalogue.classIds.has(ownValue(fn, "prototype") as object);
  }

  usePackage(folder: string): string {
    this.packageFolders.add(folder);
    return this.#catalogue.archives.keyOf(folder);
  }

  importLater(key: string, load: () => Promise<unknown>): unknown {
    if (!this.#catalogue.imported.has(key)) this.missingImports.set(key, load);
    return this.#withoutImports ? undefined : this.#catalogue.imported.get(key);
  }

  #describe(visit: Visit): ShippedNode | undefined {
    const { value } = visit;
    if (value === process.env && !isHeldByPackage(visit)) return guardedEnvironment(this.passedEnv, this.graph, visit);
    const named = this.#byName(value);
    if (named) return named.kind === "export" && !named.steps ? this.#withLateMembers(visit, named) : named;
    if (typeof value === "symbol") {
      const { symbolIds } = this.#catalogue;
      const id = Symbol.keyFor(value) === undefined ? remembered(symbolIds, value, () => symbolIds.size) : undefined;
      return { kind: "symbol", description: value.description, id };
    }
    const object = value as object;
    if (types.isProxy(object)) {
      throw new Refusal("a Proxy", visit, "Use the object behind it, or make the proxy inside the task.");
    }
    if (DRIVER_ONLY in object) throw driverOnly(visit, object as { [DRIVER_ONLY]: string });
    const maker = constructorOf(object);
    if (SHIP_AS in object && !maker) return this.#handle(visit, (object[SHIP_AS] as () => Handle)());
    if (typeof object === "function") return this.#function(visit);
    if (maker) {
      // The class is looked at first, since it may turn out to have a name.
      if (this.#isForeign(maker, visit))
        return {
          kind: "member",
          of: this.graph.ref(maker, visit, ""),
          key: this.graph.ref("prototype", visit, ""),
          part: "value",
        };
      return this.#functions.describePrototype(visit, maker);
    }
    if (isModuleObject(object)) return this.#namespace(visit);
    // Use leaves such objects behind in a package's settings, as a parser does its last lexer. Few are ever read again.
    if (this.#setUp && ancestryOf(Object.getPrototypeOf(object)).hasPrivateMembers) {
      const what = `an instance of ${className(Object.getPrototypeOf(object))}, which has #private members`;
      const { message } = new Refusal(what, visit, SET_UP_CURE);
      return { kind: "handle", handleKind: "absent", id: message, data: this.graph.ref(undefined, visit, "") };
    }
    const node = this.objects.describe(visit);
    if (node.kind === "object" && this.#servesAsPrototype(visit)) node.classId = this.useClass(object);
    return node;
  }

  /** An object of methods that others inherit from, as after `Point.prototype = { … }`. */
  #servesAsPrototype({ value, step, holder }: Visit): boolean {
    if (this.#catalogue.classIds.has(value as object) || (step === ".prototype" && typeof holder === "function"))
      return true;
    if (step !== " -> its prototype") return false;
    return Object.values(Object.getOwnPropertyDescriptors(value)).some(
      field => field.get || typeof field.value === "function",
    );
  }

  /**
   * A package that stamps out classes from one function, as zod does, may give each its methods only when it is first
   * instantiated. A slot has not done that, so the methods go along, to be used where they are missing.
   */
  #withLateMembers(visit: Visit, node: ShippedNode & { kind: "export" }): ShippedNode {
    const maker = typeof visit.value === "object" && constructorOf(visit.value!);
    if (!maker || !this.#catalogue.packages.isStampedOut(maker)) return node;
    const keys = Reflect.ownKeys(visit.value as object).filter(key => key !== "constructor");
    return { ...node, properties: this.objects.contents(visit, keys).properties };
  }

  #byName(value: unknown): ShippedNode | undefined {
    const { wellKnown, builtIns, packages, archives } = this.#catalogue;
    if (wellKnown.has(value)) return { kind: "wellKnown", path: wellKnown.get(value)! };
    const builtIn = builtIns.get(value);
    const location = builtIn ? undefined : this.#setUp?.locationOf(value);
    if (location) return { kind: "export", ...packageFile(archives, location.file), steps: location.steps };
    const exported = packages.get(value);
    if (exported && !builtIn && this.#setUp?.folders.has(exported.folder)) return undefined;
    if (!builtIn && !exported) return undefined;
    // The user may have put a function of their own on a global or into a package, where no slot will find it.
    const maker = isObject(value) && typeof value !== "function" && !types.isProxy(value) && constructorOf(value);
    const fn = maker || value;
    const origin = typeof fn === "function" && !isNative(fn) ? originOf(fn) : undefined;
    if (builtIn && (origin === undefined || origin === "node")) return { kind: "builtIn", ...builtIn };
    if (!exported || (origin === "user" && scriptOf(fn)!.file)) return undefined;
    this.usePackage(exported.folder);
    return { kind: "export", ...packageExport(archives, exported) };
  }

  /** Whether a function has a name. If it belongs to Node or to a package that is not indexed yet, the walk starts again. */
  #isForeign(fn: object, visit: Visit): boolean {
    if (this.#byName(fn)) return true;
    this.#extendIndex(fn, positionOf(fn)?.scriptId, visit);
    return false;
  }

  #extendIndex(fn: object, scriptId: string | undefined, place: Place): void {
    const script = scriptId === undefined ? undefined : scriptById(scriptId);
    if (!script || script.url.startsWith("node:")) {
      if (this.#catalogue.builtIns.addLoaded()) throw new IndexGrew();
      const what = `the ${script ? "internal" : "native"} function ${ownValue(fn, "name") || "(anonymous)"}`;
      throw new Refusal(what, place, NATIVE_CURE);
    }
    const folder = script.packageFolder;
    if (!folder || this.#searchedPackages.has(folder)) return;
    this.#searchedPackages.add(folder);
    if (this.#catalogue.packages.add(folder)) throw new IndexGrew();
  }

  #function(visit: Visit): ShippedNode | undefined {
    const fn = visit.value as object;
    const internals = new FunctionInternals(fn);
    if (isNative(fn) && internals.binding) {
      // Some of Node's own functions are bound ones, as `console.log` is.
      const { target } = internals.binding;
      if (originOf(target as object) !== "user" && this.#catalogue.builtIns.addLoaded()) throw new IndexGrew();
      return this.#functions.describeBound(visit, internals);
    }
    if (ownValue(fn, promisify.custom) === fn && originOf(fn) === "node") {
      // Node's wrapper keeps the function that it was given in a variable.
      const original = internals.scopes[0]?.object.original;
      if (typeof original === "function") return { kind: "promisified", original: this.graph.ref(original, visit, "") };
    }
    const position = this.#positionOf(visit, internals);
    this.#extendIndex(fn, position?.scriptId, visit);
    return this.#functions.describe(visit, internals, position!);
  }

  /** A lambda in a loop is a new function each time. If it uses no variables, its label and text say all about it. */
  #positionOf({ from, step, value }: Visit, internals: FunctionInternals): Position | undefined {
    const text = textOf(value);
    if (from || isNative(value as object) || syntaxOf(text)?.free.size !== 0) return internals.position;
    return remembered(this.#catalogue.rootPositions, `${step} ${text}`, () => internals.position);
  }

  #handle(visit: Visit, { kind, id, data }: Handle): ShippedNode {
    this.handles.push(visit.value as object);
    return { kind: "handle", handleKind: kind, id, data: this.graph.ref(data, visit, "") };
  }

  /** A module that is used as a whole travels as the present values of its exports. */
  #namespace(visit: Visit): ShippedNode {
    const namespace = visit.value as Record<string, unknown>;
    const ref = (value: unknown, key: string): Ref => this.graph.ref(value, visit, stepTo(key));
    const keys = Object.getOwnPropertyNames(namespace).filter(
      key => key === "__esModule" || Object.prototype.propertyIsEnumerable.call(namespace, key),
    );
    const flagsOf = (key: string): number => (key === "__esModule" ? 0 : ORDINARY);
    return { kind: "object", properties: keys.map(key => [ref(key, key), ref(namespace[key], key), flagsOf(key)]) };
  }
}

/** Whether the nearest function on the way to a value is not the user's. */
function isHeldByPackage(place: Place): boolean {
  for (let at: Place | undefined = place; at; at = at.from)
    if (typeof at.holder === "function") return originOf(at.holder) !== "user";
  return false;
}

function driverOnly(visit: Visit, object: { [DRIVER_ONLY]: string }): Refusal {
  const user = (visit.from as Visit | undefined)?.value;
  const throughClass = typeof user === "function" && /^class\b/.test(textOf(user));
  const note = throughClass
    ? ` A class travels whole, so this holds even if tasks never call the method of ${user.name} that uses it.`
    : "";
  const name = className(typeof object === "function" ? object : Object.getPrototypeOf(object));
  return new Refusal(name === "RDD" ? "an RDD" : withArticle(name), visit, object[DRIVER_ONLY] + note);
}
