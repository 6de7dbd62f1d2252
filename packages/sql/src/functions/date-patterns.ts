// Java's date patterns, such as `yyyy-MM-dd HH:mm`, as DuckDB's strftime and strptime.

import { type DataType, fail, quoteText, TIMESTAMP, TIMESTAMP_NTZ } from "#schema";
import { firstOccasion, instantOf } from "../values/clocks.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { as, type Value, when } from "../values/value.ts";

const [ONE_OR_TWO, TWO, SHORT_WORD, WORD] = ["\\d\\d?", "\\d\\d", "[A-Za-z]{3}", "[A-Za-z]+"];

/** For each run of letters, DuckDB's code, and the text that Spark accepts for it, which is stricter. */
const CODES = new Map<string, [code: string, accepts?: string]>(
  Object.entries({
    y: ["%Y", "\\d{1,4}"],
    yy: ["%y", TWO],
    yyy: ["%Y", "\\d{3,4}"],
    yyyy: ["%Y", "\\d{4}"],
    M: ["%-m", ONE_OR_TWO],
    MM: ["%m", TWO],
    MMM: ["%b", SHORT_WORD],
    MMMM: ["%B", WORD],
    d: ["%-d", ONE_OR_TWO],
    dd: ["%d", TWO],
    D: ["%-j", "\\d{1,3}"],
    DDD: ["%j", "\\d{3}"],
    H: ["%-H", "(?:[01]?\\d|2[0-3])"],
    HH: ["%H", "(?:[01]\\d|2[0-3])"],
    h: ["%-I", ONE_OR_TWO],
    hh: ["%I", TWO],
    m: ["%-M", ONE_OR_TWO],
    mm: ["%M", TWO],
    s: ["%-S", ONE_OR_TWO],
    ss: ["%S", TWO],
    a: ["%p", "[AaPp][Mm]"],
    E: ["%a"],
    EE: ["%a"],
    EEE: ["%a"],
    EEEE: ["%A"],
  }),
);

type Piece = { letters: string } | { literal: string };

function piecesOf(pattern: string): Piece[] {
  return [...pattern.matchAll(/'((?:[^']|'')*)'|([A-Za-z])\2*|./gs)].map(([whole, quoted, letter]) =>
    letter
      ? { letters: whole.replaceAll("L", "M") }
      : { literal: quoted === undefined ? whole : quoted.replaceAll("''", "'") || "'" },
  );
}

function unknown(letters: string, pattern: string, use: string): never {
  const hint = /^[Yuw]/.test(letters) ? " The year is yyyy, and weekofyear gives the week." : "";
  return fail(`The date pattern '${pattern}' has ${letters}, which cannot be used for ${use}.${hint}`);
}

function offsetText(instant: Sql, local: Sql, letters: string): Sql {
  const minutes = sql`((epoch_ms(${local}) - epoch_ms(${instant})) // 60000)`;
  const format = letters.length === 3 && letters[0] !== "Z" ? "%s%02d:%02d" : "%s%02d%02d";
  const full = sql`printf('${format}', ${when(sql`${minutes} < 0`, "'-'", "'+'")}, abs(${minutes}) // 60, abs(${minutes}) % 60)`;
  const text = /^x$/i.test(letters) ? sql`regexp_replace(${full}, '00$', '')` : full;
  return letters[0] === "X" ? when(sql`${minutes} = 0`, "'Z'", text) : text;
}

