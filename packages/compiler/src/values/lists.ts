// Reading arrays, of whichever kind.
import type { Label, Operand } from "../ir/nodes.ts";
import { constant, isNumeric, literal } from "../ir/operands.ts";
import { lengthOf, newList, newTuple, newView } from "./aggregates.ts";
import type { Attempt } from "./attempt.ts";
import { expect, hasType, present } from "./conversions.ts";
import { real } from "./making.ts";
import { choose } from "./storage.ts";
import { ABSENT, type List, read, type Site, scalar, type Text, type Tuple, typeOf, type Value } from "./value.ts";

/** Up to this many items of a tuple get a copy each of the code that handles them. */
export const MAX_UNROLLED = 64;
/** Past this many statements nothing more is unrolled, since V8 does not optimise a huge function. */
const UNROLLING_BUDGET = 1200;

export const mayUnroll = ({ code }: Attempt): boolean => code.size < UNROLLING_BUDGET;

function tupleItem(attempt: Attempt, site: Site, { cells }: Tuple, index: Operand, first = 0): Value {
  // The index is within the length, so code that asks for any other is never reached.
  if (index.kind === "literal") return read(cells[index.value as number] ?? attempt.giveUp());
  if (first >= cells.length - 1) return cells.length > 0 ? read(cells[first]) : attempt.giveUp();
  const rest = (): Value => tupleItem(attempt, site, { cells } as Tuple, index, first + 1);
  return choose(attempt, `${site} item`, attempt.code.binary(index, "===", first), () => read(cells[first]), rest);
}

/** Any array as a list. Of a real one, a hole reads as undefined. */
export function listOf(attempt: Attempt, site: Site, given: Value): List {
  const { code } = attempt;
  const value = present(attempt, given);
  if (value.kind === "list") return value;
  if (value.kind === "tuple") {
    return {
      kind: "list",
      sites: [],
      length: () => lengthOf(value),
      at: index => tupleItem(attempt, site, value, index),
    };
  }
  if (typeOf(value) !== "array" && typeOf(value) !== "any") attempt.refuse("takes for an array what is none");
  const array = expect(attempt, value, "array");
  attempt.willRead(value);
  const type = (value.kind === "scalar" && value.items) || "any";
  return {
    kind: "list",
    sites: [],
    length: () => code.load("int", array, "length"),
    at: index => scalar(code.load(type, array, index)),
  };
}

function characterAt({ code }: Attempt, { source, start }: Text, index: Operand): Text {
  return { kind: "text", source, start: code.plus(start, index), end: code.plus(code.plus(start, index), 1) };
}

export const charactersOf = (attempt: Attempt, site: Site, text: Text): Value =>
  newView(attempt, site, attempt.code.minus(text.end, text.start), index => characterAt(attempt, text, index));

/** The character at a number, while the guess holds that there is one. */
export function guessedCharacter(attempt: Attempt, site: Site, text: Text, number: Value): Text | undefined {
  if (!isNumeric(typeOf(number)) || !attempt.guesses(site)) return undefined;
  const { code } = attempt;
  const given = real(attempt, number);
  const index = given.type === "int" ? given : code.binary(given, "|", 0);
  const isWithin = code.all(code.binary(index, ">=", 0), code.binary(index, "<", code.minus(text.end, text.start)));
  attempt.guard(code.all(code.binary(index, "===", given), isWithin), site);
  return characterAt(attempt, text, index);
}

/** What `for…of` would go over, as an array or a sequence. */
export function iterated(attempt: Attempt, site: Site, given: Value): Value {
  const { code } = attempt;
  const value = present(attempt, given);
  const type = typeOf(value);
  if (type === "array" || value.kind === "sequence") return value;
  if (value.kind === "text") return charactersOf(attempt, `${site} characters`, value);
  if (type !== "set" && type !== "map" && type !== "string" && type !== "any")
    attempt.refuse("iterates over an object");
  const operand = real(attempt, value);
  if (type === "any" && attempt.guesses(site)) {
    attempt.guard(hasType(attempt, operand, "array"), site);
    return { ...scalar(code.narrow(operand, "array")), isOwn: value.kind === "scalar" && value.isOwn };
  }
  if (type === "any")
    attempt.guard(
      code.any(...(["array", "set", "map", "string"] as const).map(each => hasType(attempt, operand, each))),
    );
  attempt.willRead(value);
  const items = code.method("array", "reads", constant(Array), "from", operand);
  return { ...scalar(items), ...(type === "string" ? { items: "string" } : { itemsOf: operand }) };
}

