// A table's CHAR(n) column is a string in a query, padded to n. As in Spark, its metadata remembers the type, and what
// it is compared with is padded too, so that `code = 'a'` finds 'a  '.

import { declaredTypeName, type Field, type SizedStringType, STRING } from "#schema";
import { SIZED_TYPE } from "#tables";
import { sql } from "./sql.ts";
import { typed, type Value } from "./value.ts";

export const metadataOfSized = (type: SizedStringType): Field["metadata"] => ({ [SIZED_TYPE]: declaredTypeName(type) });

function lengthOf({ attribute }: Value): number | undefined {
  const [, digits] = /^char\((\d+)\)$/.exec(String(attribute?.metadata?.[SIZED_TYPE])) ?? [];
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
