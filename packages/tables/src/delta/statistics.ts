// The `stats` of a new file, from what DuckDB noted as it wrote the file.

import type { ColumnSummary, PartContents } from "#plan";
import { type DataType, type Field, isNested, isNumeric, quoteName } from "#schema";
import type { DeltaDefinition } from "./definition.ts";

const STRING_PREFIX = 32;
const HIGHEST_CHARACTER = "\u{10FFFF}";
const TIME = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d)(?:\.(\d+))?)?(?:\+00)?$/;

/** As JSON. A bound that JSON or other readers have no form for is left out. */
function boundOf(text: string, type: DataType, isUpper: boolean): string | undefined {
  if (isNumeric(type)) return /^-?\d/.test(text) ? text : /^-?\./.test(text) ? text.replace(".", "0.") : undefined;
  if (type.kind === "string") {
    const characters = [...text];
    if (characters.length <= STRING_PREFIX) return JSON.stringify(text);
    if (isUpper && characters[STRING_PREFIX] === HIGHEST_CHARACTER) return undefined;
    return JSON.stringify(characters.slice(0, STRING_PREFIX).join("") + (isUpper ? HIGHEST_CHARACTER : ""));
  }
  const [, day, clock, fraction = ""] = TIME.exec(text) ?? [];
  if (!day || !/^(date|timestamp)/.test(type.kind)) return undefined;
  if (type.kind === "date") return `"${day}"`;
  return `"${day}T${clock}.${fraction.padEnd(3, "0").slice(0, 3)}${type.kind === "timestamp" ? "Z" : ""}"`;
}

/** It is put together as text, since a JavaScript number would round a long or a decimal. */
export function statisticsOf(table: DeltaDefinition, { rows, columns }: PartContents): string {
  const limit = table.property("delta.dataSkippingNumIndexedCols");
  const part = (figure: (summary: ColumnSummary, type: DataType) => string | number | undefined): string => {
    let leaves = 0;
    const objectOf = (fields: Field[], prefix: string): string | undefined => {
      const members = fields.flatMap(field => {
        const name = table.physicalName(field);
        const [path, { type }] = [prefix + quoteName(name), field];
        if (type.kind !== "struct" && leaves++ >= limit && limit >= 0) return [];
        // DuckDB does not count a list as null where the struct around it is.
        if (prefix && isNested(type) && type.kind !== "struct") return [];
        const value =
          type.kind === "struct" ? objectOf(type.fields, `${path}.`) : columns[path] && figure(columns[path], type);
        return value === undefined ? [] : `${JSON.stringify(name)}:${value}`;
      });
      return members.length > 0 ? `{${members}}` : undefined;
    };
    return objectOf(table.dataFields, "") ?? "{}";
  };
  const least = part(({ min }, type) => (min === undefined ? undefined : boundOf(min, type, false)));
  const most = part(({ max, hasNaN }, type) => (max === undefined || hasNaN ? undefined : boundOf(max, type, true)));
  return `{"numRecords":${rows},"minValues":${least},"maxValues":${most},"nullCount":${part(({ nulls }) => nulls)}}`;
}
