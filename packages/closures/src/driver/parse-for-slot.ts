import { type Node, staticName, tryParse } from "./syntax.ts";

export interface ParsedFunction {
  /** An ESTree function or class. */
  node: unknown;
  /** How much stood before the text when it was parsed, and so is in each node's offsets. */
  shift: number;
  /** Of the getters and setters that the text defines. */
  accessors: string[];
}

/** The syntax of a function as a slot has it. A slot loads no parser, and asks only once it has a stage to compile. */
export function parseForSlot(text: string): ParsedFunction | undefined {
  for (const [before, after] of [
    ["(", "\n)"],
    ["({", "\n})"],
  ]) {
    const tree = tryParse(before + text + after, "script");
    if (!tree) continue;
    const whole = (tree.program.body[0] as Node & { type: "ExpressionStatement" }).expression;
    const node = whole.type === "ObjectExpression" ? (whole.properties[0] as Node & { type: "Property" }).value : whole;
    const accessors = [...tree.parents.keys()].flatMap(each =>
      "kind" in each && (each.kind === "get" || each.kind === "set") ? (staticName(each.key, each.computed) ?? []) : [],
    );
    return { node, shift: before.length, accessors };
  }
  return undefined;
}
