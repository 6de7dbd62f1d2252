// The methods of strings. Those that find, cut or change case work on a text's bytes, and the rest make the string first.

import type { Operand } from "../ir/nodes.ts";
import { constant, literal, ownConstant } from "../ir/operands.ts";
import { Chunk } from "../support/chunk.ts";
import { ChunkSplitter, MAX_ITEMS, splitString, splitText } from "../support/splitters.ts";
import { findText, isLatin1, trimmedEnd, trimmedStart } from "../support/text.ts";
import { newView } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { asText, rangeOf, toInt } from "../values/conversions.ts";
import { charactersOf, guessedCharacter } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { andThen, hasWordingAt, sizeOf } from "../values/operators.ts";
import { newText } from "../values/texts.ts";
import { isAbsent, literalOf, primitive, type Scalar, scalar, type Text, typeOf, type Value } from "../values/value.ts";
import { allOf, type BuiltIn, type Call, native, throwing } from "./definition.ts";
import { splitByPattern } from "./regexps.ts";

/** `fast` takes a text, and gives nothing for arguments that it does not handle. */
const onBytes =
  (fast: (call: Call, text: Text) => Value | undefined, otherwise: BuiltIn): BuiltIn =>
  call =>
    (call.self.kind === "text" && fast(call, call.self)) || otherwise(call);

/** The only argument, if it is a literal of Latin-1 that is not empty. */
function wordingOf({ args }: Call): string | undefined {
  return args.length === 1 && asText(args[0])
    ? (literalOf(args[0])?.value as string | undefined) || undefined
    : undefined;
}

const isWhole = (value: Value | undefined): boolean => isAbsent(value) || ["int", "number"].includes(typeOf(value!));

/** Where an argument of `slice` points, in something of that size. */
export function sliceIndex(attempt: Attempt, given: Value | undefined, size: Operand, byDefault: Operand): Operand {
  if (isAbsent(given)) return byDefault;
  const { code } = attempt;
  const index = toInt(attempt, given!);
  const fromEnd = code.call("int", "none", Math.max, code.plus(size, index), 0);
  return code.select(code.binary(index, "<", 0), fromEnd, code.call("int", "none", Math.min, index, size));
}

const cut = ({ code }: Attempt, text: Text, from: Operand, to: Operand): Text => ({
  ...text,
  start: code.plus(text.start, from),
  end: code.plus(text.start, to),
});

function slice({ attempt, args }: Call, text: Text): Value | undefined {
  if (!isWhole(args[0]) || !isWhole(args[1])) return undefined;
  const size = sizeOf(attempt, text);
  const [from, to] = [sliceIndex(attempt, args[0], size, literal(0)), sliceIndex(attempt, args[1], size, size)];
  return cut(attempt, text, from, attempt.code.call("int", "none", Math.max, from, to));
}

function substring({ attempt, args }: Call, text: Text): Value | undefined {
  if (!isWhole(args[0]) || !isWhole(args[1])) return undefined;
  const { code } = attempt;
  const size = sizeOf(attempt, text);
  const clamped = (given: Value): Operand =>
    code.call("int", "none", Math.min, code.call("int", "none", Math.max, toInt(attempt, given), 0), size);
  const [a, b] = [isAbsent(args[0]) ? literal(0) : clamped(args[0]), isAbsent(args[1]) ? size : clamped(args[1])];
  return cut(attempt, text, code.call("int", "none", Math.min, a, b), code.call("int", "none", Math.max, a, b));
}

const trimming = (isStart: boolean, isEnd: boolean): BuiltIn =>
  onBytes(({ attempt }, text) => {
    const [view] = rangeOf(attempt, text);
    const start = isStart ? attempt.code.call("int", "none", trimmedStart, view, text.start, text.end) : text.start;
    return {
      ...text,
      start,
      end: isEnd ? attempt.code.call("int", "none", trimmedEnd, view, start, text.end) : text.end,
    };
  }, native("string"));

const matchingEnd = (isStart: boolean): BuiltIn =>
  onBytes((call, text) => {
    const [{ attempt }, wording] = [call, wordingOf(call)];
    if (!wording) return undefined;
    const hasRoom = attempt.code.binary(sizeOf(attempt, text), ">=", wording.length);
    const at = isStart ? text.start : attempt.code.minus(text.end, wording.length);
    return scalar(andThen(attempt, hasRoom, () => hasWordingAt(attempt, rangeOf(attempt, text)[0], at, wording)));
  }, native("boolean"));

