import { HibanaError } from "#base";
import type { Field } from "#schema";
import { twinNames } from "../parquet/stored-type.ts";

/** DuckDB does not tell names apart by case, and would rename one of them. */
export function checkNames(columns: Field[]): void {
  const twins = twinNames(columns);
  if (twins) throw new HibanaError(`The columns ${twins.join(" and ")} have one name but for case. Rename one.`);
}
