// Values as text, the way Spark's casts and `show` write them.

import { INTERVAL_UNITS, type IntervalType, STRING } from "#schema";
import { builtin } from "./builtins.ts";
import { localOf } from "./clocks.ts";
import { INTERVAL_PARTS, isMixed, totalOf } from "./intervals.ts";
import { listed, type Sql, sql } from "./sql.ts";
import {
  as,
  bound,
  entriesOf,
  fieldsOf,
  mapItems,
  sharing,
  typed,
  unlessNull,
  type Value,
  variable,
  when,
} from "./value.ts";

/** DuckDB writes these years as Spark does. The bounds leave a day for any zone. */
export const inCommonYears = (time: Value): Sql =>
  sql`${time} BETWEEN ${as("'0001-01-03'", time.type)} AND ${as("'9999-12-30'", time.type)}`;

/** With at least `width` digits. From a width of four on, Java marks a longer year with a plus. */
export const yearText = (year: Sql, width: number): Sql =>
  sql`printf('%s%0${width}d', CASE WHEN ${year} < 0 THEN '-' WHEN ${width >= 4} AND ${year} >= ${10 ** width} THEN '+' ELSE '' END, abs(${year}))`;

function timeText(time: Value): Sql {
  const local = localOf(time);
  const text = sql`CAST(${local} AS VARCHAR)`;
  const afterYear = sql`regexp_replace(${text}, '^\\d+| \\(BC\\)', '', 'g')`;
  return when(inCommonYears(time), text, sql`${yearText(sql`year(${local})`, 4)} || ${afterYear}`);
}

/** Such as `1.25E7`, from one of DuckDB's forms of a positive number: `12500000.0`, `1.25e+17` or `0.000125`. */
function withExponent(text: Sql): Sql {
  const isSmall = sql`starts_with(${text}, '0')`;
  const all = when(isSmall, sql`substring(${text}, 6)`, sql`replace(split_part(${text}, 'e', 1), '.', '')`);
  const exponent = sql`CASE WHEN contains(${text}, 'e') THEN CAST(split_part(${text}, 'e', 2) AS INTEGER)
    WHEN ${isSmall} THEN -4 ELSE instr(${text}, '.') - 2 END`;
  const mantissa = (digits: Sql): Sql =>
    sql`concat(left(${digits}, 1), '.', rpad(substring(${digits}, 2, 1), 1, '0'), rtrim(substring(${digits}, 3), '0'))`;
  return sql`concat(${bound([all], mantissa)}, 'E', ${exponent})`;
}

/** Java's form: the shortest digits that read back the same, with an exponent outside 0.001 to 10,000,000. */
function floatingText(x: Value): Sql {
  const scientific = sql`concat(${when(sql`${x} < 0`, "'-'")}, ${bound([sql`CAST(abs(${x}) AS VARCHAR)`], withExponent)})`;
  return sql`CASE WHEN ${x} IS NULL OR ${x} = 0 OR abs(${x}) >= 1e-3 AND abs(${x}) < 1e7 THEN CAST(${x} AS VARCHAR) WHEN isnan(${x}) THEN 'NaN'
    WHEN isinf(${x}) THEN ${when(sql`${x} < 0`, "'-Infinity'", "'Infinity'")} ELSE ${scientific} END`;
}

/** Such as `1 years 2 days 0.5 seconds`. */
function calendarText(x: Value): Sql {
  const fraction = sql`CAST(CAST(datepart('microsecond', ${x}) AS DECIMAL(12,0)) * 0.000001 AS VARCHAR)`;
  const amounts = ["year", "month", "day", "hour", "minute"].map(
    unit => sql`nullif(datepart('${unit}', ${x}), 0) || ' ${unit}s'`,
  );
  amounts.push(sql`nullif(rtrim(rtrim(${fraction}, '0'), '.'), '0') || ' seconds'`);
  return unlessNull([x], sql`coalesce(nullif(concat_ws(' ', ${listed(amounts)}), ''), '0 seconds')`);
}

function intervalText(x: Value, type: IntervalType): Sql {
  if (isMixed(type)) return calendarText(x);
  const total = totalOf(x);
  const units = INTERVAL_UNITS.slice(INTERVAL_UNITS.indexOf(type.start), INTERVAL_UNITS.indexOf(type.end) + 1);
  const parts = units.map((unit, index) => {
    const { size, limit, mark } = INTERVAL_PARTS[unit];
    const format = (index > 0 ? mark : "") + (limit > 12 ? "%02d" : "%d");
    return sql`printf('${format}', abs(${total} // ${size})${index > 0 ? ` % ${limit}` : ""})`;
  });
  if (type.end === "second") parts.push(sql`rtrim(rtrim(printf('.%06d', abs(${total} % 1000000)), '0'), '.')`);
  const name = [...new Set([type.start, type.end])].join(" TO ").toUpperCase();
  return sql`('INTERVAL ''' || ${when(sql`${total} < 0`, "'-'", "''")} || ${listed(parts, " || ")} || ''' ${name}')`;
}

/** DuckDB's `string_agg` takes only a constant separator. */
export function joined(texts: Sql, separator: Value): Sql {
  const [a, b] = [variable(STRING), variable(STRING)];
  const piece =
    typeof separator.constant === "string"
      ? sql`list_aggregate(${texts}, 'string_agg', ${separator})`
      : sql`list_reduce(${texts}, lambda ${a}, ${b}: ${a} || ${separator} || ${b})`;
  return when(sql`len(${texts}) = 0`, "''", piece);
}

/** `forDisplay` is for `show`, which writes a nested null in capitals and bytes in hexadecimal. */
export function toText(value: Value, forDisplay = false): Value {
  const inner = (item: Value): Sql => sql`coalesce(${toText(item, forDisplay)}, '${forDisplay ? "NULL" : "null"}')`;
  const list = (array: Value, write: (item: Value) => Sql): Sql =>
    sql`coalesce(list_aggregate(${mapItems(array, item => typed(write(item), STRING))}, 'string_agg', ', '), '')`;
  const write = (x: Value): Sql => {
    const { type } = x;
    switch (type.kind) {
      case "string":
        return x.sql;
      case "float":
      case "double":
        return floatingText(x);
      case "decimal":
        // DuckDB leaves out the zero before the point when the type has no room for one.
        return type.precision > type.scale
          ? sql`CAST(${x} AS VARCHAR)`
          : sql`replace(CAST(${x} AS VARCHAR), '.', '0.')`;
      case "date":
      case "timestamp":
      case "timestamp_ntz":
        return timeText(x);
      case "interval":
        return intervalText(x, type);
      case "variant":
        return builtin("variantJson", [x], STRING);
      case "binary":
        return forDisplay
          ? sql`('[' || rtrim(regexp_replace(hex(${x}), '..', '\\0 ', 'g')) || ']')`
          : sql`decode(${x}, 'replace')`;
      case "array":
        return unlessNull([x], sql`('[' || ${list(x, inner)} || ']')`);
      case "map":
        return unlessNull(
          [x],
          sql`('{' || ${list(entriesOf(x), entry => listed(fieldsOf(entry).map(inner), " || ' -> ' || "))} || '}')`,
        );
      case "struct":
        return unlessNull([x], sql`('{' || ${listed(fieldsOf(x).map(inner), " || ', ' || ")} || '}')`);
      default:
        return sql`CAST(${x} AS VARCHAR)`;
    }
  };
  return sharing([value], x => typed(write(x), STRING, x.nullable));
}