function indexOf(call: Call, text: Text): Scalar | undefined {
  const { attempt, args } = call;
  if (!wordingOf(call)) return undefined;
  return scalar(
    attempt.code.call("int", "none", findText, ...rangeOf(attempt, text), ...rangeOf(attempt, asText(args[0])!)),
  );
}

const charAt = ({ attempt, site, args: [index = primitive(0)] }: Call, text: Text): Text | undefined =>
  guessedCharacter(attempt, site, text, index);

function charCodeAt(call: Call, text: Text): Value | undefined {
  const { attempt } = call;
  const character = charAt(call, text);
  return (
    character && scalar(attempt.code.method("int", "none", rangeOf(attempt, text)[0], "getUint8", character.start))
  );
}

/** Changes the case of a text byte by byte, by a table that the real method fills. */
function changingCase(method: "toLowerCase" | "toUpperCase"): BuiltIn {
  const table = Int16Array.from({ length: 256 }, (_, code) => {
    const changed = String.fromCharCode(code)[method]();
    return changed.length === 1 && isLatin1(changed) ? changed.charCodeAt(0) : -1;
  });
  return onBytes(
    ({ attempt, site }, text) => newText(attempt, site, ["addMapped", constant(table), ...rangeOf(attempt, text)]),
    native("string"),
  );
}

function countPieces({ attempt, self }: Call, ends: Operand, separator: string): Operand {
  const { code } = attempt;
  if (self.kind !== "text") return code.call("int", "reads", splitString, ends, real(attempt, self), separator);
  const byte = separator.charCodeAt(0);
  if (self.source.kind !== "constant" || !(self.source.make() instanceof Chunk) || byte === 0) {
    return code.call("int", "reads", splitText, ends, ...rangeOf(attempt, self), byte);
  }
  const splitter = ownConstant(() => new ChunkSplitter(Chunk.only, byte));
  return code.method("int", "reads", splitter, "split", ends, constant(Chunk.only.places), self.start, self.end);
}

function split(call: Call): Value {
  const { attempt, site, args } = call;
  const { code } = attempt;
  const separator = args.length === 1 && literalOf(args[0])?.value;
  if (separator === "" && call.self.kind === "text") return charactersOf(attempt, site, call.self);
  if (typeof separator !== "string" || separator === "") return splitByPattern(call);
  attempt.gains = true;
  const self =
    call.self.kind === "text" && wordingOf(call)?.length === 1 ? call.self : scalar(real(attempt, call.self));
  const ends = ownConstant(() => new Int32Array(MAX_ITEMS + 2));
  const count = countPieces({ ...call, self }, ends, separator);
  attempt.guard(code.binary(count, ">", 0));
  return newView(attempt, site, count, index => {
    const [start, end] = [
      code.plus(code.load("int", ends, index), separator.length),
      code.load("int", ends, code.plus(index, 1)),
    ];
    return self.kind === "text"
      ? { ...self, start, end }
      : scalar(code.method("string", "none", self.operand, "slice", start, end));
  });
}

export const STRING_METHODS: Record<string, BuiltIn> = {
  ...allOf("substr concat toWellFormed", native("string")),
  ...allOf("padStart padEnd repeat normalize toLocaleLowerCase toLocaleUpperCase", throwing("string")),
  ...allOf("at codePointAt", native("any")),
  ...allOf("toString valueOf", ({ self }) => self),
  toLowerCase: changingCase("toLowerCase"),
  toUpperCase: changingCase("toUpperCase"),
  lastIndexOf: native("int"),
  localeCompare: call => (call.args.length === 1 ? native("int") : throwing("int"))(call),
  slice: onBytes(slice, native("string")),
  substring: onBytes(substring, native("string")),
  charAt: onBytes(charAt, native("string")),
  charCodeAt: onBytes(charCodeAt, native("number")),
  trim: trimming(true, true),
  trimStart: trimming(true, false),
  trimEnd: trimming(false, true),
  startsWith: matchingEnd(true),
  endsWith: matchingEnd(false),
  indexOf: onBytes(indexOf, native("int")),
  includes: onBytes((call, text) => {
    const index = indexOf(call, text);
    return index && scalar(call.attempt.code.binary(index.operand, ">=", 0));
  }, native("boolean")),
  split,
};
