// Times as text, by Java's date patterns, such as `yyyy-MM-dd HH:mm`.

import { type FieldPiece, LONG, patternPieces, quoteText, STRING, TIMESTAMP, withOptionals } from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast } from "../values/casts.ts";
import { localOf } from "../values/clocks.ts";
import { inCommonYears, yearText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { as, text, typed, type Value, when } from "../values/value.ts";

/** For each field that `strftime` writes, its codes for one letter, for two, and so on. */
const CODES: Partial<Record<FieldPiece["field"], (string | undefined)[]>> = {
  month: ["%-m", "%m", "%b", "%B"],
  dayOfYear: ["%-j", undefined, "%j"],
  day: ["%-d", "%d"],
  weekday: ["%a", "%a", "%a", "%A"],
  halfOfDay: ["%p"],
  hour0To23: ["%-H", "%H"],
  hour1To12: ["%-I", "%I"],
  minute: ["%-M", "%M"],
  second: ["%-S", "%S"],
  fraction: [undefined, undefined, "%g", undefined, undefined, "%f"],
};

/** Right only for the years 1 to 9999. */
const COMMON_CODES: typeof CODES = { ...CODES, year: [undefined, "%y", undefined, "%Y"] };

function offsetText(time: Value, { letter, count }: FieldPiece): Sql {
  const offset = sql`((epoch_ms(${localOf(time)}) - epoch_ms(${as(time, TIMESTAMP)})) // 1000)`;
  const isLocalised = letter === "O" || (letter === "Z" && count === 4);
  const hasColons = isLocalised || count === 5 || (count === 3 && letter !== "Z");
  const isShort = count === 1 && letter !== "Z";
  const hasSeconds = isLocalised || count > 3;
  const part = (number: Sql, isOptional: Sql): Sql =>
    when(isOptional, "''", sql`printf('${hasColons ? ":" : ""}%02d', ${number})`);
  const [minutes, seconds] = [sql`abs(${offset}) // 60 % 60`, hasSeconds ? sql`abs(${offset}) % 60` : "0"];
  const hours = sql`printf('${isLocalised ? "GMT" : ""}%s%${isLocalised && isShort ? "" : "02"}d', ${when(sql`${offset} < 0`, "'-'", "'+'")}, abs(${offset}) // 3600)`;
  const text = sql`(${hours} || ${part(minutes, sql`${isShort} AND ${minutes} + ${seconds} = 0`)} || ${part(seconds, sql`${seconds} = 0`)})`;
  const atZero = isLocalised ? "'GMT'" : letter === "X" || (letter === "Z" && count === 5) ? "'Z'" : undefined;
  return atZero ? when(sql`${offset} = 0`, atZero, text) : text;
}

/** A field that has no code. */
function fieldText(time: Value, piece: FieldPiece, hasEra: boolean): Sql {
  const { field, count } = piece;
  const local = localOf(time);
  const padded = (number: Sql): Sql => sql`printf('%0${count}d', ${number})`;
  const year = sql`year(${local})`;
  switch (field) {
    case "era":
      return sql`${count === 4 ? "['Before Christ', 'Anno Domini']" : "['BC', 'AD']"}[era(${local}) + 1]`;
    case "year": {
      const shown = hasEra ? when(sql`${year} < 1`, sql`1 - ${year}`, year) : year;
      return count === 2 ? padded(sql`abs(${shown}) % 100`) : yearText(shown, count);
    }
    case "quarter":
      if (count === 4) return sql`(['1st', '2nd', '3rd', '4th'][quarter(${local})] || ' quarter')`;
      return count === 3 ? sql`('Q' || quarter(${local}))` : padded(sql`quarter(${local})`);
    case "dayOfYear":
      return padded(sql`dayofyear(${local})`);
    case "weekdayOfMonth":
      return padded(sql`(day(${local}) - 1) % 7 + 1`);
    case "hour1To24":
      return padded(sql`(hour(${local}) + 23) % 24 + 1`);
    case "hour0To11":
      return padded(sql`hour(${local}) % 12`);
    case "fraction":
      return sql`rpad(strftime(${local}, '%f'), ${count}, '0')`;
    case "offset":
      return offsetText(time, piece);
    default:
      return when(sql`${local} IS NOT NULL`, "current_setting('TimeZone')");
  }
}

/** `zone` stands in for the session's. */
export function formatInScript(time: Value, pattern: Value, zone?: string): Sql {
  const micros = typed(sql`epoch_us(${cast(time, TIMESTAMP)})`, LONG);
  return builtin("formatTime", [micros, pattern], STRING, zone);
}

/** By a pattern that may come from a column. */
export const formatBy = (time: Value, pattern: Value): Sql =>
  typeof pattern.constant === "string" ? formatTimestamp(time, pattern.constant) : formatInScript(time, pattern);

export function formatTimestamp(time: Value, pattern: string): Sql {
  const local = localOf(time);
  const pieces = withOptionals(patternPieces(pattern, "formatting"));
  const has = (field: string): boolean => pieces.some(piece => piece.kind === "field" && piece.field === field);
  if (has("zoneName")) return formatInScript(time, text(pattern));
  const write = (known: typeof CODES): Sql => {
    // Neighbouring codes share one call.
    const runs: (Sql | { codes: string })[] = [];
    for (const piece of pieces) {
      const code = piece.kind === "literal" ? piece.text.replaceAll("%", "%%") : known[piece.field]?.[piece.count - 1];
      const last = runs.at(-1);
      if (code === undefined) runs.push(fieldText(time, piece as FieldPiece, has("era")));
      else if (typeof last === "object" && "codes" in last) last.codes += code;
      else runs.push({ codes: code });
    }
    const parts = runs.map(run =>
      typeof run === "object" && "codes" in run ? sql`strftime(${local}, ${quoteText(run.codes)})` : run,
    );
    return parts.length > 0 ? sql`(${listed(parts, " || ")})` : when(sql`${local} IS NOT NULL`, "''");
  };
  return has("year") ? when(inCommonYears(time), write(COMMON_CODES), write(CODES)) : write(CODES);
}
