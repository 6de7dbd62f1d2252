// A table's CHAR(n) column is a string in a query, padded to n. As in Spark, its metadata remembers the type, and what
// it is compared with is padded too, so that `code = 'a'` finds 'a  '.

import { type DataType, declaredTypeName, type Field, parseType, type SizedStringType, STRING } from "#schema";
import { sql } from "./sql.ts";
import { typed, type Value } from "./value.ts";

const TYPE_KEY = "__CHAR_VARCHAR_TYPE_STRING";

export const metadataOfSized = (type: SizedStringType): Field["metadata"] => ({ [TYPE_KEY]: declaredTypeName(type) });

/** The type that a table made from a query gives a column. */
export function declaredTypeOf({ type, metadata }: Field): DataType {
  const declared = metadata?.[TYPE_KEY];
  return type.kind === "string" && typeof declared === "string" ? parseType(declared) : type;
}

function lengthOf({ attribute }: Value): number | undefined {
  const [, digits] = /^char\((\d+)\)$/.exec(String(attribute?.metadata?.[TYPE_KEY])) ?? [];
  return digits === undefined ? undefined : Number(digits);
}

/** Values that are compared, padded to one length if all of them are CHAR columns or constants. */
export function paddedAlike(values: Value[]): Value[] {
  if (values.every(value => lengthOf(value) === undefined)) return values;
  const lengths = values.map(value => {
    const { constant } = value;
    return typeof constant === "string" ? [...constant].length : constant === null ? 0 : lengthOf(value);
  });
  if (lengths.includes(undefined)) return values;
  const longest = lengths.reduce((a, b) => Math.max(a!, b!))!;
  return values.map((value, i) =>
    lengths[i] === longest || value.constant === null
      ? value
      : typed(sql`(${value} || repeat(' ', ${longest - lengths[i]!}))`, STRING, value.nullable).with({
          shown: value.shown,
        }),
  );
}
