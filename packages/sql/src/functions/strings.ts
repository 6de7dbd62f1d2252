import { formatFields } from "#builtins";
import { arrayOf, BOOLEAN, DOUBLE, fail, INT, isFloating, isNested, isNumeric, LONG, quoteText, STRING } from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast, unify } from "../values/casts.ts";
import { intValue, literalValue } from "../values/literals.ts";
import { joined, toText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import {
  anyNullable,
  as,
  bound,
  constantOf,
  described,
  once,
  raise,
  raiseAs,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { titleCase, upperCase } from "./capitals.ts";
import { type Definition, dynamic, NULLABLE, native, scalar, scripted } from "./definition.ts";
import { roundDouble, rounded } from "./math.ts";
import { toChar, toNumber } from "./number-formats.ts";

const int = (code: Sql): Sql => as(code, INT);

function asText(value: Value): Value {
  return isNested(value.type) ? fail(`Expected a string, not ${described(value)}.`) : cast(value, STRING);
}

/** Counts from 1, or from the end if negative. 0 is taken as 1. */
function substring(whole: Value, position: Value, length: Value): Sql {
  const [first, count] = [position.constant, length.constant];
  if (!isBytes(whole) && typeof first === "number" && typeof count === "number" && count >= 0) {
    if (first >= 0) return sql`substring(${whole}, ${first || 1}, ${length})`;
    if (count >= -first) return sql`substring(${whole}, ${position})`;
  }
  const size = sizeOf(whole);
  const start = sql`CASE WHEN ${position} > 0 THEN ${as(position, LONG)} - 1 WHEN ${position} < 0 THEN ${size} + ${position} ELSE 0 END`;
  const piece = sql`array_slice(${whole}, greatest(${start}, 0) + 1, greatest(${start} + ${length}, 0))`;
  return when(sql`${position} IS NOT NULL AND ${length} IS NOT NULL`, piece);
}

const isBytes = ({ type }: Value): boolean => type.kind === "binary";

/** Bytes stay bytes only if all of the values are bytes. */
const textsOrBytes = (values: Value[]): Value[] => (values.every(isBytes) ? values : values.map(asText));

const sizeOf = (value: Value): Sql => sql`${isBytes(value) ? "octet_length" : "length"}(${value})`;

/** A function of strings or of bytes, which gives the same. Its parameters of those types come first. */
const ofTextOrBytes = (signature: string, count: number, build: (...args: Value[]) => Sql): Definition =>
  dynamic(signature, (...args) => {
    const texts = textsOrBytes(args.slice(0, count));
    return typed(build(...texts, ...args.slice(count)), texts[0].type, anyNullable(args));
  });

const substringOf = ofTextOrBytes("str any, position int, length int = 2147483647", 1, substring);

const left = (whole: Value, count: Sql): Sql => {
  const kept = when(sql`${count} < 0`, "0", count);
  return isBytes(whole) ? sql`array_slice(${whole}, 1, ${kept})` : sql`left(${whole}, ${kept})`;
};

function overlay(whole: Value, part: Value, position: Value, length: Value): Sql {
  const after = sql`${position} + ${when(sql`${length} >= 0`, length, sizeOf(part))}`;
  const rest = isBytes(whole)
    ? substring(whole, typed(sql`(${after})`, LONG), intValue(2 ** 31 - 1))
    : sql`substring(${whole}, ${after})`;
  return unlessNull([length], sql`(${left(whole, sql`${position} - 1`)} || ${part} || ${rest})`);
}

/** DuckDB searches only strings, so bytes become their hexadecimal digits, with a space to keep the pairs apart. */
const search = (signature: string, name: string): Definition =>
  scalar(signature, BOOLEAN, (...args) => {
    const searchable = (value: Value): Sql =>
      isBytes(value) ? sql`regexp_replace(hex(${value}), '..', '\\0 ', 'g')` : value;
    return sql`${name}(${listed(textsOrBytes(args).map(searchable))})`;
  });

function padded(name: string, str: Sql, length: Sql, pad: Sql): Sql {
  return when(
    sql`${pad} = '' OR ${length} <= 0`,
    sql`left(${str}, greatest(${length}, 0))`,
    sql`${name}(${str}, ${length}, ${pad})`,
  );
}

const pad = (name: string): Definition =>
  dynamic(
    "str any, length int, pad? value",
    (given, length, filler) => {
      const [str, pad] = textsOrBytes([given, filler]);
      const whole = isBytes(str)
        ? sql`unhex(${padded(name, sql`hex(${str})`, sql`2 * ${length}`, sql`hex(${pad})`)})`
        : padded(name, str, length, pad);
      return typed(unlessNull([length, pad], whole), str.type, anyNullable([str, length, pad]));
    },
    {
      standsFor: (str, length, pad?: Value) =>
        pad ? undefined : [name, [str, length, literalValue(isBytes(str) ? Uint8Array.of(0) : " ")]],
    },
  );

/** DuckDB decodes the whole string, even where there is nothing to trim. */
const withoutSpaces = (name: string, str: Value): Sql =>
  when(sql`starts_with(${str}, ' ') OR ends_with(${str}, ' ')`, sql`${name}(${str}, ' ')`, str);

/** With two arguments, the characters to trim come first. */
const trim = (name: string, side: string): Definition =>
  scalar(
    "charactersOrStr string, str? string",
    STRING,
    (a, str?: Value) => (str ? sql`${name}(${str}, ${a})` : withoutSpaces(name, a)),
    {
      shown: (a, str) => (str === undefined ? `${name}(${a})` : `TRIM(${side} ${a} FROM ${str})`),
    },
  );

const length = scalar("str any", INT, str => int(sizeOf(textsOrBytes([str])[0])));
const octets = (value: Value): Sql =>
  value.type.kind === "binary" ? sql`octet_length(${value})` : sql`strlen(${asText(value)})`;

const upper = scalar("str string", STRING, upperCase);
/** DuckDB maps letter by letter, so it misses a word's last sigma and the dot of İ. */
const lower = scalar(
  "str string",
  STRING,
  str =>
    sql`lower(${when(sql`strlen(${str}) = length(${str})`, str, sql`regexp_replace(replace(${str}, 'İ', 'i\u0307'), '(\\pL)Σ(\\PL|$)', '\\1ς\\2', 'g')`)})`,
);
const chr = scalar("code long", STRING, code => when(sql`${code} < 0`, "''", sql`chr(${int(sql`${code} % 256`)})`));

const locate = scalar("substr text, str string, start int = 1", INT, (part, str, start) => {
  if (start.constant === 1) return int(sql`instr(${str}, ${part})`);
  const found = sql`instr(substring(${str}, ${start}), ${part})`;
  return int(sql`CASE WHEN ${start} IS NULL THEN 0 WHEN ${str} IS NULL OR ${part} IS NULL THEN NULL WHEN ${start} < 1 OR ${found} = 0 THEN 0
    WHEN ${part} = '' THEN 1 ELSE ${found} + ${start} - 1 END`);
});

const like = (operator: string): Definition =>
  scalar(
    "str string, pattern string, escape? text",
    BOOLEAN,
    (str, pattern, given?: Value) => {
      const mark = given ? constantOf<string>(given, "escape character") : "\\";
      // Without ESCAPE, DuckDB can turn a pattern into a search for a prefix or a substring.
      const isPlain = typeof pattern.constant === "string" && !pattern.constant.includes(mark);
      return sql`(${str} ${operator} ${pattern}${isPlain ? "" : ` ESCAPE ${quoteText(mark)}`})`;
    },
    {
      shown: (str, pattern, mark) =>
        operator === "LIKE" ? `${str} LIKE ${pattern}${mark ? ` ESCAPE '${mark}'` : ""}` : `ilike(${str}, ${pattern})`,
    },
  );

/** Java writes a negative INT in hexadecimal or octal as 32 bits. */
const wholeFor = (letter: string, value: Value): Sql =>
  letter !== "d" && value.type.kind === "integer" ? sql`(${cast(value, LONG)} & ${2 ** 32 - 1})` : cast(value, LONG);

/** Java measures text in UTF-16, where an emoji takes two places. */
const javaLength = (text: Sql): Sql => sql`length(regexp_replace(${text}, '[\\x{10000}-\\x{10ffff}]', '..', 'g'))`;

/** `%s`, cut to `most` places and padded to the width in `flags`. */
function paddedText(value: Value, flags: string, most = ""): Sql {
  const cut = (text: Value): Sql =>
    sql`left(${text}, len(list_filter(range(1, least(${most}, length(${text})) + 1), lambda size: ${javaLength(sql`left(${text}, size)`)} <= ${most})))`;
  const whole = sql`coalesce(${value}, 'null')`;
  const kept = most ? once(whole, cut) : whole;
  const width = /[1-9]\d*$/.exec(flags)?.[0];
  if (!width) return kept;
  return once(kept, text => {
    const filler = sql`repeat(' ', ${width} - ${javaLength(text)})`;
    return flags.includes("-") ? sql`(${text} || ${filler})` : sql`(${filler} || ${text})`;
  });
}

function formatString(format: Value, ...args: Value[]): Sql {
  const types = args.map(arg => arg.type);
  if (typeof format.constant !== "string")
    return builtin("formatString", [format, ...args.map(arg => toText(arg))], STRING, types);
  const pieces = formatFields(format.constant, types).map(field => {
    if (typeof field === "string") return quoteText(field);
    const [{ flags, digits, letter }, value] = [field, args[field.index]];
    const width = `'%${flags.replace(/[+ ,#]|^0/g, "")}s'`;
    if (letter === "b")
      return sql`printf(${width}, ${value.type.kind === "boolean" ? sql`coalesce(${value}, false)` : sql`${value} IS NOT NULL`})`;
    if (letter === "s") return paddedText(toText(value), flags, digits);
    const printed = (number: Sql): Sql =>
      sql`coalesce(printf('%${flags}${digits ? `.${digits}` : ""}${letter}', ${number}), printf(${width}, left('null', ${digits ?? 4})))`;
    if (letter !== "f" && letter !== "e") return printed(wholeFor(letter, value));
    const x = cast(value, DOUBLE);
    // A negative number keeps its sign even if it rounds to zero.
    const near =
      letter === "f" ? sql`abs(${roundDouble(x, Number(digits ?? 6))}) * ${when(sql`signbit(${x})`, "-1", "1")}` : x;
    return when(sql`NOT isfinite(${x})`, sql`printf(${width}, ${toText(x)})`, printed(near));
  });
  return sql`concat('', ${listed(pieces) || "''"})`;
}

function formatNumber(x: Value, given: Value): Sql {
  if (typeof given.constant !== "number") {
    const byPlaces = (count: Value): Sql => when(sql`${count} >= 0`, sql`'#,##0.' || repeat('0', ${count})`);
    const pattern = given.type.kind === "string" ? given : typed(byPlaces(cast(given, INT)), STRING);
    return builtin(
      "formatNumber",
      [toText(isFloating(x.type) ? cast(x, DOUBLE) : x), pattern],
      STRING,
      isFloating(x.type),
    );
  }
  const to = cast(given, INT);
  const places = constantOf<number>(to, "number of places");
  if (places < 0) return as("NULL", STRING);
  if (isFloating(x.type))
    return sql`replace(replace(printf('%,.${places}f', ${when(sql`isnan(${x})`, sql`abs(${as(x, DOUBLE)})`, as(x, DOUBLE))}), 'nan', 'NaN'), 'inf', '∞')`;
  const exact = rounded(x, to, true);
  const fraction =
    places > 0 ? sql` || '.' || rpad(split_part(CAST(${exact} AS VARCHAR), '.', 2), ${places}, '0')` : "";
  return sql`(${when(sql`${x} < 0`, "'-'", "''")} || format('{:,}', abs(CAST(trunc(${exact}) AS HUGEINT)))${fraction})`;
}

/** DuckDB counts bytes. Only the characters that both strings have need telling apart, so each of those is given a byte. */
function levenshtein(a: Value, b: Value): Sql {
  const shared = sql`list_sort(list_intersect(string_split(${a}, ''), string_split(${b}, '')))`;
  const recoded = (str: Sql, letters: Sql, other: number): Sql =>
    sql`array_to_string(list_transform(string_split(${str}, ''), lambda letter: chr(${int(sql`coalesce(list_position(${letters}, letter), ${other})`)})), '')`;
  const byLetters = bound([shared, a, b], (letters, x, y) =>
    when(
      sql`len(${letters}) > 125`,
      raise`levenshtein cannot compare strings that have more than 125 different characters in common.`,
      sql`levenshtein(${recoded(x, letters, 126)}, ${recoded(y, letters, 127)})`,
    ),
  );
  return int(sql`CASE WHEN ${a} IS NULL OR ${b} IS NULL OR ${a} = '' OR ${b} = '' THEN length(${a} || ${b})
    WHEN strlen(${a} || ${b}) = length(${a} || ${b}) THEN levenshtein(${a}, ${b}) ELSE ${byLetters} END`);
}

/** Whether two matches of the text can share characters, as those of `::` do in `:::`. */
const canOverlap = (text: string): boolean =>
  Array.from({ length: text.length - 1 }, (_, i) => text.slice(i + 1)).some(end => text.startsWith(end));

/** Spark counts matches that overlap, which a split would not find. */
function substringIndex(str: Value, delimiter: Value, count: Value): Sql {
  const parts = sql`string_split(${str}, ${delimiter})`;
  const kept = when(sql`${count} > 0`, sql`${parts}[:${count}]`, sql`${parts}[greatest(${count}, -len(${parts})):]`);
  const bySplitting = joined(kept, delimiter);
  const start = sql`list_filter(range(1, length(${str}) + 1), lambda place: substring(${str}, place, length(${delimiter})) = ${delimiter})[${count}]`;
  const side = when(
    sql`${count} > 0`,
    sql`left(${str}, ${start} - 1)`,
    sql`substring(${str}, ${start} + length(${delimiter}))`,
  );
  const isPlain = typeof delimiter.constant === "string" && !canOverlap(delimiter.constant);
  const found = isPlain
    ? bySplitting
    : when(sql`length(${delimiter}) = 1`, bySplitting, sql`coalesce(${side}, ${str})`);
  return unlessNull([str, delimiter, count], when(sql`${count} = 0 OR ${delimiter} = ''`, "''", found));
}

/** Every second digit from the end is doubled, and its digits added. */
function passesLuhn(digits: Value): Sql {
  const worth =
    "CASE place % 2 WHEN 1 THEN ascii(digit) - 48 ELSE [0, 2, 4, 6, 8, 1, 3, 5, 7, 9][ascii(digit) - 47] END";
  const total = sql`list_sum(list_transform(list_reverse(string_split(${digits}, '')), lambda digit, place: ${worth}))`;
  return sql`(regexp_full_match(${digits}, '[0-9]+') AND ${total} % 10 = 0)`;
}

const format_string = dynamic("format text, ...values? any", (format, ...values) =>
  typed(formatString(format, ...values), STRING, format.nullable),
);

const mask: Definition = {
  kind: "scalar",
  signature: "str string, upperChar text = 'X', lowerChar text = 'x', digitChar text = 'n', otherChar text = NULL",
  lower(str, ...marks) {
    for (const mark of marks) {
      if (mark.constant !== null && String(constantOf(mark, "character of a mask")).length !== 1)
        fail(`mask replaces a character with one character, not with '${mark.constant}'.`);
    }
    return builtin("maskCharacters", [str, ...marks], STRING);
  },
};

export const STRINGS = {
  ascii: native("str string", INT, "ascii"),
  bit_length: scalar("str any", INT, str => int(sql`${octets(str)} * 8`)),
  btrim: scalar("str string, characters? string", STRING, (str, characters?: Value) =>
    characters ? sql`trim(${str}, ${characters})` : withoutSpaces("trim", str),
  ),
  char: chr,
  char_length: length,
  character_length: length,
  chr,
  concat: dynamic(
    "...values? any",
    (...values) => {
      if (values.some(value => value.type.kind === "array")) {
        const arrays = unify(values, "arguments of concat");
        return typed(unlessNull(arrays, sql`list_concat(${listed(arrays)})`), arrays[0].type, anyNullable(arrays));
      }
      const parts = textsOrBytes(values);
      return typed(sql`(${listed(parts, " || ") || "''"})`, parts[0]?.type ?? STRING, anyNullable(parts));
    },
    { folded: (...parts: unknown[]) => (parts.every(part => typeof part === "string") ? parts.join("") : undefined) },
  ),
  concat_ws: dynamic("separator text, ...values? any", (separator, ...values) => {
    const items = (array: Value): Sql =>
      sql`list_filter(${cast(array, arrayOf(STRING))}, lambda item: item IS NOT NULL)`;
    const parts = values.map(value =>
      value.type.kind === "array"
        ? when(sql`len(${items(value)}) > 0`, joined(items(value), separator))
        : asText(value),
    );
    return typed(sql`concat_ws(${separator}, ${listed(parts) || "''"})`, STRING, separator.nullable);
  }),
  contains: search("str any, part any", "contains"),
  elt: dynamic("n int, ...values any", (n, ...given) => {
    const values = textsOrBytes(given);
    const item = when(
      sql`${n} BETWEEN 1 AND ${values.length}`,
      sql`[${listed(values)}][${n}]`,
      raiseAs("INVALID_ARRAY_INDEX")`elt has no value number ${n}.`,
    );
    return typed(unlessNull([n], item), values[0].type, anyNullable([n, ...values]));
  }),
  endswith: search("str any, suffix any", "ends_with"),
  find_in_set: scalar("str string, list string", INT, (str, list) =>
    unlessNull([str, list], int(sql`coalesce(list_position(string_split(${list}, ','), ${str}), 0)`)),
  ),
  format_number: scalar("x number, placesOrPattern value", STRING, formatNumber, NULLABLE),
  format_string,
  hex: scalar(
    "x any",
    STRING,
    x => sql`hex(${isNumeric(x.type) ? cast(x, LONG) : x.type.kind === "binary" ? x : asText(x)})`,
  ),
  ilike: like("ILIKE"),
  initcap: scalar(
    "str string",
    STRING,
    str =>
      sql`list_aggregate(list_transform(string_split(lower(${str}), ' '), lambda word: ${titleCase("word[1]")} || word[2:]), 'string_agg', ' ')`,
  ),
  instr: scalar("str string, substr text", INT, (str, part) => int(sql`instr(${str}, ${part})`)),
  lcase: lower,
  left: ofTextOrBytes("str any, length int", 1, left),
  len: length,
  length,
  levenshtein: scalar("a string, b string, threshold? int", INT, (a, b, threshold?: Value) =>
    threshold
      ? bound(
          [levenshtein(a, b), threshold],
          (edits, most) => sql`CASE WHEN ${edits} <= ${most} THEN ${edits} WHEN ${edits} > ${most} THEN -1 END`,
        )
      : levenshtein(a, b),
  ),
  like: like("LIKE"),
  locate,
  lower,
  lpad: pad("lpad"),
  ltrim: trim("ltrim", "LEADING"),
  luhn_check: scalar("digits string", BOOLEAN, passesLuhn),
  mask,
  octet_length: scalar("str any", INT, str => int(octets(str))),
  overlay: ofTextOrBytes("str any, replacement any, position int, length int = -1", 2, overlay),
  position: locate,
  printf: format_string,
  quote: scalar("str string", STRING, str => sql`('''' || replace(${str}, '''', '\\''') || '''')`),
  repeat: native("str string, times int", STRING, "repeat"),
  replace: native("str string, search string, replacement string = ''", STRING, "replace"),
  right: scalar("str string, length int", STRING, (str, n) => sql`right(${str}, ${when(sql`${n} < 0`, "0", n)})`),
  rpad: pad("rpad"),
  rtrim: trim("rtrim", "TRAILING"),
  sentences: scripted(
    "str string, language string = '', country string = ''",
    arrayOf(arrayOf(STRING, false), false),
    "sentences",
  ),
  soundex: scripted("str string", STRING, "soundex"),
  space: scalar("n int", STRING, n => sql`repeat(' ', ${n})`),
  split_part: scalar("str string, delimiter string, part int", STRING, (str, delimiter, part) =>
    unlessNull(
      [str, delimiter, part],
      sql`CASE WHEN ${part} = 0 THEN ${raiseAs("INVALID_INDEX_OF_ZERO")`split_part counts from 1, or back from -1, so 0 is no part.`}
      WHEN ${delimiter} = '' THEN ${when(sql`abs(${part}) = 1`, str, "''")} ELSE split_part(${str}, ${delimiter}, ${part}) END`,
    ),
  ),
  startswith: search("str any, prefix any", "starts_with"),
  substr: substringOf,
  substring: substringOf,
  substring_index: scalar("str string, delimiter text, count int", STRING, substringIndex),
  to_char: toChar,
  to_number: toNumber(false),
  to_varchar: toChar,
  translate: native("str string, from text, to text", STRING, "translate"),
  trim: trim("trim", "BOTH"),
  try_to_number: toNumber(true),
  ucase: upper,
  upper,
} satisfies Record<string, Definition>;
