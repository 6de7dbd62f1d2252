import { types } from "node:util";
import { isObject } from "./reflection.ts";

/** Deep enough for `module.group.Class.prototype`. */
const MAX_DEPTH = 2;

/** These lead to the user's own values. */
const SKIPPED_KEYS = new Set(["mainModule", "cache", "caller", "arguments", "constructor", "parent", "children"]);

export interface ExportSearch {
  /** Returns whether the value is new, and so whether to look inside it. */
  found(value: object | symbol, path: string[]): boolean;
  /** Getters may load more code or print warnings, so they are left alone unless this allows them. */
  mayCallGetter(owner: object, key: string): boolean;
}

function read(owner: object, key: string, search: ExportSearch): unknown {
  try {
    const descriptor = Object.getOwnPropertyDescriptor(owner, key);
    return descriptor?.get && search.mayCallGetter(owner, key) ? descriptor.get.call(owner) : descriptor?.value;
  } catch {
    // An export that is not initialised yet, or a getter that refuses, is nothing that a closure can hold.
    return undefined;
  }
}

/** Compiled ES modules export through getters. */
export const isCompiledModule = (owner: object): boolean => Object.hasOwn(owner, "__esModule");

/** Whether an export is only data. That goes by value, since the driver's may differ, as `process.argv` does. */
export function isOnlyData(value: object | symbol, path: string[]): boolean {
  if (typeof value !== "object" || path.length === 0 || path.at(-1) === "prototype" || types.isProxy(value))
    return false;
  if (Array.isArray(value)) return true;
  const fields = Object.values(Object.getOwnPropertyDescriptors(value));
  // An empty or a frozen object may be a marker, which has to keep its identity.
  if (fields.length === 0 || Object.isFrozen(value)) return false;
  return isPlain(value) && fields.every(field => "value" in field && typeof field.value !== "function");
}

const isPlain = (value: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** Reports what a module exports, by the shortest path to each value. */
export function searchExports(exported: unknown, search: ExportSearch): void {
  const queue: [value: object, path: string[]][] = [];
  const visit = (value: unknown, path: string[]): void => {
    if (value === globalThis && path.length > 0) return;
    if (typeof value === "symbol") search.found(value, path);
    if (!isObject(value) || !search.found(value, path) || types.isProxy(value)) return;
    const isList = Array.isArray(value) || ArrayBuffer.isView(value);
    if (!isList || path.at(-1) === "prototype") queue.push([value, path]);
  };
  visit(exported, []);
  for (const [owner, path] of queue) {
    const keys = path.length < MAX_DEPTH ? Object.getOwnPropertyNames(owner) : ["prototype"];
    for (const key of keys) if (!SKIPPED_KEYS.has(key)) visit(read(owner, key, search), [...path, key]);
  }
}
