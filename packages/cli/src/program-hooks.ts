// How the imports of a submitted program are resolved, in Node's loader thread or in the program's own.
import Module, { type ResolveFnOutput, type ResolveHookContext } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { entryFile } from "#base";
import { isTypeScriptModule, isWithin } from "./module-kinds.ts";

/** `borrowed` are the packages that the program lacks, and is to have from this installation. */
export const contextFor = (borrowed: string[], specifier: string, context: ResolveHookContext): ResolveHookContext =>
  isWithin(borrowed, specifier) ? { ...context, parentURL: import.meta.url } : context;

export function withFormat(resolved: ResolveFnOutput): ResolveFnOutput {
  const isOwnFile = resolved.url.startsWith("file:") && !resolved.url.includes("/node_modules/");
  return isOwnFile && isTypeScriptModule(fileURLToPath(resolved.url)) ? { ...resolved, format: "module" } : resolved;
}

type Resolve = (specifier: string, context: ResolveHookContext) => ResolveFnOutput;

/** Node 20's types lack it. */
interface InThreadHooks {
  registerHooks(hooks: { resolve(...given: [...Parameters<Resolve>, next: Resolve]): ResolveFnOutput }): void;
}

/** The releases from which tsx uses `registerHooks` too. The two kinds of hook do not mix well. */
function hasSoundHooks(): boolean {
  const own = process.versions.node.split(".").map(Number);
  const since = { 22: [22, 22, 3], 24: [24, 11, 1] }[own[0]] ?? [25, 1, 0];
  const first = since.findIndex((part, index) => part !== own[index]);
  return first < 0 || own[first] > since[first];
}

export function registerProgramHooks(borrowed: string[]): void {
  if (!hasSoundHooks()) {
    Module.register(pathToFileURL(entryFile("program-hooks")), { data: borrowed });
    return;
  }
  (Module as unknown as InThreadHooks).registerHooks({
    resolve: (specifier, context, next) =>
      [...context.conditions].includes("import")
        ? withFormat(next(specifier, contextFor(borrowed, specifier, context)))
        : next(specifier, context),
  });
}
