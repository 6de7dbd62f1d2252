// Java's regular expressions. RE2 runs most of them; look-around, back-references and the rows on which
// RE2 would misplace an anchor go to JavaScript.

import { arrayOf, BOOLEAN, type DataType, fail, INT, STRING } from "#schema";
import { intValue } from "../values/literals.ts";
import { type Sql, sql } from "../values/sql.ts";
import { anyNullable, as, text, typed, unlessNull, type Value, when } from "../values/value.ts";
import type { Definition, Script, Traits } from "./definition.ts";
import { translate } from "./java-patterns.ts";
import { matchPattern } from "./scripts.ts";

/** A replacement in which each group that is given by its name has its number instead. */
function withGroupNumbers(replacement: Value, groups: string[]): Value {
  if (typeof replacement.constant !== "string") return replacement;
  return text(
    replacement.constant.replace(/\\.|\$\{(\w+)\}/gs, (whole, name) =>
      name ? `$${groups.indexOf(name) + 1 || fail(`The pattern has no group named ${name}.`)}` : whole,
    ),
  );
}

/** A replacement for RE2, which writes a group as `\1` where Java writes `$1`. */
function replacementSql(replacement: Value): Sql {
  if (typeof replacement.constant !== "string") return sql`regexp_replace(${replacement}, '\\$(\\d)', '\\\\\\1', 'g')`;
  return text(
    replacement.constant.replace(/\\(.)|\$(\d)/gs, (_, escaped, group) =>
      group ? `\\${group}` : escaped === "\\" ? "\\\\" : escaped,
    ),
  ).sql;
}

/** `use` is what `matchPattern` is asked to do. `sql` gives nothing if only that can do it. */
function matching(
  signature: string,
  returns: DataType,
  use: string,
  build: (str: Value, pattern: Value, argument: Value) => Sql | undefined,
  traits?: Traits,
): Definition {
  const script: Extract<Definition, { kind: "scripted" }>["script"] = (str, given, argument = intValue(0)) => {
    const translated = typeof given.constant === "string" ? translate(given.constant, use === "test") : undefined;
    const group = use === "first" || use === "all" ? Number(argument.constant) : 0;
    if (translated && (group < 0 || group > translated.groups.length)) {
      fail(`The pattern '${given.constant}' has no group ${argument.constant}. Group 0 is the whole match.`);
    }
    const { source, script, misread, groups = [] } = translated ?? {};
    const numbered = (last = argument): Value => (use === "replace" ? withGroupNumbers(last, groups) : last);
    const inScript = (subject: Value, last?: Value): Script => ({
      run: matchPattern,
      args: [text(use), script ? text(script.source) : given, text(script?.flags ?? "u"), subject, numbered(last)],
      returns,
    });
    const pattern = source === undefined ? given : text(source);
    if ((translated && source === undefined) || !build(str, pattern, argument)) {
      if (translated && !script)
        fail(`Here the only flags are (?i), (?m) and (?s) at the start, unlike in '${given.constant}'.`);
      return inScript(str, argument);
    }
    return (run, ...args) => {
      const usual = build(args[0], translated ? pattern : args[1], numbered(args[2]))!;
      if (!misread || !script) return typed(usual, returns, anyNullable(args));
      const exact = run(inScript(args[0], args[2]));
      return typed(when(sql`regexp_matches(${args[0]}, ${text(misread)})`, exact, usual), returns, anyNullable(args));
    };
  };
  return { kind: "scripted", signature, script, ...traits };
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
  regexp_replace: matching(
    "str string, pattern text, replacement text",
    STRING,
    "replace",
    (str, pattern, replacement) =>
      matchesNothing(pattern)
        ? undefined
        : sql`regexp_replace(${str}, ${pattern}, ${replacementSql(replacement)}, 'g')`,
    { shown: (...args) => `regexp_replace(${args.join(", ")}, 1)` },
  ),
  regexp_substr: matching(
    "str string, pattern string",
    STRING,
    "whole",
    (str, pattern) => sql`nullif(regexp_extract(${str}, ${pattern}), '')`,
    { nullable: true },
  ),
  rlike: test("RLIKE"),
  split: matching(
    "str string, pattern text, limit int = -1",
    arrayOf(STRING, false),
    "split",
    (str, pattern, limit) => {
      if (typeof limit.constant !== "number" || limit.constant > 0) return undefined;
      return matchesNothing(pattern) ? undefined : unlessNull([pattern], sql`string_split_regex(${str}, ${pattern})`);
    },
  ),
} satisfies Record<string, Definition>;
