// Java's regular expressions. RE2 runs most of them; look-around and back-references go to JavaScript.
import { fail } from "../errors.ts";
import { intValue } from "../lowering/literals.ts";
import { anyNullable, as, text, typed, unlessNull, type Value } from "../lowering/value.ts";
import { arrayOf, BOOLEAN, type DataType, INT, STRING } from "../types/data-type.ts";
import type { Definition, Traits } from "./definition.ts";
import { matchPattern } from "./scripts.ts";

const POSIX_CLASSES: Record<string, string> = {
  Alpha: "a-zA-Z",
  Digit: "0-9",
  Alnum: "a-zA-Z0-9",
  Upper: "A-Z",
  Lower: "a-z",
  Space: "\\t-\\r ",
  Blank: " \\t",
  XDigit: "0-9a-fA-F",
  Punct: "!-\\/:-@\\[-`\\{-~",
  ASCII: "\\x00-\\x7f",
  Print: " -~",
  Graph: "!-~",
  Cntrl: "\\x00-\\x1f\\x7f",
};

const PIECE = /\\Q.*?(?:\\E|$)|\\[pP]\{\w+\}|\\u[\da-fA-F]{4}|\\.|\(\?<?[=!]|\(\?>|[*+?}]\+|&&|./gs;

const hexEscape = (character: string): string => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;

/** A pattern in the syntax that RE2 and JavaScript share. */
function translate(java: string): { source: string; needsScript: boolean; groups: number } {
  let [inClass, needsScript] = [false, false];
  const source = java.replace(PIECE, piece => {
    if (piece === "[" || piece === "]") inClass = piece === "[";
    if (inClass ? piece === "&&" : piece === "(?>")
      fail(`hibana's regular expressions have no ${piece}, as in '${java}'.`);
    if (!inClass && /^[*+?]\+$/.test(piece))
      fail(`hibana's regular expressions have no possessive ${piece}, as in '${java}'.`);
    needsScript ||= !inClass && /^(\(\?<?[=!]|\\[1-9k])/.test(piece);
    if (piece.startsWith("\\Q")) return piece.replace(/^\\Q|\\E$/g, "").replace(/[ -/:-@[-`{-~]/g, hexEscape);
    if (/^\\u.{4}/.test(piece))
      return Number.parseInt(piece.slice(2), 16) < 128 ? `\\x${piece.slice(4)}` : JSON.parse(`"${piece}"`);
    if (/^\\[ -/:-@[-`{-~]$/.test(piece)) return hexEscape(piece[1]);
    const members = piece === "\\h" ? POSIX_CLASSES.Blank : /^\\p\{/i.test(piece) && POSIX_CLASSES[piece.slice(3, -1)];
    if (members && (!inClass || piece[1] !== "P"))
      return inClass ? members : `[${piece[1] === "P" ? "^" : ""}${members}]`;
    return piece;
  });
  try {
    // Flags in a pattern are left out, since only RE2 reads them.
    new RegExp(source.replace(/\(\?[a-zA-Z-]+[):]/g, flags => (flags.endsWith(":") ? "(?:" : "")));
  } catch (error) {
    fail(`'${java}' is not a regular expression: ${(error as Error).message.split(": ").at(-1)!.toLowerCase()}.`);
  }
  const groups = source.replace(/\\.|\[[^\]]*\]/gs, "").match(/\((?!\?)|\(\?<(?![=!])/g)?.length ?? 0;
  return { source, needsScript, groups };
}

/** A replacement for RE2, which writes a group as `\1` where Java writes `$1`. */
function replacementSql(replacement: Value): string {
  if (typeof replacement.constant !== "string") return `regexp_replace(${replacement}, '\\$(\\d)', '\\\\\\1', 'g')`;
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
  sql: (str: Value, pattern: Value, argument: Value) => string | undefined,
  traits?: Traits,
): Definition {
  const script: Extract<Definition, { kind: "scripted" }>["script"] = (str, given, argument = intValue(0)) => {
    const translated = typeof given.constant === "string" ? translate(given.constant) : undefined;
    if (translated && (use === "first" || use === "all") && Number(argument.constant) > translated.groups) {
      fail(`The pattern '${given.constant}' has no group ${argument.constant}. Group 0 is the whole match.`);
    }
    const pattern = translated ? text(translated.source) : given;
    if (!translated?.needsScript && sql(str, pattern, argument)) {
      return (...args) => typed(sql(args[0], translated ? pattern : args[1], args[2])!, returns, anyNullable(args));
    }
    const [, flags = "", source] = /^(?:\(\?([ims]+)\))?(.*)$/s.exec(translated?.source ?? "")!;
    return {
      run: matchPattern,
      args: [text(use), translated ? text(source) : given, text(`${flags}u`), str, argument],
      returns,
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
  matching("str string, pattern string", BOOLEAN, "test", (str, pattern) => `regexp_matches(${str}, ${pattern})`, {
    shown,
  });

export const REGEXES = {
  regexp: test("REGEXP"),
  regexp_count: matching("str string, pattern string", INT, "count", (str, pattern) =>
    as(`len(regexp_extract_all(${str}, ${pattern}))`, INT),
  ),
  regexp_extract: matching("str string, pattern text, group int = 1", STRING, "first", (str, pattern, group) =>
    typeof group.constant === "number" && group.constant < 10
      ? `regexp_extract(${str}, ${pattern}, ${group})`
      : undefined,
  ),
  regexp_extract_all: matching(
    "str string, pattern string, group int = 1",
    arrayOf(STRING),
    "all",
    (str, pattern, group) =>
      `list_transform(regexp_extract_all(${str}, ${pattern}, ${group}), lambda found: coalesce(found, ''))`,
  ),
  regexp_like: test("REGEXP_LIKE"),
  regexp_replace: matching(
    "str string, pattern text, replacement text",
    STRING,
    "replace",
    (str, pattern, replacement) =>
      matchesNothing(pattern) ? undefined : `regexp_replace(${str}, ${pattern}, ${replacementSql(replacement)}, 'g')`,
    { shown: (...args) => `regexp_replace(${args.join(", ")}, 1)` },
  ),
  regexp_substr: matching(
    "str string, pattern string",
    STRING,
    "whole",
    (str, pattern) => `nullif(regexp_extract(${str}, ${pattern}), '')`,
    { nullable: true },
  ),
  rlike: test("RLIKE"),
  split: matching(
    "str string, pattern text, limit int = -1",
    arrayOf(STRING, false),
    "split",
    (str, pattern, limit) => {
      if (typeof limit.constant !== "number" || limit.constant > 0) return undefined;
      return matchesNothing(pattern) ? undefined : unlessNull([pattern], `string_split_regex(${str}, ${pattern})`);
    },
  ),
} satisfies Record<string, Definition>;