export function formatTimestamp(value: Value, pattern: string): Sql {
  const local = as(value, TIMESTAMP_NTZ);
  const parts: Sql[] = [];
  let codes = "";
  const flush = (): void => {
    if (codes) parts.push(sql`strftime(${local}, ${quoteText(codes)})`);
    codes = "";
  };
  const special = (letters: string): Sql => {
    if (letters[0] === "S") return sql`rpad(strftime(${local}, '%f'), ${letters.length}, '0')`;
    if (/^([Xx]{1,3}|Z{1,3})$/.test(letters)) return offsetText(as(value, TIMESTAMP), local, letters);
    if (/^[Qq]{1,3}$/.test(letters)) return sql`('${["", "0", "Q"][letters.length - 1]}' || quarter(${local}))`;
    const number = { k: sql`(hour(${local}) + 23) % 24 + 1`, K: sql`hour(${local}) % 12` }[letters[0]];
    if (number) return sql`printf('%0${letters.length}d', ${number})`;
    if (letters === "DD") return sql`printf('%02d', dayofyear(${local}))`;
    return letters === "VV"
      ? when(sql`${local} IS NOT NULL`, "current_setting('TimeZone')")
      : unknown(letters, pattern, "formatting");
  };
  for (const piece of piecesOf(pattern)) {
    const code =
      "literal" in piece ? piece.literal.replaceAll("%", "%%").replace(/^[[\]]$/, "") : CODES.get(piece.letters)?.[0];
    if (code !== undefined) codes += code;
    else if ("letters" in piece) {
      flush();
      parts.push(special(piece.letters));
    }
  }
  flush();
  return parts.length > 0 ? sql`(${listed(parts, " || ")})` : when(sql`${local} IS NOT NULL`, "''");
}

/** Each way to take or leave a pattern's [optional] parts. */
function variants(pattern: string): string[] {
  const optional = /^((?:'[^']*'|[^'])*?)\[([^[\]]*)\]/s.exec(pattern);
  if (!optional) return [pattern];
  const [whole, before, inside] = optional;
  return [inside, ""].flatMap(part => variants(before + part + pattern.slice(whole.length)));
}

function parseWith(text: Value, pattern: string, to: DataType): Sql {
  const pieces = piecesOf(pattern).map((piece): [string, string] => {
    if ("literal" in piece)
      return [piece.literal.replaceAll("%", "%%"), piece.literal.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&")];
    const { letters } = piece;
    if (/^S{1,9}$/.test(letters)) return [letters.length > 6 ? "%n" : "%f", `\\d{1,${letters.length}}`];
    if (/^([Xx]{1,3}|Z{1,3})$/.test(letters)) return ["%z", "(?:Z|[+-]\\d\\d(?::?\\d\\d)?)"];
    if (/^(z{1,3}|VV)$/.test(letters)) return ["%Z", "[A-Za-z_/]+"];
    const [code, accepts] = CODES.get(letters) ?? [];
    return accepts ? [code!, accepts] : unknown(letters, pattern, "parsing");
  });
  const [codes, accepts] = [0, 1].map(side => pieces.map(piece => piece[side]).join(""));
  const hasYear = pieces.some(([code]) => /^%y$/i.test(code));
  let parsed: Sql = hasYear
    ? sql`try_strptime(${text}, ${quoteText(codes)})`
    : sql`try_strptime('1970 ' || ${text}, ${quoteText(`%Y ${codes}`)})`;
  // Spark reads a year of two digits as one from 2000 on.
  if (pieces.some(([code]) => code === "%y"))
    parsed = sql`${parsed} + to_years(${when(sql`year(${parsed}) < 2000`, "100", "0")})`;
  const has = (wanted: string): boolean => pieces.some(([code]) => code === wanted);
  const zone = pieces.map(([code, form]) => (code === "%Z" ? `(${form})` : form)).join("");
  if (has("%Z")) parsed = firstOccasion(parsed, sql`regexp_extract(${text}, ${quoteText(`^${zone}$`)}, 1)`);
  else if (!has("%z") && to.kind === "timestamp") parsed = instantOf(parsed);
  return when(sql`regexp_full_match(${text}, ${quoteText(accepts)})`, as(parsed, to));
}

/** Null where the text does not fit the pattern. */
export const parseTimestamp = (text: Value, pattern: string, to: DataType): Sql =>
  sql`coalesce(${listed(variants(pattern).map(variant => parseWith(text, variant, to)))})`;
