// A key that has not been made: its partition hash, and its bytes in a table. Both must be what the engine gets from
// the real key, so that it does not matter which way a record went.
import {
  addFieldHash,
  chainHashes,
  FIRST_HASH,
  hashNumber,
  hashString,
  hashText,
  hashValue,
  KEY_TAGS,
  MAX_HEAD_CHARACTERS,
} from "#records";
import type { Operand } from "../ir/nodes.ts";
import { constant, isNumeric, isPrimitive, literal } from "../ir/operands.ts";
import type { Attempt } from "../values/attempt.ts";
import { isInt, rangeOf } from "../values/conversions.ts";
import { snapshot } from "../values/making.ts";
import { sizeOf } from "../values/operators.ts";
import { isNullishLiteral, read, typeOf, type Value } from "../values/value.ts";

/** Deeper keys are opaque to a table. */
const MAX_DEPTH = 6;

const isUnknown = (value: Value): boolean => value.kind === "scalar" && value.operand.type === "any";

const isPuttable = (part: unknown): boolean =>
  typeof part === "string" || typeof part === "boolean" || (typeof part === "number" && !Object.is(part, -0));

/** Whether a key is a fixed tree of primitives. `stageKey` also takes parts of unknown type, which it tests. */
export function isSimpleKey(key: Value, mayTest = false, depth = 0): boolean {
  if (mayTest && depth > 0 && isUnknown(key)) return true;
  if (key.kind === "maybe") return isPrimitive(typeOf(key.value));
  if (key.kind !== "tuple" && key.kind !== "fields") return isPrimitive(typeOf(key)) || isNullishLiteral(key);
  const isPlain = key.kind === "tuple" ? !key.length : !key.prototype && !key.names.includes("constructor");
  return isPlain && depth < MAX_DEPTH && key.cells.every(cell => isSimpleKey(read(cell), mayTest, depth + 1));
}

/** For a simple key. The bits are still to be mixed. */
export function hashOf(attempt: Attempt, key: Value): Operand {
  const { code } = attempt;
  if (key.kind === "text") return code.call("int", "none", hashText, ...rangeOf(attempt, key));
  if (key.kind === "tuple" || key.kind === "fields") {
    return key.cells.reduce<Operand>((hash, cell, index) => {
      const own = hashOf(attempt, read(cell));
      if (key.kind === "tuple") return code.call("int", "none", chainHashes, hash, own);
      return code.call("int", "none", addFieldHash, hash, hashString(key.names[index]), own);
    }, literal(FIRST_HASH));
  }
  const operand = snapshot(attempt, key);
  if (operand.type === "int") return operand;
  if (operand.type === "any" || operand.type === "boolean") return code.call("int", "none", hashValue, operand, 0);
  return code.call("int", "none", operand.type === "string" ? hashString : hashNumber, operand);
}

/** The most that a part takes, besides what `putPrimitive` makes room for itself. */
const MAX_PART_BYTES = KEY_TAGS.SHORT_LATIN1 + 8;

interface Putting {
  tests: Operand[];
  parts: number;
  put(writer: Operand, at: Operand): Operand;
}

function puttingOf(attempt: Attempt, table: Operand, key: Value): Putting {
  const { code } = attempt;
  const putting = (method: string, args: () => Operand[], ...tests: Operand[]): Putting => ({
    tests,
    parts: 1,
    put: (writer, at) => code.method("int", "writes", writer, method, at, ...args()),
  });
  if (key.kind === "text") {
    return putting(
      "putText",
      () => rangeOf(attempt, key),
      code.binary(sizeOf(attempt, key), "<", KEY_TAGS.SHORT_LATIN1),
    );
  }
  if (key.kind !== "tuple" && key.kind !== "fields") {
    if (key.kind === "scalar" && isNumeric(key.operand.type))
      return putting("putInt", () => [key.operand], isInt(attempt, key.operand));
    const operand = snapshot(attempt, key);
    if (isUnknown(key) && !isNullishLiteral(key))
      return putting("putPrimitive", () => [operand], code.call("boolean", "none", isPuttable, operand));
    const mayBeMinusZero = key.kind === "maybe" && typeOf(key.value) === "number";
    return putting(
      "putPrimitive",
      () => [operand],
      mayBeMinusZero ? code.unary("!", code.call("boolean", "none", Object.is, operand, -0)) : literal(true),
    );
  }
  const tag =
    key.kind === "tuple"
      ? literal(KEY_TAGS.ARRAY)
      : attempt.oncePerCall(() => code.method("int", "reads", table, "tagOf", constant([...key.names])));
  const all = [
    putting("putTag", () => [tag], code.binary(tag, ">=", 0)),
    ...key.cells.map(cell => puttingOf(attempt, table, read(cell))),
    ...(key.kind === "tuple" ? [putting("putTag", () => [literal(KEY_TAGS.ARRAY_END)])] : []),
  ];
  return {
    tests: all.flatMap(each => each.tests),
    parts: all.reduce((sum, each) => sum + each.parts, 0),
    put: (writer, start) => all.reduce((at, each) => each.put(writer, at), start),
  };
}

/** Stages a simple key in a table, and then runs `staged`. For a rare one it runs `otherwise` in place of both. */
export function stageKey(
  attempt: Attempt,
  table: Operand,
  key: Value,
  canStage: Operand,
  staged: () => void,
  otherwise: () => void,
): void {
  const { code } = attempt;
  const batch = code.part("any", table, "sought");
  const add = (method: string, ...args: Operand[]): void => void code.method("any", "writes", batch, method, ...args);
  const { tests, parts, put } = puttingOf(attempt, table, key);
  const putWhole = (): void => {
    const writer = code.part("any", batch, "writer");
    add("addPut", put(writer, code.method("int", "writes", writer, "begin", parts * MAX_PART_BYTES)));
  };
  const stage = (): void => {
    if (key.kind === "text") {
      code.if(
        code.binary(sizeOf(attempt, key), "<=", MAX_HEAD_CHARACTERS),
        () => add("addShortText", ...rangeOf(attempt, key)),
        putWhole,
      );
    } else if (isNumeric(typeOf(key))) add("addInt", code.binary(snapshot(attempt, key), "|", 0));
    else if (typeOf(key) === "string") add("addString", snapshot(attempt, key));
    else putWhole();
    staged();
  };
  code.if(code.all(canStage, ...tests), stage, otherwise);
}
