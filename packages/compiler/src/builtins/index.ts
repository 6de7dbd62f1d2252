// Every built-in that compiled code may stand in for.

import type { Type } from "../ir/nodes.ts";
import { ARRAY_METHODS, newArray } from "./arrays.ts";
import { MAP_METHODS, newCollection, SET_METHODS } from "./collections.ts";
import { DATE_METHODS, newDate } from "./dates.ts";
import type { BuiltIn, Call } from "./definition.ts";
import { FUNCTIONS, NUMBER_METHODS } from "./functions.ts";
import { newPattern, REGEXP_METHODS, SEARCHING_METHODS } from "./regexps.ts";
import { SORTING_METHODS } from "./sorting.ts";
import { STRING_METHODS } from "./strings.ts";

/** What `new` makes of a built-in class. */
export const CONSTRUCTORS: Map<unknown, BuiltIn> = new Map<unknown, BuiltIn>([
  [Array, newArray],
  [Date, newDate],
  [Map, newCollection("map")],
  [RegExp, newPattern],
  [Set, newCollection("set")],
]);

export type MethodType = Exclude<Type, "int" | "any" | "boolean" | "object">;

const METHODS: Record<MethodType, [prototype: object, Record<string, BuiltIn>]> = {
  string: [String.prototype, { ...STRING_METHODS, ...SEARCHING_METHODS }],
  array: [Array.prototype, { ...ARRAY_METHODS, ...SORTING_METHODS }],
  map: [Map.prototype, MAP_METHODS],
  set: [Set.prototype, SET_METHODS],
  date: [Date.prototype, DATE_METHODS],
  regexp: [RegExp.prototype, REGEXP_METHODS],
  number: [Number.prototype, NUMBER_METHODS],
};

export interface Found {
  fn: Call["fn"];
  definition: BuiltIn;
}

export function findMethod(type: Type, name: string): Found | undefined {
  const [prototype, table] = METHODS[(type === "int" ? "number" : type) as MethodType] ?? [];
  return table && Object.hasOwn(table, name) ? { fn: prototype[name as never], definition: table[name] } : undefined;
}

export const typesWithMethod = (name: string): MethodType[] =>
  (Object.keys(METHODS) as MethodType[]).filter(type => findMethod(type, name));

const BY_FUNCTION = new Map<unknown, BuiltIn>(
  FUNCTIONS.flatMap(([owner, table]) =>
    Object.entries(table).map(([name, each]) => [owner[name as never], each] as const),
  ),
);

export const findFunction = (fn: unknown): BuiltIn | undefined => BY_FUNCTION.get(fn);
