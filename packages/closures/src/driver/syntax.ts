import type * as Acorn from "acorn";
import type { Reference, ScopeManager } from "eslint-scope";
import { lazily } from "./lazy.ts";

const acorn = lazily<typeof Acorn>("acorn");
const eslintScope = lazily<typeof import("eslint-scope")>("eslint-scope");

export type Node = Acorn.AnyNode;

export const isFunctionNode = (node: Node): node is Acorn.FunctionExpression =>
  node.type === "FunctionExpression" || node.type === "FunctionDeclaration" || node.type === "ArrowFunctionExpression";

export const contains = (outer: { start: number; end: number }, offset: number): boolean =>
  outer.start <= offset && offset < outer.end;

/** The name in `a.name`, `a["name"]` or `{ name: … }`. */
export function staticName(key: Node, computed: boolean): string | undefined {
  if (key.type === "Literal") return String(key.value);
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

/** Parsed source, in which each node knows its parent. */
export class Tree {
  readonly program: Acorn.Program;
  readonly parents: Map<Node, Node> = new Map();
  #scopes: ScopeManager | undefined;

  /** The source may be a piece of a class or a module, so what only those allow is allowed. */
  constructor(source: string, sourceType: "module" | "script") {
    this.program = acorn().parse(source, {
      ecmaVersion: "latest",
      sourceType,
      ranges: true,
      allowReturnOutsideFunction: true,
      allowImportExportEverywhere: true,
      allowSuperOutsideMethod: true,
      checkPrivateFields: false,
    });
    const queue: Node[] = [this.program];
    for (const parent of queue) {
      const adopt = (child: Node | null): void => {
        if (typeof child?.type !== "string") return;
        this.parents.set(child, parent);
        queue.push(child);
      };
      for (const field of Object.values(parent)) Array.isArray(field) ? field.forEach(adopt) : adopt(field);
    }
  }

  get scopes(): ScopeManager {
    const options = { ecmaVersion: 2025, sourceType: this.program.sourceType, ignoreEval: true } as const;
    return (this.#scopes ??= eslintScope().analyze(this.program as never, options));
  }

  /** The uses of names that the source does not declare. */
  get freeReferences(): Reference[] {
    return this.scopes.globalScope!.through as Reference[];
  }

  *ancestors(node: Node): Generator<Node> {
    for (let above = this.parents.get(node); above; above = this.parents.get(above)) yield above;
  }

  /** The function or class member that gives `this` its meaning at `node`. */
  thisOwner(node: Node): Node | undefined {
    for (const above of this.ancestors(node)) {
      if (
        above.type === "StaticBlock" ||
        (isFunctionNode(above) && (above as Node).type !== "ArrowFunctionExpression")
      ) {
        return above;
      }
      if (above.type === "PropertyDefinition" && above.value && contains(above.value, node.start)) return above;
    }
    return undefined;
  }
}

export function tryParse(source: string, sourceType: "module" | "script"): Tree | undefined {
  try {
    return new Tree(source, sourceType);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
