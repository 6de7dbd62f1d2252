// Lasting SQL functions, which are stored as their text.

import { type CatalogEntries, type FunctionEntry, keyOf, type QualifiedName } from "#tables";
import type { SqlFunction } from "../model/relation.ts";
import { functionDefinition } from "../parser/function-statements.ts";
import { parseWhole } from "../parser/statements.ts";

export const functionsIn = (entries: CatalogEntries, database: string): FunctionEntry[] =>
  [...entries.values()].filter(entry => entry.kind === "function").filter(entry => entry.database === database);

export const findFunctionEntry = (entries: CatalogEntries, name: QualifiedName): FunctionEntry | undefined =>
  entries.get(keyOf({ ...name, kind: "function" })) as FunctionEntry | undefined;

/** Each is read once, so that its draws keep their seeds from one action to the next. */
const definitions = new WeakMap<FunctionEntry, SqlFunction>();

export function definitionOf(entry: FunctionEntry): SqlFunction {
  if (!definitions.has(entry)) {
    const definition = parseWhole(entry.text, cursor => functionDefinition(cursor, entry.name));
    definitions.set(entry, { ...definition, lasting: { key: keyOf(entry), database: entry.textDatabase } });
  }
  return definitions.get(entry)!;
}
