// Java's regular expressions. RE2 runs most of them. JavaScript has look-around, back-references, patterns that come
// from a column, and the rows on which RE2 would misplace an anchor.

import { checkGroup, type PatternUse, translate, withGroupNumbers } from "#builtins";
import { arrayOf, BOOLEAN, type DataType, fail, INT, STRING } from "#schema";
import { builtin } from "../values/builtins.ts";
import { intValue } from "../values/literals.ts";
import { joined } from "../values/printing.ts";
import { type Sql, sql } from "../values/sql.ts";
import { anyNullable, as, bound, constantOf, text, typed, type Value, when } from "../values/value.ts";
import { type Definition, dynamic, type Traits } from "./definition.ts";

/** A replacement for RE2, which writes a group as `\1` where Java writes `$1`. */
const replacementSql = (replacement: string): Sql =>
  text(
    replacement.replace(/\\(.)|\$(\d)/gs, (_, escaped, group) =>
      group ? `\\${group}` : escaped === "\\" ? "\\\\" : escaped,
    ),
  );

/** `build` is given RE2's pattern and the names of its groups. It gives nothing if only JavaScript can do the work. */
function matching(
  signature: string,
  returns: DataType,
  use: PatternUse,
  build: (str: Value, pattern: Value, argument: Value, groups: string[]) => Sql | undefined,
  traits?: Traits,
): Definition {
  const lower = (str: Value, given: Value, argument = intValue(0), position = intValue(1)): Value => {
    if (position.constant !== null && constantOf<number>(position, "position") < 1)
      fail(`A position counts from 1, so ${position.shown} is none.`);
    const exact = builtin("matchPattern", [str, given, argument, position], returns, use);
    if (typeof given.constant !== "string") return exact;
    const translated = translate(given.constant, use === "test");
    const { source, misread, groups } = translated;
    if (use === "first" || use === "all") checkGroup(given.constant, translated, Number(argument.constant));
    const usual = source !== undefined && position.constant === 1 && build(str, text(source), argument, groups);
    if (!usual) return exact;
    const piece = misread ? when(sql`regexp_matches(${str}, ${text(misread)})`, exact, usual) : usual;
    return typed(piece, returns, anyNullable([str, argument]));
  };
  return dynamic(signature, lower, traits);
}

/** RE2 and Java go on differently from an empty match. */
function matchesNothing({ constant: source }: Value): boolean {
  if (typeof source !== "string" || source === "") return false;
  try {
    return new RegExp(source).exec("\0a")?.[0] === "";
  } catch {
    // Such as a flag in the middle, which only RE2 reads.
    return false;
  }
}

/** The one text that a pattern of RE2's matches, if it is that simple. Searching for text is several times faster. */
function plainText({ constant }: Value): Value | undefined {
  const source = String(constant).replace(/^\[([^\\^]|\\x\w\w)\]$/, (_, member: string) =>
    /^[$.|?*+(){}]$/.test(member) ? `\\x${member.charCodeAt(0).toString(16)}` : member,
  );
  if (!/^([^\\^$.|?*+()[\]{}]|\\x[2-7][\da-f]|\\[tn])+$/.test(source)) return undefined;
  return text(
    source.replace(/\\x(..)|\\(.)/g, (_, code, letter) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : letter === "t" ? "\t" : "\n",
    ),
  );
}

const BLANKS = translate("\\s+", false).source;

/** A space for each match of `BLANKS`. RE2 takes long over each match, so a lone space is not made one. */
const singleSpaced = (str: Value): Sql => sql`regexp_replace(${str}, '[\\t-\\r ]{2,}|[\\t-\\r]', ' ', 'g')`;

function replace(str: Value, pattern: Value, { constant: replacement }: Value, groups: string[]): Sql | undefined {
  // RE2 cannot name a tenth group.
  if (matchesNothing(pattern) || typeof replacement !== "string" || groups.length > 9) return undefined;
  const plain = plainText(pattern);
  if (plain && !/[\\$]/.test(replacement)) return sql`replace(${str}, ${plain}, ${text(replacement)})`;
  if (pattern.constant === BLANKS && replacement === " ") return singleSpaced(str);
  return sql`regexp_replace(${str}, ${pattern}, ${replacementSql(withGroupNumbers(replacement, groups))}, 'g')`;
}

function split(str: Value, pattern: Value, { constant: limit }: Value): Sql | undefined {
  if (typeof limit !== "number") return undefined;
  if (pattern.constant === BLANKS && limit <= 0) return sql`string_split(${singleSpaced(str)}, ' ')`;
  const plain = plainText(pattern);
  if (!plain) return limit > 0 || matchesNothing(pattern) ? undefined : sql`string_split_regex(${str}, ${pattern})`;
  const all = sql`string_split(${str}, ${plain})`;
  if (limit <= 0) return all;
  return bound([all], parts => {
    const rest = joined(sql`${parts}[${limit}:]`, plain);
    return when(sql`len(${parts}) > ${limit}`, sql`list_concat(${parts}[:${limit - 1}], [${rest}])`, parts);
  });
}

const test = (shown: string): Definition =>
  matching("str string, pattern string", BOOLEAN, "test", (str, pattern) => sql`regexp_matches(${str}, ${pattern})`, {
    shown,
  });

export const REGEXES = {
  regexp: test("REGEXP"),
  regexp_count: matching("str string, pattern string", INT, "count", (str, pattern) =>
    as(sql`len(regexp_extract_all(${str}, ${pattern}))`, INT),
  ),
  regexp_extract: matching("str string, pattern text, group int = 1", STRING, "first", (str, pattern, group) =>
    typeof group.constant === "number" && group.constant < 10
      ? sql`regexp_extract(${str}, ${pattern}, ${group})`
      : undefined,
  ),
  regexp_extract_all: matching(
    "str string, pattern string, group int = 1",
    arrayOf(STRING),
    "all",
    (str, pattern, group) =>
      sql`list_transform(regexp_extract_all(${str}, ${pattern}, ${group}), lambda found: coalesce(found, ''))`,
  ),
  regexp_instr: matching("str string, pattern string, group int = 0", INT, "place", () => undefined),
  regexp_like: test("REGEXP_LIKE"),
  regexp_replace: matching("str string, pattern text, replacement text, position int = 1", STRING, "replace", replace),
  regexp_substr: matching(
    "str string, pattern string",
    STRING,
    "whole",
    (str, pattern) => sql`nullif(regexp_extract(${str}, ${pattern}), '')`,
    { nullable: true },
  ),
  rlike: test("RLIKE"),
  split: matching("str string, pattern text, limit int = -1", arrayOf(STRING, false), "split", split),
} satisfies Record<string, Definition>;
