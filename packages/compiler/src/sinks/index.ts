// Where a compiled loop puts its records. Each kind names the members that the sink, the loop's third argument, has.

import { type Appender, copyRecord, KEY_BATCH, type NumberTree, widthOf } from "#records";
import type { Input, Operand } from "../ir/nodes.ts";
import { constant, isPrimitive } from "../ir/operands.ts";
import { pairOf } from "../steps.ts";
import { newTuple } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { rangeOf } from "../values/conversions.ts";
import { isAllPrimitives, layoutOf } from "../values/layout.ts";
import { real, snapshot } from "../values/making.ts";
import { unjoined } from "../values/texts.ts";
import { isNullishLiteral, read, scalar, typeOf, type Value, withoutMaybe } from "../values/value.ts";
import { encode } from "./encoding.ts";
import { hashOf, isSimpleKey, stageKey } from "./keys.ts";
import { storeTree } from "./numbers.ts";

export type SinkPlan =
  /** An array, for whatever is not compiled to take the records from. */
  | { kind: "array" }
  /** `add()`. */
  | { kind: "count" }
  /**
   * The sink is an encoder (`one`), or has `nextEncoder()` (`turns`) or `encoderFor(key)`. It also has
   * `encoderForHash(hash)` (`hash`) or `encoderForText(source, view, start, end)` (`range`). Or it is a
   * `FlatRows` (`flat`).
   */
  | { kind: "encode"; by: "one" | "flat" | "turns" | "hash" | "range"; appender: Appender }
  /**
   * `addPair(key, value)`. While the sink's `mode` is this plan, a key can also be staged in its `table`. The value goes
   * into `values`, followed by `staged()`; or, as a `tree`, into `numbers`, followed by `flush()` once the batch is full.
   */
  | { kind: "combine"; tree?: NumberTree }
  /** A record goes into `numbers` at the row `staged`, followed by `flush()` once the batch is full; or else to `add`. */
  | { kind: "fold"; tree: NumberTree };

/** A record that gives more than this is left to the user's functions, which need not hold them all. */
const MAX_ARRAY_RECORDS = 2 ** 16;

function encoderFor(attempt: Attempt, sink: Input, by: "hash" | "range", key: Value): Operand {
  const ask = (method: string, ...args: Operand[]): Operand =>
    attempt.code.method("any", "writes", sink, method, ...args);
  if (by === "hash" && isSimpleKey(key)) return ask("encoderForHash", hashOf(attempt, key));
  if (by === "range" && key.kind === "text") return ask("encoderForText", key.source, ...rangeOf(attempt, key));
  return ask("encoderFor", snapshot(attempt, key));
}

/** A value that nothing else refers to. */
function owned(attempt: Attempt, value: Value): Operand {
  const fresh = (part: Value): boolean =>
    "cells" in part
      ? !part.made && part.cells.every(cell => !cell.holder && fresh(cell.value))
      : isAllPrimitives(layoutOf(part));
  const operand = snapshot(attempt, value);
  return fresh(value) ? operand : attempt.code.call("any", "reads", copyRecord, operand);
}

/** Whether all of a value that could be changed was made by later steps than this. */
function isMadeAfter(step: number, value: Value): boolean {
  if (!("cells" in value)) return isPrimitive(typeOf(withoutMaybe(value))) || isNullishLiteral(value);
  return (
    value.cells.length > 0 && value.cells.every(cell => (cell.step ?? step) > step && isMadeAfter(step, read(cell)))
  );
}

