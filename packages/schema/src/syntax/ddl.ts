import {
  arrayOf,
  char,
  type DataType,
  decimal,
  type Field,
  INTERVAL_UNITS,
  type IntervalUnit,
  interval,
  MAX_PRECISION,
  mapOf,
  type SimpleKind,
  STRING,
  structOf,
  varchar,
} from "../data-type.ts";
import { TokenCursor } from "./cursor.ts";
import { fail, suggest } from "./errors.ts";

const SIMPLE_TYPES = new Map<string, SimpleKind>(
  Object.entries({
    void: "null",
    boolean: "boolean",
    tinyint: "byte",
    byte: "byte",
    smallint: "short",
    short: "short",
    int: "integer",
    integer: "integer",
    bigint: "long",
    long: "long",
    float: "float",
    real: "float",
    double: "double",
    string: "string",
    binary: "binary",
    date: "date",
    timestamp: "timestamp",
    timestamp_ltz: "timestamp",
    timestamp_ntz: "timestamp_ntz",
    variant: "variant",
  } as const),
);

export function intervalUnit(cursor: TokenCursor): IntervalUnit | undefined {
  return INTERVAL_UNITS.find(unit => cursor.accept(unit.toUpperCase()));
}

function angled<T>(cursor: TokenCursor, inside: () => T): T {
  cursor.expect("<");
  const result = cursor.nested(inside);
  cursor.expect(">");
  return result;
}

export function dataType(cursor: TokenCursor): DataType {
  const at = cursor.position;
  const name = cursor.seesName() ? cursor.name().toLowerCase() : cursor.unexpected("a type");
  const sizes = cursor.sees("(") ? cursor.enclosedList(() => cursor.number()) : [];
  switch (name) {
    case "decimal":
    case "dec":
    case "numeric": {
      const [precision = 10, scale = 0] = sizes;
      if (precision < 1 || precision > MAX_PRECISION || scale > precision || !sizes.every(Number.isInteger)) {
        fail(`A decimal has 1 to ${MAX_PRECISION} digits, and no more after the point than it has in all.`, at);
      }
      return decimal(precision, scale);
    }
    case "char":
    case "character":
    case "varchar":
      if (sizes.length === 0) return STRING;
      if (sizes.length > 1 || !Number.isInteger(sizes[0])) fail(`The length of a ${name} is one whole number.`, at);
      return (name === "varchar" ? varchar : char)(sizes[0]);
    case "array":
      return angled(cursor, () => arrayOf(dataType(cursor)));
    case "map":
      return angled(cursor, () => {
        const key = dataType(cursor);
        cursor.expect(",");
        return mapOf(key, dataType(cursor));
      });
    case "struct":
      return angled(cursor, () => structOf(fields(cursor)));
    case "interval": {
      const start = intervalUnit(cursor);
      if (!start) return interval("year", "second");
      return interval(start, cursor.accept("TO") ? (intervalUnit(cursor) ?? cursor.unexpected("a unit")) : start);
    }
    default: {
      const known = [...SIMPLE_TYPES.keys(), "char", "varchar", "decimal", "array", "map", "struct"];
      return {
        kind:
          SIMPLE_TYPES.get(name) ??
          fail("UNSUPPORTED_DATATYPE", `There is no type \`${name}\`.${suggest(name, known)}`, at),
      };
    }
  }
}

/** Where only a name can stand, one such as 2027 needs no backticks. */
const seesDigits = (cursor: TokenCursor): boolean =>
  cursor.peek().kind === "number" && /^\w+$/.test(cursor.peek().value);

export function fields(cursor: TokenCursor): Field[] {
  return cursor.list(() => {
    const name = seesDigits(cursor) ? cursor.next().value : cursor.name();
    cursor.accept(":");
    const type = dataType(cursor);
    const nullable = !cursor.accept("NOT", "NULL");
    return { name, type, nullable, ...(cursor.accept("COMMENT") && { metadata: { comment: cursor.string() } }) };
  });
}

/** A type such as `array<int>`, or a list of fields such as `id int, name string`, which is a struct. */
export function parseType(ddl: string): DataType {
  const cursor = new TokenCursor(ddl);
  const second = cursor.peek(1).key;
  const isInterval = cursor.sees("INTERVAL") && INTERVAL_UNITS.some(unit => unit.toUpperCase() === second);
  const isFields = second === ":" || (cursor.seesName(1) && !isInterval);
  const type = isFields ? structOf(fields(cursor)) : dataType(cursor);
  cursor.expectEnd();
  return type;
}

/** The columns that DDL describes. A lone type is a column named `value`. */
export function parseSchema(ddl: string): Field[] {
  const type = parseType(ddl);
  return type.kind === "struct" ? type.fields : [{ name: "value", type, nullable: true }];
}
