// Module hooks for a submitted program. They run in Node's loader thread.
import type { InitializeHook, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import { isTypeScriptModule, isWithin } from "./module-kinds.ts";

let borrowed: string[] = [];

/** Takes the packages that the program lacks, and is to have from this installation. */
export const initialize: InitializeHook<string[]> = packages => {
  borrowed = packages;
};

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(
    specifier,
    isWithin(borrowed, specifier) ? { ...context, parentURL: import.meta.url } : context,
  );
  const isOwnFile = resolved.url.startsWith("file:") && !resolved.url.includes("/node_modules/");
  return isOwnFile && isTypeScriptModule(fileURLToPath(resolved.url)) ? { ...resolved, format: "module" } : resolved;
};
