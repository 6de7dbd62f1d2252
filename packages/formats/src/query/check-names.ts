import { HibanaError } from "#base";
import { type Field, quoteName, structOf } from "#schema";
import { holds, twinNames } from "../parquet/stored-type.ts";

/** Refuses names that DuckDB would change, at any depth. It does not tell them apart by case. */
export function checkNames(columns: Field[]): void {
  holds(structOf(columns), type => {
    for (const { name } of type.kind === "struct" ? type.fields : []) quoteName(name);
  });
  const twins = twinNames(columns);
  if (twins) throw new HibanaError(`The columns ${twins.join(" and ")} have one name but for case. Rename one.`);
}
