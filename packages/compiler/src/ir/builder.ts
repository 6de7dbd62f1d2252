import { BINARY, UNARY } from "./folding.ts";
import type {
  BinaryOperator,
  Effect,
  Label,
  Operand,
  Operation,
  Primitive,
  Statement,
  Type,
  UnaryOperator,
  Variable,
} from "./nodes.ts";
import { constant, literal, newId, partOf, unionOf, variable } from "./operands.ts";

/** An operand, or the value of a literal. */
export type Given = Operand | Primitive;

export const operandOf = (given: Given): Operand => (typeof given === "object" && given ? given : literal(given));

/** Thrown once control has left the body that is being built, to pass over whatever would come after. */
const LEFT: symbol = Symbol("left");

/** Appends statements to a body, folding what it can. */
export class Builder {
  /** The statements that are being added to. */
  body: Statement[] = [];
  size = 0;
  readonly #negated = new Map<Operand, Operand>();
  readonly #broken = new Set<Label>();

  add(statement: Statement): void {
    this.body.push(statement);
    this.size++;
  }

  define(type: Type, effect: Effect, operation: Operation, ...operands: Given[]): Variable {
    const target = variable(type);
    this.add({ kind: "define", target, operation, operands: operands.map(operandOf), effect });
    return target;
  }

  binary(left: Given, operator: BinaryOperator, right: Given, type: Type = BINARY[operator][0]): Operand {
    const [a, b] = [operandOf(left), operandOf(right)];
    if (a.kind === "literal" && b.kind === "literal") return literal(BINARY[operator][1](a.value as 0, b.value as 0));
    return this.define(type, "none", { op: "binary", operator }, a, b);
  }

  unary(operator: UnaryOperator, value: Operand): Operand {
    const [type, apply] = UNARY[operator];
    if (value.kind === "literal") return literal(apply(value.value as 0, 0));
    const twice = operator === "!" && this.#negated.get(value);
    if (twice) return twice;
    const result = this.define(type, "none", { op: "unary", operator }, value);
    if (operator === "!" && value.type === "boolean") this.#negated.set(result, value);
    return result;
  }

  /** For places and lengths, which cannot overflow. */
  plus(a: Given, b: Given): Operand {
    const [left, right] = [operandOf(a), operandOf(b)];
    return right.kind === "literal" && right.value === 0 ? left : this.binary(left, "+", right, "int");
  }

  minus(a: Given, b: Given): Operand {
    return this.binary(a, "-", b, "int");
  }

  /** Whether all of some booleans hold. They have all been computed already. */
  all(...tests: Operand[]): Operand {
    return this.#fold("&&", true, tests);
  }

  any(...tests: Operand[]): Operand {
    return this.#fold("||", false, tests);
  }

  #fold(operator: "&&" | "||", neutral: boolean, tests: Operand[]): Operand {
    const open = tests.filter(test => test.kind !== "literal" || test.value !== neutral);
    if (open.length === 0) return literal(neutral);
    return open.find(test => test.kind === "literal") ?? open.reduce((a, b) => this.binary(a, operator, b));
  }

  select(test: Operand, yes: Given, no: Given): Operand {
    const [a, b] = [operandOf(yes), operandOf(no)];
    if (test.kind === "literal") return test.value ? a : b;
    return this.define(unionOf(a.type, b.type), "none", { op: "select" }, test, a, b);
  }

  isTypeOf(value: Operand, name: string): Operand {
    if (value.kind === "literal") return literal(typeof value.value === name);
    return this.define("boolean", "none", { op: "typeof", is: name }, value);
  }

  /** For a value whose type a guard has shown. */
  narrow(value: Operand, type: Type): Operand {
    return value.type === type || value.kind === "literal" ? value : this.define(type, "none", { op: "copy" }, value);
  }

  load(type: Type, object: Operand, key: Given, effect: Effect = "reads"): Operand {
    return this.define(type, effect, { op: "load" }, object, key);
  }

  /** A part of an object that stays as it is throughout a call of the procedure. */
  part(type: Type, object: Operand, key: string | number): Operand {
    if (object.kind === "input") return partOf(object, key, type);
    if (object.kind !== "constant") return this.load(type, object, key, "none");
    const value = (object.make() as Record<string, object | Primitive>)[key];
    return value === Object(value) ? constant(value as object, type) : literal(value as Primitive);
  }

  store(object: Operand, key: Given, value: Given): void {
    this.define("any", "writes", { op: "store" }, object, key, value);
  }

  call(type: Type, effect: Effect, fn: (...args: never[]) => unknown, ...args: Given[]): Operand {
    return this.define(type, effect, { op: "call" }, constant(fn), ...args);
  }

  method(type: Type, effect: Effect, object: Operand, name: string, ...args: Given[]): Operand {
    return this.define(type, effect, { op: "method", name }, object, ...args);
  }

  /** A variable that can be assigned. Read it with `now`. */
  declare(type: Type, first: Given): Variable {
    const declared = variable(type, true);
    this.add({ kind: "declare", variables: [declared] });
    this.assign(declared, first);
    return declared;
  }

  assign(target: Variable, value: Given): void {
    this.add({ kind: "assign", target, value: operandOf(value) });
  }

  now(changing: Variable): Operand {
    return this.define(changing.type, "reads", { op: "copy" }, changing);
  }

  /** Builds a nested body, and says whether control can reach its end. */
  nested(build: () => void): { body: Statement[]; ends: boolean } {
    const outer = this.body;
    const body: Statement[] = (this.body = []);
    try {
      build();
      return { body, ends: true };
    } catch (thrown) {
      if (thrown !== LEFT) throw thrown;
      return { body, ends: false };
    } finally {
      this.body = outer;
    }
  }

  if(test: Operand, yes: () => void, no: () => void = () => {}): void {
    if (test.kind === "literal") return test.value ? yes() : no();
    const [first, second] = [this.nested(yes), this.nested(no)];
    this.add({ kind: "if", test, yes: first.body, no: second.body });
    if (!first.ends && !second.ends) throw LEFT;
  }

  block(build: (label: Label) => void): void {
    this.#labelled("block", build);
  }

  loop(build: (label: Label) => void): void {
    this.#labelled("loop", build);
  }

  #labelled(kind: "block" | "loop", build: (label: Label) => void): void {
    const label = { id: newId() };
    const { body, ends } = this.nested(() => build(label));
    this.add({ kind, label, body });
    if (!this.#broken.has(label) && (kind === "loop" || !ends)) throw LEFT;
  }

  count(from: Given, to: Given, build: (index: Operand, label: Label) => void): void {
    const [label, index] = [{ id: newId() }, variable("int")];
    const { body } = this.nested(() => build(index, label));
    this.add({ kind: "count", label, index, from: operandOf(from), to: operandOf(to), body });
  }

  break(label: Label): never {
    this.#broken.add(label);
    return this.leave({ kind: "break", label });
  }

  /** Adds a statement after which nothing runs. */
  leave(last: Statement): never {
    this.add(last);
    throw LEFT;
  }
}
