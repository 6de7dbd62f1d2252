import { fail, INT } from "#schema";
import type { Generated } from "../functions/definition.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { as, elementOf, fieldsOf, type Value, when } from "../values/value.ts";
import type { Lowering } from "./context.ts";
import type { From } from "./lowered-relation.ts";
import { noteComputed } from "./user-names.ts";

/** The new columns' values, and the step that repeats each row for each item generated. */
export function generate(
  { items, spread, name = "col", numbered, outer }: Generated,
  names: string[] | undefined,
  lowering: Lowering,
): { values: Value[]; step(from: From): From } {
  const array = lowering.freshColumn(items);
  const { type, nullable } = elementOf(items);
  const item = lowering.freshColumn({ type, nullable: nullable || Boolean(outer) }).with({ shown: name });
  const position = lowering.freshColumn({ type: INT, nullable: Boolean(outer) }).with({ shown: "pos" });
  const unnest = (list: Sql): Sql => sql`unnest(${outer ? when(sql`len(${array}) > 0`, list, "[NULL]") : list})`;
  const made = new Map([[item, unnest(array.sql)]]);
  if (numbered) made.set(position, as(unnest(sql`range(len(${array}))`), INT));
  for (const [column, value] of [[array, items] as const, ...made]) noteComputed(column.sql, value);
  const added = [...made].map(([column, value]) => sql`${value} AS ${column}`);
  const values = [...(numbered ? [position] : []), ...(spread ? fieldsOf(item) : [item])];
  if (names && names.length !== values.length) {
    fail(
      "UDTF_ALIAS_NUMBER_MISMATCH",
      `This generator makes ${values.length} columns (${values.map(value => value.name).join(", ")}), but ${names.length} names are given.`,
    );
  }
  return {
    values: values.map((value, index) => value.with({ label: names?.[index] })),
    step: from => from.streamed(sql`(SELECT *, ${listed(added)} FROM ${from.add(array.sql, items.sql)})`, items),
  };
}
