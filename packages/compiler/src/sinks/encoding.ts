// Adding a value straight to an encoder's columns. The bytes, and the count of them by which frames are cut, must be
// those of the encoder's own appender. A value that does not fit the shape is made, and given to the encoder.
import { type Appender, NULL_ROW, type Shape, UNDEFINED_ROW } from "#records";
import type { Given } from "../ir/builder.ts";
import type { Operand, Variable } from "../ir/nodes.ts";
import { constant, literal } from "../ir/operands.ts";
import { Chunk } from "../support/chunk.ts";
import { lengthOf } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { hasType, isInt, isNullish, rangeOf } from "../values/conversions.ts";
import { forEachItem, listOf } from "../values/lists.ts";
import { snapshot } from "../values/making.ts";
import { andThen, sizeOf, strictlyEqual } from "../values/operators.ts";
import {
  type List,
  primitive,
  read,
  type Scalar,
  type Text,
  type Tuple,
  type Value,
  withoutMaybe,
} from "../values/value.ts";
import { addPieces } from "./pieces.ts";

const isArray = (value: Value): value is Tuple | List => value.kind === "tuple" || value.kind === "list";

const hasClass = (shape: Shape): boolean => shape.kind === "object" && shape.classId !== undefined;

/** How many of the appender's numbered fields a shape has. */
function fieldCount(shape: Shape): number {
  if ("item" in shape) return 1 + fieldCount(shape.item);
  if (!("items" in shape)) return Number(shape.kind !== "none");
  return shape.items.reduce((sum, item) => sum + fieldCount(item), Number(hasClass(shape)));
}

class Appending {
  readonly #attempt: Attempt;
  readonly #columns: Operand;
  /** Whether the columns of numbers are known to have room. */
  readonly #areRoomy: boolean;
  bytes!: Variable;

  constructor(attempt: Attempt, columns: Operand, areRoomy: boolean) {
    this.#areRoomy = areRoomy;
    this.#attempt = attempt;
    this.#columns = columns;
  }

  /** Each item of a tuple or an object, with its shape and the number of its first field. */
  #parts(shape: Shape & { items: Shape[] }, value: Value, first: number): [Shape, () => Value, number][] {
    let next = first + Number(hasClass(shape));
    return shape.items.map((item, index) => {
      const at = next;
      next += fieldCount(item);
      const part = (): Value =>
        value.kind === "fields"
          ? read(value.cells[index])
          : listOf(this.#attempt, `sink ${first}`, value).at(literal(index));
      return [item, part, at];
    });
  }

