// The SQL that gives rows as a save stores them.

import type { ParquetOutput } from "#plan";
import { type Field, quoteName, settledColumns } from "#schema";
import { checkNames } from "../query/check-names.ts";
import { appendedColumns, fittingToStore } from "./append.ts";
import { fittedColumn, fittedValue } from "./fit.ts";

/** The select list for a table that has the columns `from`, under their positional names. */
export function storedList(from: Field[], to: Field[], sink: ParquetOutput): string {
  checkNames(to);
  const fitting = fittingToStore(sink);
  return settledColumns(to)
    .map(field => `${fittedColumn(from, field, fitting)} AS ${quoteName(field.name)}`)
    .join(", ");
}

/** The select list for columns that each have their own SQL. */
export function storedValues(values: (Field & { sql: string })[], sink: ParquetOutput): string {
  const fitting = fittingToStore(sink);
  return settledColumns(appendedColumns(values, sink))
    .map((field, i) => `${fittedValue(values[i].sql, values[i].type, field, fitting)} AS ${quoteName(field.name)}`)
    .join(", ");
}
