// Making texts. A new text lies in the procedure's scratch, under the guess that it is Latin-1 and
// fits there. Where that guess has been dropped, these give nothing and the caller makes a string.
import type { Given } from "../ir/builder.ts";
import { constant, variable } from "../ir/operands.ts";
import { ScratchText } from "../support/scratch-text.ts";
import type { Attempt } from "./attempt.ts";
import { asText, rangeOf } from "./conversions.ts";
import { literalOf, type Scalar, type Site, type Text, type Value } from "./value.ts";

/** One of the methods of `ScratchText`, with its arguments after the first. */
export type Addition = [method: keyof ScratchText & `add${string}`, ...args: Given[]];

export function newText(attempt: Attempt, guess: Site, ...additions: Addition[]): Text | undefined {
  if (!attempt.guesses(guess)) return undefined;
  const { code, compilation } = attempt;
  const source = constant((compilation.scratch ??= new ScratchText()));
  if (!attempt.scratchEnd) attempt.recordVariables.push((attempt.scratchEnd = variable("int", true)));
  const start = code.now(attempt.scratchEnd);
  const end = additions.reduce(
    (at, [method, ...args]) => code.method("int", "writes", source, method, at, ...args),
    start,
  );
  attempt.guard(code.binary(end, ">=", 0), guess);
  code.assign(attempt.scratchEnd, end);
  attempt.gains = true;
  return { kind: "text", source, start, end };
}

function additionOf(attempt: Attempt, piece: Text | Scalar): Addition {
  const text = asText(piece);
  const wording = literalOf(piece)?.value as string | undefined;
  if (text && wording?.length === 1) return ["addByte", wording.charCodeAt(0)];
  if (text) return ["addText", ...rangeOf(attempt, text)];
  const { operand } = piece as Scalar;
  return [operand.type === "string" ? "addString" : "addNumber", operand];
}

/** For a value of the type `string`. One that was joined is written piece by piece, and so never made. */
export function inBytes(attempt: Attempt, guess: Site, value: Value): Text | undefined {
  if (value.kind !== "scalar") return asText(value);
  return newText(attempt, guess, ...(value.pieces ?? [value]).map(piece => additionOf(attempt, piece)));
}

/** A string that was joined, as a text. V8 would make a tree of its pieces, and copy them when it is first read. */
export const unjoined = (attempt: Attempt, guess: Site, value: Value): Value =>
  (value.kind === "scalar" && value.pieces && inBytes(attempt, guess, value)) || value;

/** The same for an item of a list, and for the strings in one that has just been put together, such as a pair's key. */
export function unjoinedItem(attempt: Attempt, guess: Site, item: Value): Value {
  if (!("cells" in item) || item.made) return unjoined(attempt, guess, item);
  for (const cell of item.cells) {
    const isNew = cell.home === attempt.code.body && !cell.holder;
    if (isNew) cell.value = unjoined(attempt, guess, cell.value);
  }
  return item;
}
