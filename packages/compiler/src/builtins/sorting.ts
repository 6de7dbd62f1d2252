import type { Operand } from "../ir/nodes.ts";
import { constant, literal } from "../ir/operands.ts";
import { type KeyColumn, Sorter } from "../support/sorter.ts";
import { MAX_ITEMS } from "../support/splitters.ts";
import { newList, newView } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { expect, isNullish, toNumber } from "../values/conversions.ts";
import { forEachItem, listOf } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { typeName } from "../values/operators.ts";
import { append, newMemoryList } from "../values/storage.ts";
import { inBytes } from "../values/texts.ts";
import { isAbsent, type List, type Site, scalar, type Text, typeOf, type Value } from "../values/value.ts";
import { changeable, isFixed } from "./arrays.ts";
import type { BuiltIn, Call, SortKey } from "./definition.ts";

const AS_TEXT: SortKey[] = [{ by: "text", isDescending: false, of: item => item }];

/** The key as a number or a string. What `<` compares is taken for a number, and failing that for a string. */
function keyOperand(attempt: Attempt, site: Site, { by }: SortKey, value: Value): Operand {
  const { code } = attempt;
  const mayBeEither = by === "order" && typeName(value) === undefined;
  if (mayBeEither && attempt.guesses(site)) attempt.guard(code.isTypeOf(real(attempt, value), "number"), site);
  const isString =
    by === "text" ||
    by === "collation" ||
    (by === "order" && (mayBeEither ? !attempt.guesses(site) : typeOf(value) === "string"));
  if (isString) return expect(attempt, value, "string");
  const number =
    by === "difference" || (by === "order" && typeOf(value) === "date")
      ? toNumber(attempt, value)
      : expect(attempt, value, "number");
  // NaN is in no order. Two equal infinities have NaN for their difference, which a sort takes for 0.
  if (number.type !== "int") attempt.guard(code.binary(number, "===", number));
  return number;
}

/** Gives a new column, having added the code that stores a key at its `index`. */
function storedKey(attempt: Attempt, site: Site, key: SortKey, value: Value, index: Operand): KeyColumn {
  const order = { isDescending: key.isDescending, isCollated: key.by === "collation" };
  const stored = <Keys extends object>(keys: Keys, operand: Operand): Keys => {
    attempt.code.store(constant(keys), index, operand);
    return keys;
  };
  const ofText = (text: Text): KeyColumn => {
    const [starts, ends] = [text.start, text.end].map(place => stored(new Int32Array(MAX_ITEMS), place));
    return { kind: "texts", ...order, keys: { sources: stored([], text.source), starts, ends } };
  };
  if (value.kind === "text" && key.by !== "difference" && key.by !== "number") return ofText(value);
  const operand = keyOperand(attempt, site, key, value);
  // One copy of a string costs less than the calls that would compare it.
  const copy = operand.type === "string" && inBytes(attempt, `${site} bytes`, scalar(operand));
  if (copy) return ofText(copy);
  return operand.type === "string"
    ? { kind: "strings", ...order, keys: stored([], operand) }
    : { kind: "numbers", ...order, keys: stored(new Float64Array(MAX_ITEMS), operand) };
}

/** Sorts the places of a list, and gives the array that then holds them. */
function sortedPlaces(call: Call, list: List, length: Operand): Operand {
  const { attempt, site, args } = call;
  const { code } = attempt;
  const keys =
    (isAbsent(args[0]) ? AS_TEXT : call.sortKeysOf(args[0])) ??
    attempt.refuse("sorts by a comparator that is not a plain order of keys", "order");
  const columns: KeyColumn[] = [];
  const { changes } = attempt;
  attempt.gains = true;
  attempt.guard(code.binary(length, "<=", MAX_ITEMS));
  code.count(0, length, index => {
    const item = list.at(index);
    // A sort puts undefined last, without asking.
    attempt.guard(code.unary("!", isNullish(attempt, item)));
    for (const [place, key] of keys.entries()) {
      columns.push(storedKey(attempt, `${site} key ${place}`, key, key.of(item), index));
    }
  });
  if (attempt.changes !== changes) attempt.refuse("changes something while it sorts");
  const sorter = new Sorter(columns);
  const hasTies = code.method("boolean", "writes", constant(sorter), "sort", length);
  attempt.guard(keys.some(key => key.refusesTies) ? code.unary("!", hasTies) : literal(true));
  return constant(sorter.order);
}

function toSorted(call: Call): Value {
  const { attempt, site, self } = call;
  const { code } = attempt;
  const list = listOf(attempt, site, self);
  const length = list.length();
  const places = sortedPlaces(call, list, length);
  const at = (index: Operand): Value => list.at(code.load("int", places, index));
  return isFixed(attempt, self)
    ? newView(attempt, site, length, at)
    : newList(attempt, site, add => code.count(0, length, index => add(at(index))));
}

function sort(call: Call): Value {
  const { attempt, site, self } = call;
  const { code } = attempt;
  const target = changeable(attempt, self);
  const before = newMemoryList(attempt, `${site} before`);
  forEachItem(attempt, site, self, item => append(attempt, before, item));
  const length = before.length();
  const places = sortedPlaces(call, before, length);
  code.count(0, length, index => {
    const item = before.at(code.load("int", places, index));
    if (target) target.memory.set(index, item);
    else code.store(real(attempt, self), index, real(attempt, item));
  });
  return self;
}

export const SORTING_METHODS: Record<string, BuiltIn> = { sort, toSorted };
