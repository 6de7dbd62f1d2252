import type { Scope, Variable } from "eslint-scope";
import { remembered } from "#base";
import type { Position } from "./inspector.ts";
import { type Script, sourceOf } from "./scripts.ts";
import { contains, isFunctionNode, type Node, type Tree, tryParse } from "./syntax.ts";

/** A whole script, parsed. That is slow, so it is kept for the questions that a function's own text cannot answer. */
export class ScriptSyntax {
  readonly tree: Tree;
  readonly #script: Script;
  readonly #lineStarts: number[];
  /** Each comes after those that contain it. */
  readonly #functions: Node[];

  constructor(script: Script, source: string, tree: Tree) {
    this.tree = tree;
    this.#script = script;
    this.#functions = [...tree.parents.keys()].filter(
      node => isFunctionNode(node) || /^Class(Declaration|Expression)$/.test(node.type),
    );
    this.#lineStarts = [
      0,
      ...Array.from(source.matchAll(/\r\n|[\n\r\u2028\u2029]/g), end => end.index + end[0].length),
    ];
  }

  offsetOf({ lineNumber, columnNumber = 0 }: { lineNumber: number; columnNumber?: number }): number {
    const { startLine = 0, startColumn = 0 } = this.#script.parsed ?? {};
    return this.#lineStarts[lineNumber - startLine] + columnNumber - (lineNumber === startLine ? startColumn : 0);
  }

  /** The innermost function or class at a function's location. */
  functionAt(position: Position): Node | undefined {
    const offset = this.offsetOf(position);
    return this.#functions.findLast(node => contains(node, offset));
  }

  /** The declaration that `name` means just outside `node`. */
  variableAround(node: Node, name: string): Variable | undefined {
    for (const above of this.tree.ancestors(node)) {
      let scope = this.tree.scopes.acquire(above as never, true) as Scope | null;
      for (; scope; scope = scope.upper) if (scope.set.has(name)) return scope.set.get(name) as Variable;
    }
    return undefined;
  }
}

const parsed = new WeakMap<Script, ScriptSyntax | null>();

export function scriptSyntax(script: Script): ScriptSyntax | undefined {
  const parse = (): ScriptSyntax | null => {
    const source = sourceOf(script);
    const tree = tryParse(source, script.isModule ? "module" : "script");
    return tree ? new ScriptSyntax(script, source, tree) : null;
  };
  return remembered(parsed, script, parse) ?? undefined;
}
