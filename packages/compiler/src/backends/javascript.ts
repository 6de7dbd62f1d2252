// Prints a procedure as JavaScript. Whatever came from the user's program enters only as a quoted literal.
import { compileTemplate, unrolled } from "#records";
import type {
  Constant,
  Input,
  Label,
  Operand,
  Operation,
  Primitive,
  Procedure,
  Statement,
  Type,
  Variable,
} from "../ir/nodes.ts";

/** What a variable holds before it is assigned. V8 keeps it unboxed only if that is of its type too. */
const BLANKS: Partial<Record<Type, string>> = { int: "0", number: "0", boolean: "false", string: '""' };

function literalText(value: Primitive): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value !== "number") return String(value);
  return Object.is(value, -0) ? "(-0)" : `(${value})`;
}

/** Only a computed `__proto__` makes a field, and not a prototype. */
const keyText = (name: string | undefined): string =>
  name === undefined ? "..." : name === "__proto__" ? '["__proto__"]: ' : `${JSON.stringify(name)}: `;

function expressionText(operation: Operation, operands: string[]): string {
  const [a, b, c] = operands;
  const rest = operands.slice(1).join(", ");
  switch (operation.op) {
    case "copy":
      return a;
    case "unary":
      return `${operation.operator}${a}`;
    case "binary":
      return `${a} ${operation.operator} ${b}`;
    case "typeof":
      return operation.is === undefined ? `typeof ${a}` : `typeof ${a} === ${JSON.stringify(operation.is)}`;
    case "select":
      return `${a} ? ${b} : ${c}`;
    case "load":
      return `${a}[${b}]`;
    case "store":
      return `${a}[${b}] = ${c}`;
    case "call":
      return `${a}(${rest})`;
    case "new":
      return `new ${a}(${rest})`;
    case "method":
      return `${a}[${JSON.stringify(operation.name)}](${rest})`;
    case "array":
      return `[${operands.join(", ")}]`;
    case "object":
      return `{ ${operation.names.map((name, index) => `${keyText(name)}${operands[index]}`).join(", ")} }`;
    case "field":
      return `{ [${a}]: ${b} }`;
  }
}

const MAX_UNROLLED_STATEMENTS = 24;

/** A call or a branch in a loop would leave V8 nothing to share between copies of its body. */
const isShortArithmetic = (body: Statement[]): boolean =>
  body.length <= MAX_UNROLLED_STATEMENTS &&
  body.every(each => each.kind === "define" && ["load", "store", "binary", "unary"].includes(each.operation.op));

class Printer {
  readonly constants = new Map<string, Constant>();
  /** Reads the parts of the parameters, once for each call. */
  readonly prologue: string[] = [];
  readonly #names = new Map<Operand | Label, string>();
  readonly #failedGuard: Variable;

  constructor(failedGuard: Variable) {
    this.#failedGuard = failedGuard;
  }

  #named(thing: Operand | Label, prefix: string, onFirstUse?: (name: string) => void): string {
    let name = this.#names.get(thing);
    if (name === undefined) {
      this.#names.set(thing, (name = `${prefix}${this.#names.size}`));
      onFirstUse?.(name);
    }
    return name;
  }

  #input(input: Input): string {
    return this.#named(input, "input", name => {
      const { part } = input;
      if (part) this.prologue.push(`const ${name} = ${this.#input(part.of)}[${literalText(part.key)}];`);
    });
  }

  operand(operand: Operand): string {
    if (operand.kind === "literal") return literalText(operand.value);
    if (operand.kind === "input") return this.#input(operand);
    if (operand.kind === "variable") return this.#named(operand, "v");
    const hint = operand.isScratch ? "scratch" : "constant";
    return this.#named(operand, hint, name => this.constants.set(name, operand));
  }

  declaration(variables: Variable[]): string {
    return `let ${variables.map(each => `${this.operand(each)} = ${BLANKS[each.type]}`).join(", ")};`;
  }

  lines(statements: Statement[]): string[] {
    return statements.flatMap(statement => this.#statement(statement)).map(line => `  ${line}`);
  }

  #statement(statement: Statement): string | string[] {
    const label = "label" in statement && this.#named(statement.label, "label");
    switch (statement.kind) {
      case "define": {
        const operands = statement.operands.map(each => this.operand(each));
        const text = expressionText(statement.operation, operands);
        const isUnused = statement.effect === "writes" && statement.operation.op === "store";
        return isUnused ? `${text};` : `const ${this.operand(statement.target)} = ${text};`;
      }
      case "declare":
        return this.declaration(statement.variables);
      case "assign":
        return `${this.operand(statement.target)} = ${this.operand(statement.value)};`;
      case "if": {
        const otherwise = statement.no.length > 0 ? ["} else {", ...this.lines(statement.no)] : [];
        return [`if (${this.operand(statement.test)}) {`, ...this.lines(statement.yes), ...otherwise, "}"];
      }
      case "block":
      case "loop":
        return [`${label}: ${statement.kind === "loop" ? "for (;;) " : ""}{`, ...this.lines(statement.body), "}"];
      case "count": {
        const [index, from, to] = [statement.index, statement.from, statement.to].map(each => this.operand(each));
        if (isShortArithmetic(statement.body))
          return unrolled([index, from, to], this.lines(statement.body).join("\n")).split("\n");
        return [
          `${label}: for (let ${index} = ${from}; ${index} < ${to}; ${index}++) {`,
          ...this.lines(statement.body),
          "}",
        ];
      }
      case "break":
        return `break ${label};`;
      case "guard":
        return `if (!${this.operand(statement.test)}) { ${this.operand(this.#failedGuard)} = ${statement.id}; break failed; }`;
      case "return":
        return `return ${this.operand(statement.value)};`;
    }
  }
}

export function toJavaScript<Run>(name: string, procedure: Procedure): Run {
  const printer = new Printer(procedure.failedGuard);
  const parameters = procedure.parameters.map(each => printer.operand(each));
  const [body, onFailure] = [printer.lines(procedure.body), printer.lines(procedure.onFailure)];
  const source = [
    // V8 takes a `const` of the enclosing scope for a constant, and not a parameter, which might be assigned.
    ...Array.from(printer.constants.keys(), (each, index) => `const ${each} = constants[${index}];`),
    `return function ${name}(${parameters.join(", ")}) {`,
    ...printer.prologue,
    printer.declaration([procedure.failedGuard, ...procedure.variables]),
    "failed: {",
    ...body,
    "}",
    ...onFailure,
    "};",
  ];
  const constants = Array.from(printer.constants.values(), each => each.make());
  return compileTemplate(name, source.join("\n"), { constants });
}
