// All that hibana uses of Node and of other tools beyond their documented APIs, DuckDB apart. Any release of theirs may
// change one of these, so private-names.test.ts tries each against the real thing.
import fs from "node:fs";
import type { Http2Server } from "node:http2";
import Module, { createRequire } from "node:module";

// Node

/** The methods behind a Buffer's `toString` and `write`, which skip their checks of the arguments. */
interface UncheckedBuffer {
  latin1Slice(start: number, end: number): string;
  utf8Slice(start: number, end: number): string;
  latin1Write(text: string, offset: number, length: number): number;
  ucs2Write(text: string, offset: number, length: number): number;
}

export const unchecked = (bytes: Buffer): UncheckedBuffer => bytes as unknown as UncheckedBuffer;

/** Whether one of Node's own modules, such as "zlib", has been loaded. */
export const isBuiltInLoaded = (name: string): boolean =>
  (process as unknown as { moduleLoadList: string[] }).moduleLoadList.includes(`NativeModule ${name}`);

/**
 * The namespace of an ES module that is already loaded. `import()` would have to be awaited, and under tsx `require`
 * makes a second copy, so this takes the path by which `require` asks Node's own loader.
 */
export function loadedNamespace(file: string): unknown {
  const module = new Module(file) as Module & { _compile(source: string, file: string, format: string): void };
  module._compile(fs.readFileSync(file, "utf8"), file, "module");
  return module.exports;
}

/** Has `require` look for some packages as the file `from` would. Node 20 has no public hook for `require`. */
export function redirectRequire(isRedirected: (specifier: string) => boolean, from: string): void {
  const loader = Module as unknown as { _resolveFilename(request: string, ...rest: unknown[]): string };
  const resolveFilename = loader._resolveFilename;
  const lender = Object.assign(new Module(from), { filename: from, paths: createRequire(from).resolve.paths("any") });
  loader._resolveFilename = function (request, parent, ...rest) {
    return resolveFilename.call(this, request, isRedirected(request) ? lender : parent, ...rest);
  };
}

/** Runs a file as `node FILE` does, so that it is `require.main`. */
export const runAsMain = (file: string): void => Module.runMain(file);

/** What V8's inspector calls the hidden parts of a function. */
export const FUNCTION_INTERNALS = {
  location: "[[FunctionLocation]]",
  scopes: "[[Scopes]]",
  target: "[[TargetFunction]]",
  receiver: "[[BoundThis]]",
  arguments: "[[BoundArgs]]",
} as const;

// Compilers and test runners

/** What tsx, esbuild and vitest call the objects that stand for imported modules. */
export const NAMESPACE_VARIABLE: RegExp = /^(import_\w+|__vi_import_\d+__|__vite_ssr_import_\d+__)$/;

/** What vitest puts in place of `import` and `import.meta`. */
export const VITE_IMPORT = "__vite_ssr_dynamic_import__";
export const VITE_IMPORT_META = "__vite_ssr_import_meta__";

/** esbuild keeps a function's name by wrapping it, as in `const f = __name(() => …, "f")`. */
export const NAME_KEEPER = "__name";

/** How esbuild, Babel and TypeScript set up a `#private` member for a target that has none. */
export const COMPILED_PRIVATE: RegExp =
  /(?<![\w.])(?:__privateAdd|_classPrivate\w+InitSpec|_\w+\.set|_\w+_instances\.add)\(this[,)]/;

/** What compilers call the functions that apply decorators, and those that wrap an imported module. */
export const DECORATE: RegExp = /^_*(ts_)?(decorate|decorateClass|decorateElement|decorateParam|esDecorate|param)\d*$/;
export const WRAP_MODULE: RegExp = /^_*(toESM|importDefault|importStar|interop_?require_?\w+)\d*$/i;

/** Where compilers first put a member's standard decorators. */
export const DECORATORS_VARIABLE: RegExp = /^_\w+_dec(orators|s)?\d*$/;

/** How the names begin of esbuild's functions that reach a `#private` member. */
export const PRIVATE_HELPER_PREFIX = "__private";

/** A variable that esbuild declares at the top of a module that it has turned into CommonJS. */
export const ESBUILD_HELPER = "__defProp";

/** Undefined outside vitest. */
export const vitestConfig = (): { coverage?: { enabled?: boolean } } | undefined =>
  Reflect.get(globalThis, "__vitest_worker__")?.config;

/** The modules that vitest has run in this worker, as it compiled them. Undefined outside vitest, or before version 4. */
export function vitestModules(): { file: string; code: string }[] | undefined {
  const modules: Map<string, { file: string; meta?: { code?: string } }> | undefined = Reflect.get(
    globalThis,
    "__vitest_worker__",
  )?.evaluatedModules?.idToModuleMap;
  return modules && [...modules.values()].flatMap(({ file, meta }) => (meta?.code ? [{ file, code: meta.code }] : []));
}

// Libraries, which package.json pins to exact versions

/** The servers behind one of grpc-js, once it is bound. */
export const http2ServersOf = (server: object): Http2Server[] => [
  ...(server as { http2Servers: Map<Http2Server, unknown> }).http2Servers.keys(),
];

/** The WebAssembly module within zstddec, which has no file or export of its own. It is given once in a process. */
export const compiledModuleOf = (decoder: { init(): Promise<void> }): Promise<unknown> =>
  new Promise((resolve, reject) => {
    Object.assign(decoder, { _init: ({ module }: { module: unknown }) => resolve(module) })
      .init()
      .catch(reject);
  });