  #allFit(first: Operand, parts: [Shape, () => Value, number][]): Operand {
    const attempt = this.#attempt;
    return andThen(attempt, first, () =>
      attempt.code.all(...parts.map(([shape, part, at]) => this.fits(shape, part(), at))),
    );
  }

  fits(shape: Shape, value: Value, at: number): Operand {
    const attempt = this.#attempt;
    const { code } = attempt;
    if (shape.kind === "optional" || value.kind === "maybe") {
      const isPresent = code.unary("!", isNullish(attempt, value));
      const [item, its] = shape.kind === "optional" ? [shape.item, at + 1] : [shape, at];
      const itemFits = andThen(attempt, isPresent, () => this.fits(item, withoutMaybe(value), its));
      return shape.kind === "optional" ? code.any(code.unary("!", isPresent), itemFits) : itemFits;
    }
    switch (shape.kind) {
      case "string":
      case "boolean":
      case "double":
      case "int": {
        if (value.kind !== "scalar") return literal(value.kind === "text" && shape.kind === "string");
        const isOfType = hasType(
          attempt,
          value.operand,
          shape.kind === "int" || shape.kind === "double" ? "number" : shape.kind,
        );
        return shape.kind === "int" ? andThen(attempt, isOfType, () => isInt(attempt, value.operand)) : isOfType;
      }
      case "tuple":
        if (!isArray(value) || (value.kind === "tuple" && value.cells.length < shape.items.length))
          return literal(false);
        return this.#allFit(code.binary(lengthOf(value), "===", shape.items.length), this.#parts(shape, value, at));
      case "object": {
        if (value.kind !== "fields" || JSON.stringify(value.names) !== JSON.stringify(shape.names))
          return literal(false);
        if (!value.prototype !== (shape.classId === undefined)) return literal(false);
        const isOfClass = value.prototype
          ? code.binary(code.load("any", this.#columns, `p${at}`), "===", value.prototype.operand)
          : literal(true);
        return this.#allFit(isOfClass, this.#parts(shape, value, at));
      }
      case "list": {
        if (!isArray(value)) return literal(false);
        const allFit = code.declare("boolean", true);
        forEachItem(attempt, `sink ${at}`, value, item =>
          code.if(code.unary("!", this.fits(shape.item, item, at + 1)), () => code.assign(allFit, false)),
        );
        return code.now(allFit);
      }
      default:
        return literal(false);
    }
  }

  #add(at: number, method: string, bytes: Given, ...args: Given[]): void {
    const { code } = this.#attempt;
    code.method("any", "writes", code.load("any", this.#columns, `c${at}`), method, ...args);
    code.assign(this.bytes, code.plus(code.now(this.bytes), bytes));
  }

  /** V8 inlines only so many calls into a loop. */
  #addNumber(at: number, bytes: number, number: Operand): void {
    if (!this.#areRoomy) return this.#add(at, "push", bytes, number);
    const { code } = this.#attempt;
    const column = code.load("any", this.#columns, `c${at}`);
    const length = code.load("int", column, "length");
    code.store(code.load("any", column, "data"), length, number);
    code.store(column, "length", code.plus(length, 1));
    code.assign(this.bytes, code.plus(code.now(this.bytes), bytes));
  }

  #addPieces(at: number, pieces: (Text | Scalar)[]): void {
    const { code } = this.#attempt;
    const size = addPieces(this.#attempt, code.load("any", this.#columns, `c${at}`), pieces);
    code.assign(this.bytes, code.plus(code.now(this.bytes), code.plus(size, 4)));
  }

  /** For a value that fits. */
  add(shape: Shape, given: Value, at: number): void {
    const attempt = this.#attempt;
    const { code } = attempt;
    const value = withoutMaybe(given);
    if (shape.kind === "optional") {
      const row = code.select(strictlyEqual(attempt, "sink", given, primitive(null)), NULL_ROW, UNDEFINED_ROW);
      return code.if(
        isNullish(attempt, given),
        () => this.#add(at, "push", 4, row),
        () => {
          this.#add(at, "pushPresent", 4);
          this.add(shape.item, value, at + 1);
        },
      );
    }
    if (value.kind === "text") {
      const isAscii = value.source.kind === "constant" && value.source.make() instanceof Chunk;
      return this.#add(
        at,
        isAscii ? "pushAscii" : "pushText",
        code.plus(sizeOf(attempt, value), 4),
        ...rangeOf(attempt, value),
      );
    }
    if (value.kind === "scalar" && value.pieces && shape.kind === "string") return this.#addPieces(at, value.pieces);
    if (value.kind === "scalar") {
      const { operand } = value;
      if (shape.kind === "string")
        return this.#add(at, "push", code.plus(code.load("int", operand, "length"), 4), operand);
      return this.#addNumber(
        at,
        shape.kind === "double" ? 8 : 4,
        shape.kind === "boolean" ? code.select(operand, 1, 0) : operand,
      );
    }
    if (shape.kind === "list" && isArray(value)) {
      this.#add(at, "add", 4, lengthOf(value));
      return forEachItem(attempt, `sink ${at}`, value, item => this.add(shape.item, item, at + 1));
    }
    // What is left here without its shape's kind cannot fit, so this code is never reached.
    if (
      !("items" in shape) ||
      !("cells" in value || value.kind === "list") ||
      ("cells" in value && value.cells.length < shape.items.length)
    )
      return;
    for (const [item, part, its] of this.#parts(shape, value, at)) this.add(item, part(), its);
  }
}

/** With `orLeave`, a record that cannot be added straight away is left to the plain loop. */
export function encode(attempt: Attempt, encoder: Operand, appender: Appender, record: Value, orLeave = false): void {
  const { code } = attempt;
  const isExpected = code.binary(code.load("any", encoder, "appender"), "===", constant(appender));
  const appending = new Appending(attempt, code.load("any", encoder, "columns"), orLeave);
  const addDirectly = (): void => {
    appending.bytes = code.declare("int", 0);
    appending.add(appender.shape, record, 0);
    code.method("any", "writes", encoder, "added", code.now(appending.bytes));
  };
  const fits = code.all(isExpected, appending.fits(appender.shape, record, 0));
  if (orLeave) {
    attempt.guard(code.all(code.load("boolean", encoder, "hasRoom"), fits));
    return addDirectly();
  }
  code.if(fits, addDirectly, () => {
    code.method("any", "writes", encoder, "add", snapshot(attempt, record));
  });
}
