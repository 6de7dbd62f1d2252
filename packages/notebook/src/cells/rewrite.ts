// A cell runs as an async function, so that it can await. Each of its declarations becomes an assignment to a global:
// that is what lets a cell run twice, and lets every closure see the newest value of a name.
//
// The input is esbuild's output, where each statement starts a line and ends with its semicolon, and an empty statement
// comes first. Edits move no line and few columns, so that its source map still holds. That is why what must stand
// before a statement is put at the end of the one above.

import { type AnyNode, type ImportDeclaration, type Pattern, parse, type VariableDeclaration } from "acorn";

/** Each value that the cell awaits goes through `resume`, which may throw. It gives the cell's value, in a box. */
export type CellFunction = (resume: <T>(value: T) => T) => Promise<[unknown] | undefined>;

/** Short, since it shifts the rest of its line. */
const RESUME = "$_";

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap(part => namesIn(part.type === "Property" ? part.value : part));
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}

/** esbuild writes `var E = (…)(E || {})`, which would keep the members of the cell's last run. */
const isEnum = (init: AnyNode | null | undefined): boolean =>
  init?.type === "CallExpression" &&
  init.callee.type === "ArrowFunctionExpression" &&
  init.arguments[0]?.type === "LogicalExpression";

class Rewrite {
  readonly declared: string[] = [];
  readonly #code: string;
  readonly #edits: { start: number; end: number; text: string }[] = [];
  /** What JavaScript does before a scope's first statement. */
  readonly #hoisted: string[] = [];

  constructor(code: string) {
    this.#code = code;
    const options = { allowAwaitOutsideFunction: true, allowImportExportEverywhere: true };
    const { body } = parse(code, { ecmaVersion: "latest", ...options });
    for (let index = 1; index < body.length; index++) {
      this.#nested(body[index]);
      this.#statement(body[index], body[index - 1].end, index === body.length - 1);
    }
  }

  get text(): string {
    let result = "";
    let done = 0;
    for (const { start, end, text } of this.#edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      const lineEnds = this.#code.slice(start, end).replace(/[^\n]/g, "");
      result += this.#code.slice(done, start) + text.padEnd(end - start - lineEnds.length) + lineEnds;
      done = end;
    }
    return `(async ${RESUME} => {${this.#hoisted.join("")}${result}${this.#code.slice(done)}})`;
  }

  #replace(start: number, end: number, text: string): void {
    this.#edits.push({ start, end, text });
  }

  #insert(at: number, text: string): void {
    this.#replace(at, at, text);
  }

  /** `above` is the end of the statement before. */
  #statement(node: AnyNode, above: number, isLast: boolean): void {
    if (node.type === "ImportDeclaration") this.#import(node);
    else if (node.type === "ExportNamedDeclaration" && !node.source) {
      this.#replace(node.start, node.declaration?.start ?? node.end, "");
      if (node.declaration) this.#statement(node.declaration, above, isLast);
    } else if (node.type === "VariableDeclaration") {
      if (node.kind === "let" || node.kind === "const") this.#variables(node);
    } else if (node.type === "ClassDeclaration" && node.id) {
      this.declared.push(node.id.name);
      this.#insert(above, `${node.id.name} =`);
      this.#insert(node.end, ";");
    } else if (node.type === "FunctionDeclaration" && node.id) {
      const define = `${RESUME}${this.declared.push(node.id.name)}`;
      this.#hoisted.push(`${define}();`);
      this.#insert(above, `function ${define}() { ${node.id.name} =`);
      this.#replace(node.id.start, node.id.end, "");
      this.#insert(node.end, "}");
    } else if (node.type === "ExpressionStatement" && isLast) {
      // So that `rdd.count()` shows a number, and not a pending promise.
      const isCall = node.expression.type === "CallExpression" || node.expression.type === "ChainExpression";
      this.#insert(above, `return [${isCall ? "await " : ""}(`);
      this.#replace(node.end - 1, node.end, ")];");
    }
  }

  /** Finds each `await` and `var` that belongs to the cell itself. */
  #nested(node: AnyNode, parent?: AnyNode): void {
    if (/Function|StaticBlock/.test(node.type)) return;
    if (node.type === "AwaitExpression") this.#insert(node.start, `${RESUME}(`);
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") this.#nested(child, node);
    if (node.type === "AwaitExpression") this.#insert(node.end, ")");
    if (node.type !== "VariableDeclaration" || node.kind !== "var") return;
    for (const { id, init } of node.declarations) {
      for (const name of namesIn(id)) {
        this.#hoisted.push(`if (${isEnum(init)} || typeof ${name} === "undefined") ${name} = undefined;`);
      }
    }
    this.#variables(node, parent !== undefined && "left" in parent && parent.left === node);
  }

  #variables({ start, kind, declarations }: VariableDeclaration, isLoopTarget = false): void {
    this.declared.push(...declarations.flatMap(({ id }) => namesIn(id)));
    this.#replace(start, start + kind.length, isLoopTarget ? "" : "(");
    if (isLoopTarget) return;
    for (const { init, end } of declarations) if (!init) this.#insert(end, " = undefined");
    this.#insert(declarations.at(-1)!.end, ")");
  }

  #import({ start, end, source, specifiers, attributes }: ImportDeclaration): void {
    const textOf = (node: { start: number; end: number }): string => this.#code.slice(node.start, node.end);
    const options = attributes.length ? `, { with: { ${attributes.map(textOf).join()} } }` : "";
    const module = `await import(${textOf(source)}${options})`;
    const assignments = specifiers.map(specifier => {
      const { name } = specifier.local;
      this.declared.push(name);
      if (specifier.type === "ImportNamespaceSpecifier") return `${name} = ${module};`;
      const exported = specifier.type === "ImportSpecifier" ? textOf(specifier.imported) : "default";
      return `({ ${exported}: ${name} } = ${module});`;
    });
    this.#replace(start, end, assignments.join(" ") || `${module};`);
  }
}

/** The text of a `CellFunction`, and the globals that it declares. */
export function asCellFunction(code: string): { text: string; declared: string[] } {
  return new Rewrite(code);
}
