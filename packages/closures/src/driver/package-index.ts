import { createRequire } from "node:module";
import { remembered } from "#base";
import { isCompiledModule, isOnlyData, searchExports } from "../exports.ts";
import { textOf } from "../reflection.ts";
import { withDebugger } from "./inspector.ts";
import { namespaceOf } from "./namespaces.ts";
import { knownScripts, packageFolderOf } from "./scripts.ts";

export interface Exported {
  folder: string;
  file: string;
  path: string[];
}

let require: NodeJS.Require | undefined;
export const moduleCache = (): NodeJS.Dict<NodeJS.Module> => (require ??= createRequire(process.execPath)).cache;

/** tsx makes modules of JSON files too, but those hold only data, and their text is no module's. */
const loadedModules = (): string[] =>
  knownScripts().flatMap(({ isModule, file }) => (isModule && file && !file.endsWith(".json") ? [file] : []));

export const isLoadedModule = (file: string): boolean => loadedModules().includes(file);

export const loadedExports = (file: string): unknown =>
  isLoadedModule(file) ? namespaceOf(file) : createRequire(file)(file);

/** The files of a package that have been loaded, its entry first. */
export const loadedFilesOf = (folder: string): string[] =>
  [...loadedModules(), ...Object.keys(moduleCache())].filter(file => packageFolderOf(file) === folder);

/** Where the values that installed packages export are found. A package is added when a walk first meets it. */
export class PackageIndex {
  readonly #places = new Map<unknown, Exported>();
  readonly #searchedFiles = new Set<string>();
  readonly #stampedOut = new Map<object, boolean>();
  readonly #entries = new Map<string, string>();

  get(value: unknown): Exported | undefined {
    return this.#places.get(value);
  }

  /** Whether the text that made this function also made other exports. */
  isStampedOut(fn: object): boolean {
    const isTwin = (other: unknown): boolean =>
      typeof other === "function" && other !== fn && textOf(other) === textOf(fn);
    return remembered(
      this.#stampedOut,
      fn,
      () => !textOf(fn).startsWith("class") && [...this.#places.keys()].some(isTwin),
    );
  }

  /** The first of a package's files that was loaded. */
  entryOf(folder: string): string | undefined {
    return this.#entries.get(folder);
  }

  /** Adds the loaded files of one package. Returns whether anything was new. */
  add(folder: string): boolean {
    return this.#addFiles(candidate => candidate === folder);
  }

  addAll(): boolean {
    withDebugger(() => {});
    return this.#addFiles(() => true);
  }

  #addFiles(wanted: (folder: string) => boolean): boolean {
    const before = this.#places.size;
    const modules = loadedModules();
    const cache = moduleCache();
    const isModule = new Set(modules);
    for (const file of [...modules, ...Object.keys(cache)]) {
      const folder = packageFolderOf(file);
      if (!folder || !wanted(folder) || this.#searchedFiles.has(file)) continue;
      if (!isModule.has(file) && !cache[file]?.loaded) continue;
      this.#searchedFiles.add(file);
      if (!this.#entries.has(folder)) this.#entries.set(folder, file);
      try {
        this.#search(folder, file, isModule.has(file) ? namespaceOf(file) : cache[file]!.exports);
      } catch (error) {
        // What a module with top-level await exports goes by value.
        if (!/^ERR_REQUIRE_/.test((error as NodeJS.ErrnoException).code ?? "")) throw error;
      }
    }
    return this.#places.size > before;
  }

  #search(folder: string, file: string, exported: unknown): void {
    searchExports(exported, {
      mayCallGetter: isCompiledModule,
      found: (value, path) => {
        if (this.#places.has(value) || value === globalThis) return false;
        if (!isOnlyData(value, path)) this.#places.set(value, { folder, file, path });
        return true;
      },
    });
  }
}
