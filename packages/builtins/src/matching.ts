// Every use of a pattern that RE2 cannot run, or that is not known until its row comes.
import { fail } from "#schema";
import { byText, type Call, type RowFunction, strict } from "./builtin.ts";
import { checkGroup, translate, withGroupNumbers } from "./java-patterns.ts";

export type PatternUse = "test" | "replace" | "whole" | "place" | "count" | "first" | "all" | "split";

/** Java's replacement in JavaScript's syntax. A group's number takes as many digits as still name a group. */
function replacementOf(java: string, groups: string[]): string {
  return withGroupNumbers(java, groups).replace(/\\(.)|\$(\d?)(\d?)/gs, (_, escaped, first, second) => {
    if (escaped !== undefined) return escaped === "$" ? "$$" : escaped;
    if (first === "" || Number(first) > groups.length)
      fail(`The replacement '${java}' names a group that its pattern lacks. Write \\$ for a dollar sign.`);
    const [group, rest] = Number(first + second) <= groups.length ? [first + second, ""] : [first, second];
    return (Number(group) === 0 ? "$&" : `$${group.padStart(2, "0")}`) + rest;
  });
}

function split(text: string, pattern: RegExp, limit: number, isEmpty: boolean): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (const { 0: separator, index } of text.matchAll(pattern)) {
    if (pieces.length + 1 === limit || (isEmpty && index === text.length)) break;
    if (index + separator.length === 0) continue;
    pieces.push(text.slice(start, index));
    start = index + separator.length;
  }
  return [...pieces, text.slice(start)];
}

/** Replaces the matches that begin at `start` or later. */
function replace(text: string, pattern: RegExp, replacement: string, start: number): string {
  if (start > 0 && start >= text.length) return text;
  return text.slice(0, start) + text.slice(start).replace(pattern, replacement);
}

/** `argument` is a group, a limit or a replacement. */
export function matchPattern({ settings: use }: Call<PatternUse>): RowFunction {
  const compiled = byText(java => {
    const translation = translate(java, false);
    return { translation, pattern: new RegExp(translation.script.source, `g${translation.script.flags}`) };
  });
  return strict((text: string, java: string, argument: string | number, position: number = 1) => {
    const { translation, pattern } = compiled(java);
    if (use === "test") return text.search(pattern) >= 0;
    if (use === "place") return text.search(pattern) + 1;
    if (use === "split") return split(text, pattern, argument as number, java === "");
    // As in Java, a replacement is read only where there is a match.
    if (use === "replace" && text.slice(position - 1).search(pattern) < 0) return text;
    if (use === "replace")
      return replace(text, pattern, replacementOf(argument as string, translation.groups), position - 1);
    const matches = [...text.matchAll(pattern)];
    if (use === "whole") return matches[0]?.[0] || null;
    if (use === "count") return matches.length;
    if (matches.length > 0) checkGroup(java, translation, argument as number);
    const groups = matches.map(match => match[argument as number] ?? "");
    return use === "all" ? groups : (groups[0] ?? "");
  });
}
