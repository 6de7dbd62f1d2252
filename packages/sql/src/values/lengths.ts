// The lengths of CHAR(n) and VARCHAR(n), which hold only where a value is stored.
import { type DataType, declaredTypeName, isSized, type SizedStringType, STRING } from "#schema";
import { cast } from "./casts.ts";
import { sql } from "./sql.ts";
import { changeParts, raiseAs, typed, type Value, when } from "./value.ts";

/** The value as a column of the type stores it. Only spaces may be cut off, and a CHAR is padded with them. */
export const fitToLengths = (value: Value, declared: DataType): Value =>
  changeParts(cast(value, declared), declared, isSized, (text, type) => {
    const { length, isPadded } = type as SizedStringType;
    const refusal = raiseAs(
      "EXCEED_LIMIT_LENGTH",
    )`'${text}' is too long for a ${declaredTypeName(type).toUpperCase()}. Shorten it, or use STRING.`;
    const fitted = isPadded ? sql`rpad(${text}, ${length}, ' ')` : sql`left(${text}, ${length})`;
    return typed(when(sql`length(rtrim(${text}, ' ')) > ${length}`, refusal, fitted), STRING, text.nullable);
  });
