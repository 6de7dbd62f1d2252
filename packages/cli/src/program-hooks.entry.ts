// The hooks of a submitted program, for the releases of Node that run them in a loader thread.
import type { InitializeHook, ResolveHook } from "node:module";
import { contextFor, withFormat } from "./program-hooks.ts";

let borrowed: string[] = [];

export const initialize: InitializeHook<string[]> = packages => {
  borrowed = packages;
};

export const resolve: ResolveHook = async (specifier, context, next) =>
  withFormat(await next(specifier, contextFor(borrowed, specifier, context)));
