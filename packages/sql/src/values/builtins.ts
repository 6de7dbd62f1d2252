// Calls of the functions that JavaScript computes.
import { hash } from "node:crypto";
import type { BUILTINS, BuiltinName } from "#builtins";
import { BUILTIN_PREFIX } from "#plan";
import { type DataType, STRING, withLeaves } from "#schema";
import type { BuiltinFunction } from "../execution/contract.ts";
import { columnsRead, listed, sql, udfSql } from "./sql.ts";
import { typed, type Value } from "./value.ts";

type SettingsOf<Name extends BuiltinName> =
  Parameters<(typeof BUILTINS)[Name]> extends [{ settings: infer Settings }] ? Settings : undefined;

/** These give another answer each time. */
const VOLATILE = new Set<string>(["encrypt"]);

const known = new Map<string, BuiltinFunction>();

/** A variant crosses over as it is stored, and not as the JSON that a user's function is given. */
const stored = (type: DataType): DataType => withLeaves(type, leaf => (leaf.kind === "variant" ? STRING : leaf));

export function builtin<Name extends BuiltinName>(
  name: Name,
  args: Value[],
  returns: DataType,
  settings?: SettingsOf<Name>,
): Value {
  const call = { builtin: { name, settings }, parameters: args.map(arg => stored(arg.type)), returns };
  // DuckDB would compute a call of constants even in a branch that no row takes.
  const isVolatile = VOLATILE.has(name) || columnsRead(listed(args)).length === 0;
  const id = `${isVolatile ? "hibana_udf_" : BUILTIN_PREFIX}${hash("sha1", JSON.stringify(call)).slice(0, 20)}_`;
  if (!known.has(id)) known.set(id, { sql: id, ...call });
  return typed(sql`${udfSql(known.get(id)!)}(${listed(args)})`, returns);
}
