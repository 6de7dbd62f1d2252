// GROUP BY session_window(time, gap). Each row comes with a span of its own. In order of time, a row opens a session if
// every span before it has ended; then each row is given its session's span, and the grouping is an ordinary one.
import { spanOf } from "../functions/time-windows.ts";
import { listed, marked, type Sql, sql } from "../values/sql.ts";
import { fieldsOf, typed, type Value, when } from "../values/value.ts";
import type { Lowering } from "./context.ts";
import type { LoweredRelation } from "./lowered-relation.ts";

/** `place` is the column of spans, and `keys` are the grouping's others. */
export function withSessions(
  table: LoweredRelation,
  place: number,
  keys: Value[],
  lowering: Lowering,
): LoweredRelation {
  let { from } = table;
  const added = (value: Value): Value => {
    const column = lowering.freshColumn(value);
    from = from.add(column.sql, value);
    return column;
  };
  const own = table.columns[place];
  const [start, end, ...parts] = [...fieldsOf(own.value), ...keys].map(added);
  const latest = (of: Sql, by: Value[], frame: Sql = ""): Value => {
    const window = sql`${by.length > 0 ? sql`PARTITION BY ${listed(by)}` : ""} ${frame}`;
    return added(typed(marked(sql`max(${of}) OVER (${window})`, { hasWindow: true }), start.type));
  };
  const endBefore = latest(end, parts, sql`ORDER BY ${start} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING`);
  const opened = latest(when(sql`${start} <= ${endBefore}`, "NULL", start), parts, sql`ORDER BY ${start}`);
  const value = added(spanOf(opened, latest(end, [...parts, opened])));
  return { ...table, from, columns: table.columns.with(place, { ...own, value }) };
}