function combine(attempt: Attempt, sink: Input, plan: SinkPlan & { kind: "combine" }, key: Value, value: Value): void {
  const { code } = attempt;
  const { tree } = plan;
  const call = (method: string, ...args: Operand[]): void => void code.method("any", "writes", sink, method, ...args);
  const addPair = (): void => call("addPair", snapshot(attempt, key), owned(attempt, value));
  if (tree && key.kind === "scalar" && typeOf(key) === "any" && key.operand.kind !== "literal") {
    // A key that was read from a real object is mostly one of these, and then the value need not be made.
    const ifIs = (type: "string" | "number", otherwise: () => void): void =>
      code.if(
        code.isTypeOf(key.operand, type),
        () => combine(attempt, sink, plan, scalar(code.narrow(key.operand, type)), value),
        otherwise,
      );
    return ifIs("string", () => ifIs("number", addPair));
  }
  if (!isSimpleKey(key, true)) return addPair();
  const table = code.part("any", sink, "table");
  const count = (): Operand => code.load("int", code.part("any", table, "sought"), "count");
  const isInMode = code.binary(code.load("any", sink, "mode"), "===", constant(plan));
  const index = count();
  if (!tree) {
    const staged = (): void => {
      code.store(code.part("any", sink, "values"), index, owned(attempt, value));
      call("staged");
    };
    return stageKey(attempt, table, key, isInMode, staged, addPair);
  }
  const first = code.binary(index, "*", widthOf(tree), "int");
  const fits = storeTree(attempt, tree, value, (offset, number) =>
    code.store(code.part("any", sink, "numbers"), code.plus(first, offset), number),
  );
  const flushIfFull = (): void => code.if(code.binary(index, "===", KEY_BATCH - 1), () => call("flush"));
  stageKey(attempt, table, key, code.all(isInMode, fits), flushIfFull, addPair);
}

function fold(attempt: Attempt, sink: Input, tree: NumberTree, record: Value): void {
  const { code } = attempt;
  const index = code.load("int", sink, "staged");
  const first = code.binary(index, "*", widthOf(tree), "int");
  const fits = storeTree(attempt, tree, record, (offset, number) =>
    code.store(code.part("any", sink, "numbers"), code.plus(first, offset), number),
  );
  const staged = (): void => {
    code.store(sink, "staged", code.plus(index, 1));
    code.if(code.binary(index, "===", KEY_BATCH - 1), () => void code.method("any", "writes", sink, "flush"));
  };
  code.if(fits, staged, () => void code.method("any", "writes", sink, "add", owned(attempt, record)));
}

/** A key that was joined, as by a template, is hashed and compared as bytes. */
function keyedPair(attempt: Attempt, record: Value): [key: Value, value: Value] {
  const [key, value] = pairOf(attempt, "sink", record);
  return [unjoined(attempt, "sink key", key), value];
}

/** Adds the code that delivers one record. No guard follows anything that the sink can see. */
export function deliver(attempt: Attempt, plan: SinkPlan, sink: Input, record: Value): void {
  const { code } = attempt;
  switch (plan.kind) {
    case "count":
      return void code.method("any", "writes", sink, "add");
    case "array":
      attempt.sharesObjects ||= !isAllPrimitives(layoutOf(record));
      if (attempt.branching && !isMadeAfter(attempt.branching.step, record))
        attempt.readsResultsFrom = attempt.branching.from;
      attempt.guard(code.binary(code.load("int", sink, "length"), "<", MAX_ARRAY_RECORDS));
      return void code.method("any", "writes", sink, "push", real(attempt, record));
    case "combine":
      return combine(attempt, sink, plan, ...keyedPair(attempt, record));
    case "fold":
      return fold(attempt, sink, plan.tree, record);
    case "encode": {
      const { by, appender } = plan;
      if (by === "flat") return encode(attempt, sink, appender, record, true);
      if (by === "one" || by === "turns")
        return encode(
          attempt,
          by === "one" ? sink : code.method("any", "writes", sink, "nextEncoder"),
          appender,
          record,
        );
      const [key, value] = keyedPair(attempt, record);
      return encode(
        attempt,
        encoderFor(attempt, sink, by, key),
        appender,
        newTuple(attempt, "sink pair", [key, value]),
      );
    }
  }
}
