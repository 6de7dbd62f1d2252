import path from "node:path";
import { types } from "node:util";
import { DRIVER_ONLY } from "../markers.ts";
import { constructorOf, isObject } from "../reflection.ts";
import type { Place, Refusal, Visit } from "./graph.ts";
import { type Script, scriptOf } from "./scripts.ts";

/** Where a function, or an instance's class, was written. */
function homeOf(value: unknown): Script | undefined {
  if (!isObject(value) || types.isProxy(value)) return undefined;
  const prototype = Object.getPrototypeOf(value);
  const script = scriptOf(typeof value === "function" ? value : prototype && constructorOf(prototype));
  return script?.url.startsWith("node:") ? undefined : script;
}

/** Advice to rewrite something is no use if that is inside a package's object, such as a logger or a pool. */
export function withCureForPackages(refusal: Refusal): Refusal {
  const { value } = refusal.place as Partial<Visit>;
  const isDriverOnly = isObject(value) && !types.isProxy(value) && DRIVER_ONLY in value;
  if (isDriverOnly || refusal.message.includes("sc.resource")) return refusal;
  for (let at: Place | undefined = refusal.place; at; at = at.from) {
    const home = homeOf((at as Partial<Visit>).value);
    if (!home) continue;
    if (!home.packageFolder) return refusal;
    // The cure for an instance that the user holds is the user's to apply.
    if (at === refusal.place && typeof value !== "function") continue;
    const name = path.basename(home.packageFolder);
    return refusal.withCure(`It is part of what ${name} has made. Make that inside the task, or with sc.resource().`);
  }
  return refusal;
}
