// MySQL's types as Spark's. All but bytes are read as the server's own text, which DuckDB parses.

import type { FieldPacket } from "mysql2";
import {
  BINARY,
  BOOLEAN,
  BYTE,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  FLOAT,
  INT,
  isDatetime,
  isFloating,
  isTimestamp,
  LONG,
  MAX_PRECISION,
  quoteText,
  SHORT,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  typeName,
} from "#schema";
import type { DatabaseColumn, Preferences, TargetColumn } from "../contract.ts";
import { comparison, isAscii, parsed, raise, WIDE_DECIMAL } from "../values.ts";
import { bytesLiteral, mysql, textLiteral } from "./dialect.ts";

/** The protocol's numbers for types and flags. */
const CODES = { tiny: 1, float: 4, bit: 16, decimal: 246, firstBlob: 249, varchar: 253 };
const UNSIGNED = 32;
const BINARY_CHARSET = 63;
const ANY_DECIMALS = 31;

const TYPES: Record<number, [signed: DataType, unsigned?: DataType]> = {
  1: [BYTE, SHORT],
  2: [SHORT, INT],
  3: [INT, LONG],
  4: [FLOAT],
  5: [DOUBLE],
  7: [TIMESTAMP],
  8: [LONG, decimal(20, 0)],
  9: [INT],
  10: [DATE],
  12: [TIMESTAMP_NTZ],
  13: [SHORT],
};

function typeOf(field: FieldPacket, preferences: Preferences): Pick<TargetColumn, "type" | "wideScale"> {
  const { columnType: code = 0, columnLength: length = 0, decimals: scale, characterSet } = field;
  const isUnsigned = (Number(field.flags) & UNSIGNED) !== 0;
  if (code === CODES.bit) return { type: length === 1 ? BOOLEAN : BINARY };
  if (code === CODES.tiny && length === 1 && !isUnsigned && preferences.tinyIntIsBoolean) return { type: BOOLEAN };
  if (code === CODES.decimal) {
    const precision = Math.max(length - Math.sign(scale) - (isUnsigned ? 0 : 1), scale, 1);
    if (precision <= MAX_PRECISION) return { type: decimal(precision, scale) };
    return { type: decimal(MAX_PRECISION, Math.min(scale, WIDE_DECIMAL.scale)), wideScale: scale };
  }
  const [signed, unsigned = signed] = TYPES[code] ?? [
    code >= CODES.firstBlob && characterSet === BINARY_CHARSET ? BINARY : STRING,
  ];
  return { type: isUnsigned ? unsigned : signed };
}

function parser(name: string, own: DataType, { zeroDateIsNull }: Preferences): DatabaseColumn["parse"] {
  return (text, type, isExact) => {
    if (own.kind === "timestamp" && type.kind === "timestamp") text = `(${text} || '+00')`;
    if (own.kind === "float" && type.kind === "float") return `CAST(CAST(${text} AS DOUBLE) AS FLOAT)`;
    const value = parsed(name, text, type, isExact);
    if (own.kind === "boolean" && isExact) {
      const cure = `. Set tinyInt1isBit to false to read it as a number.`;
      const refusal = `error(${quoteText(`The column ${name} is read as a boolean, but holds `)} || ${text} || '${cure}')`;
      return `CASE WHEN ${text} NOT IN ('0', '1') THEN ${refusal} ELSE ${value} END`;
    }
    if (!isDatetime(own) || type.kind === "string") return value;
    const zero = zeroDateIsNull
      ? "NULL"
      : raise(
          `The column ${name} holds a zero date. Set zeroDateTimeBehavior to "CONVERT_TO_NULL" to read it as null.`,
        );
    return `CASE WHEN starts_with(${text}, '0000-00-00') THEN ${zero} ELSE ${value} END`;
  };
}

/**
 * Equal bytes are equal in every collation, so an index can serve equality, as long as the column's character set has
 * the letters. Anything else compares bytes.
 */
function compareText(own: string, text: string, isVarchar: boolean): DatabaseColumn["compare"] {
  return (operator, values) =>
    isVarchar && (operator === "=" || operator === "IN") && values.every(isAscii)
      ? comparison(
          own,
          operator,
          values.map(value => (/^[\w .@-]*$/.test(value) ? `'${value}'` : textLiteral(value))),
        )
      : comparison(`CAST(${text} AS BINARY)`, operator, values.map(bytesLiteral));
}

export function columnOf(field: FieldPacket, preferences: Preferences): DatabaseColumn {
  const { name, columnType: code } = field;
  const { type, wideScale } = typeOf(field, preferences);
  const own = mysql.quote(name);
  // The server prints only six digits of a float, and a bit as a byte.
  const value = code === CODES.float ? `${own} + 0e0` : type.kind === "boolean" ? `${own} + 0` : own;
  const text = `CONVERT(${value} USING utf8mb4)`;
  const isRounded = isTimestamp(type) || isFloating(type);
  const fractionDigits = isRounded && field.decimals < ANY_DECIMALS ? field.decimals : undefined;
  const declared =
    typeName(type) + (fractionDigits === undefined ? "" : ` with ${fractionDigits} digits after the point`);
  return {
    ...{ name, type, wideScale, fractionDigits, declared, unlimited: declared },
    native: type.kind === "binary" ? own : undefined,
    text,
    parse: parser(name, type, preferences),
    compare:
      type.kind === "string"
        ? compareText(own, text, code === CODES.varchar)
        : (operator, values) =>
            comparison(
              type.kind === "boolean" ? `(${own} <> 0)` : own,
              operator,
              values.map(each => mysql.literal(type, each)),
            ),
    // A zero date is null to some conditions and not to others.
    nullTest: isDatetime(type) ? (preferences.zeroDateIsNull ? undefined : text) : own,
  };
}
