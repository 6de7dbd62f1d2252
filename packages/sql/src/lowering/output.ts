// A query's columns as the text that `show` prints, or that a file holds.

import { FILE_FORMATS } from "#driver";
import { engineFieldName, isFloating, STRING, sameName } from "#schema";
import type { Output } from "../execution/contract.ts";
import { objectJson, writeJson } from "../functions/json.ts";
import { toText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import type { Attribute } from "../values/value.ts";
import { as, typed, type Value } from "../values/value.ts";

/** "variables" gives the text that DuckDB reads back as the same value. */
export type Destination =
  | "display"
  | "variables"
  | (Pick<Output, "format" | "partitionBy"> & { keepsNulls?: boolean; hasUtcFolders?: boolean });

/** ISO 8601 in UTC, with microseconds only where there are some. */
function exactTime(time: Value): Sql {
  if (time.type.kind === "date") return toText(time);
  const zone = time.type.kind === "timestamp" ? "Z" : "";
  const text = (fraction: string): Sql =>
    sql`strftime(make_timestamp(epoch_us(${time})), '%Y-%m-%dT%H:%M:%S.${fraction}${zone}')`;
  return sql`(CASE WHEN epoch_us(${time}) % 1000 = 0 THEN ${text("%g")} ELSE ${text("%f")} END)`;
}

function plainText(column: Attribute): Attribute {
  const { value } = column;
  if (value.type.kind.startsWith("timestamp")) return { ...column, value: typed(exactTime(value), STRING) };
  return isFloating(value.type) ? { ...column, value: toText(value) } : column;
}

/** The minutes by which clocks are put back. */
const CLOCK_CHANGES = [30, 60, 120];

/** A time is local, as Spark names folders. When the clock shows it for the second time, only UTC tells it apart. */
function folderText(column: Attribute): Attribute {
  const { value } = column;
  if (value.type.kind === "timestamp_ntz") return { ...column, value: toText(value) };
  if (value.type.kind !== "timestamp") return plainText(column);
  const earlier = CLOCK_CHANGES.map(
    minutes => sql`make_timestamptz(epoch_us(${value}) - ${minutes * 60e6})::TIMESTAMP`,
  );
  const text = sql`CASE WHEN ${value}::TIMESTAMP IN (${listed(earlier)}) THEN ${exactTime(value)} ELSE ${toText(value)} END`;
  return { ...column, value: typed(sql`(${text})`, STRING) };
}

/** For JSON, the columns that are not folders become one, of lines. */
export function columnsFor(destination: Destination, columns: Attribute[]): Attribute[] {
  if (destination === "display") return columns.map(column => ({ ...column, value: toText(column.value, true) }));
  if (destination === "variables")
    return columns.map(column => ({ ...column, value: typed(as(column.value, STRING), STRING) }));
  const { format, partitionBy, keepsNulls, hasUtcFolders } = destination;
  const isFolder = ({ name }: Attribute): boolean => partitionBy.some(folder => sameName(folder, name));
  const stored = columns.filter(column => !isFolder(column));
  const folders = columns
    .filter(isFolder)
    .map(column => (hasUtcFolders && column.value.type.kind === "timestamp" ? plainText(column) : folderText(column)));
  const { rowsAs } = FILE_FORMATS[format].save!;
  if (rowsAs !== "json" || stored.length === 0)
    return [...(rowsAs === "fields" ? stored.map(plainText) : stored), ...folders];
  const member = (value: Value): Value => {
    const json = writeJson(value, exactTime, keepsNulls);
    return keepsNulls ? typed(sql`coalesce(${json}, 'null')`, STRING) : json;
  };
  const line = objectJson(stored.map(({ name, value }) => [name, member(value)]));
  return [{ name: engineFieldName(stored[0].name), value: typed(line, STRING) }, ...folders];
}