/** For code that runs between the items of what `iterated` gave. */
export function goingThrough({ iterating }: Attempt, items: Value, build: () => void): void {
  const depth = iterating.length;
  if (items.kind === "scalar" && items.itemsOf) iterating.push(items.itemsOf);
  try {
    build();
  } finally {
    iterating.length = depth;
  }
}

export const isShortTuple = (value: Value): value is Tuple =>
  value.kind === "tuple" && !value.length && value.cells.length <= MAX_UNROLLED;

export interface Iteration {
  /** As the methods of arrays do. A hole then leaves the record to the user's function. */
  skipsHoles?: boolean;
  /** Whether `visit` may break to the label. */
  breaks?: boolean;
  /** How often the code of `visit` may stand. */
  maxCopies?: number;
}

/** Adds the code of `visit` for each item of an array, which must keep its length meanwhile. */
export function forEachItem(
  attempt: Attempt,
  site: Site,
  given: Value,
  visit: (item: Value, index: Operand, end: Label) => void,
  { skipsHoles, breaks, maxCopies = MAX_UNROLLED }: Iteration = {},
): void {
  const { code } = attempt;
  const array = present(attempt, given);
  if (array.kind === "sequence") {
    if (array.freshIn !== code.body) attempt.refuse("goes through an iterator twice, or far from where it is made");
    array.freshIn = undefined;
    const count = code.declare("int", 0);
    const visitAll = (end?: Label): void =>
      array.each(item => {
        const index = code.now(count);
        code.assign(count, code.plus(index, 1));
        visit(item, index, end!);
      });
    return breaks ? code.block(visitAll) : visitAll();
  }
  if (isShortTuple(array) && (array.cells.length <= 1 || (array.cells.length <= maxCopies && mayUnroll(attempt)))) {
    const visitAll = (end?: Label): void => array.cells.forEach((cell, i) => void visit(read(cell), literal(i), end!));
    return breaks ? code.block(visitAll) : visitAll();
  }
  const list = listOf(attempt, site, array);
  const length = list.length();
  const { realChanges } = attempt;
  const changes = realChanges.length;
  code.count(0, length, (index, end) => {
    const item = list.at(index);
    if (
      skipsHoles &&
      array.kind !== "list" &&
      array.kind !== "tuple" &&
      item.kind === "scalar" &&
      typeOf(item) === "any"
    ) {
      attempt.guard(code.binary(item.operand, "!==", literal(undefined)));
    }
    goingThrough(attempt, array, () => visit(item, index, end));
    const mayChange =
      array.kind === "scalar"
        ? realChanges.length > changes
        : list.sites.some(each => attempt.decisions.has(each, "changes"));
    if (mayChange) attempt.guard(code.binary(list.length(), "===", length));
  });
}

/** A new array of what `change` makes of each item. A short one stays a tuple. */
export function mapped(
  attempt: Attempt,
  site: Site,
  given: Value,
  change: (item: Value, index: Operand) => Value,
  iteration?: Iteration,
): Value {
  const array = present(attempt, given);
  if (isShortTuple(array) && mayUnroll(attempt)) {
    return newTuple(
      attempt,
      site,
      array.cells.map((cell, index) => change(read(cell), literal(index))),
    );
  }
  return newList(attempt, site, add =>
    forEachItem(attempt, site, array, (item, index) => add(change(item, index)), iteration),
  );
}

/** `array[index]`, for a whole number. It guesses that the index is within the array. */
export function itemAt(attempt: Attempt, site: Site, array: Value, index: Operand): Value {
  const { code } = attempt;
  const list = listOf(attempt, site, array);
  const isWithin = code.all(code.binary(index, ">=", 0), code.binary(index, "<", list.length()));
  if (array.kind === "tuple" && index.kind === "literal" && (index.value as number) >= array.cells.length)
    return ABSENT;
  if (isWithin.kind === "literal" || !attempt.guesses(site))
    return choose(
      attempt,
      site,
      isWithin,
      () => list.at(index),
      () => ABSENT,
    );
  attempt.guard(isWithin, site);
  return list.at(index);
}
