// The methods of arrays. Each becomes a loop with its callback inside, over items that need not exist.

import type { Label, Operand } from "../ir/nodes.ts";
import { constant, isPrimitive, literal } from "../ir/operands.ts";
import { newList, newTuple, newView, willChange } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { isNullish, isTruthy, present, toInt, toText } from "../values/conversions.ts";
import { joined } from "../values/joining.ts";
import { forEachItem, isShortTuple, itemAt, listOf, mapped } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { strictlyEqual, typeName } from "../values/operators.ts";
import { append, assignCell, newCell, newHolder } from "../values/storage.ts";
import { inBytes, newText, unjoinedItem } from "../values/texts.ts";
import {
  ABSENT,
  isAggregate,
  type List,
  primitive,
  read,
  type Site,
  scalar,
  typeOf,
  type Value,
} from "../values/value.ts";
import { type BuiltIn, type Call, forEachArgument, variadic } from "./definition.ts";
import { sliceIndex } from "./strings.ts";

function each(call: Call, visit: (item: Value, index: Operand, end: Label) => void, breaks = false): void {
  call.attempt.gains = true;
  forEachItem(call.attempt, call.site, call.self, visit, { skipsHoles: true, breaks });
}

function callback({ attempt, invoke, args, self }: Call, item: Value, index: Operand): Value {
  if (args.length !== 1) attempt.refuse("gives an array's method a `this` for its callback");
  return invoke(args[0], item, scalar(index), self);
}

type Test = (call: Call, item: Value, index: Operand) => Operand;

const passes: Test = (call, item, index) => isTruthy(call.attempt, callback(call, item, index));
const fails: Test = (call, item, index) => call.attempt.code.unary("!", passes(call, item, index));

function isArgument({ attempt, site, args }: Call, item: Value): Operand {
  if (args.length !== 1) attempt.refuse("searches an array from an index");
  return strictlyEqual(attempt, site, item, args[0]);
}

/** Unlike `indexOf`, `includes` finds NaN. */
function isSameAsArgument(call: Call, item: Value): Operand {
  const { attempt, args } = call;
  const isEqual = isArgument(call, item);
  if ([item, args[0]].some(value => ![undefined, "number"].includes(typeName(value)))) return isEqual;
  const isNaNs = [item, args[0]]
    .map(value => real(attempt, value))
    .map(value => attempt.code.binary(value, "!==", value));
  return attempt.code.any(isEqual, attempt.code.all(...isNaNs));
}

/** Gives what `found` makes of the first item that meets the test. */
const search =
  (test: Test, found: (item: Value, index: Operand) => Value, otherwise: Value): BuiltIn =>
  call => {
    const { attempt, site } = call;
    const result = newHolder(attempt, site);
    result.write(otherwise);
    const stop = (item: Value, index: Operand, end: Label): void => {
      result.write(found(item, index));
      attempt.code.break(end);
    };
    each(call, (item, index, end) => attempt.code.if(test(call, item, index), () => stop(item, index, end)), true);
    return result.read();
  };

/** A search from the end. */
const searchBack =
  (found: (item: Value, index: Operand) => Value, otherwise: Value): BuiltIn =>
  call => {
    const { attempt, site, self } = call;
    const { code, changes } = attempt;
    const [list, result] = [listOf(attempt, site, self), newHolder(attempt, site)];
    const length = list.length();
    result.write(otherwise);
    code.count(0, length, (passed, end) => {
      const index = code.minus(code.minus(length, 1), passed);
      const item = list.at(index);
      code.if(passes(call, item, index), () => {
        result.write(found(item, index));
        code.break(end);
      });
    });
    if (attempt.changes !== changes) attempt.refuse("changes something while it searches");
    return result.read();
  };

function reduce(call: Call): Value {
  const { attempt, site, self, args, invoke } = call;
  const { code } = attempt;
  const hasStart = args.length > 1;
  const list = listOf(attempt, site, self);
  if (!hasStart) attempt.guard(code.binary(list.length(), ">", 0));
  const total = newCell(attempt, site, hasStart ? args[1] : list.at(literal(0)));
  each(call, (item, index) =>
    code.if(hasStart ? literal(true) : code.binary(index, ">", 0), () =>
      assignCell(attempt, total, invoke(args[0], read(total), item, scalar(index), self)),
    ),
  );
  return read(total);
}

/** Adds an array's items, or anything else as one item. */
function addFlattened(attempt: Attempt, site: Site, value: Value, add: (item: Value) => void): void {
  const addItems = (): void => forEachItem(attempt, site, value, add, { skipsHoles: true });
  if (typeOf(value) === "array") return addItems();
  if (typeName(value) !== undefined && value.kind !== "known") return add(value);
  const operand = real(attempt, value);
  attempt.code.if(attempt.code.isTypeOf(operand, "object"), addItems, () => add(value));
}

export const isFixed = ({ decisions }: Attempt, array: Value): boolean =>
  isAggregate(array) && array.sites.every(site => !decisions.has(site, "changes"));

/** The items at `indexOf(0)` and so on. They are copied unless the array can never change. */
function selection(
  { attempt, site, self }: Call,
  list: List,
  length: Operand,
  indexOf: (index: Operand) => Operand,
): Value {
  if (isFixed(attempt, self)) return newView(attempt, site, length, index => list.at(indexOf(index)));
  return newList(attempt, site, add =>
    attempt.code.count(0, length, index => {
      const item = list.at(indexOf(index));
      // It might be a hole, which the copy must keep.
      if (!isAggregate(self)) attempt.guard(attempt.code.binary(real(attempt, item), "!==", literal(undefined)));
      add(item);
    }),
  );
}

function slice(call: Call): Value {
  const { attempt, site, self, args } = call;
  const { code } = attempt;
  const list = listOf(attempt, site, self);
  const size = list.length();
  if (isShortTuple(self) && args.every(arg => arg.kind === "scalar" && arg.operand.kind === "literal")) {
    const bounds = args.map(arg => (real(attempt, arg) as Operand & { value: number }).value);
    return newTuple(attempt, site, self.cells.slice(...bounds).map(read));
  }
  const [from, to] = [sliceIndex(attempt, args[0], size, literal(0)), sliceIndex(attempt, args[1], size, size)];
  return selection(call, list, code.call("int", "none", Math.max, code.minus(to, from), 0), index =>
    code.plus(from, index),
  );
}

function join(call: Call): Value {
  const { attempt, self, args } = call;
  const { code } = attempt;
  const [given = ABSENT] = args;
  const items = isShortTuple(self) && typeOf(given) === "string" ? self.cells.map(read) : undefined;
  if (items?.every(item => isPrimitive(typeOf(item))))
    return joined(
      attempt,
      items.flatMap((item, index) => (index > 0 ? [given, item] : [item])),
    );
  const separator = code.select(strictlyEqual(attempt, call.site, given, ABSENT), ",", toText(attempt, given));
  const forEachPart = (add: (part: Value) => void): void =>
    each(call, (item, index) => {
      code.if(code.binary(index, ">", 0), () => add(scalar(separator)));
      code.if(code.unary("!", isNullish(attempt, item)), () => add(present(attempt, item)));
    });
  // Texts that are made one after another lie end to end.
  const guess = `${call.site} bytes`;
  const empty = newText(attempt, guess);
  if (empty) {
    forEachPart(part => inBytes(attempt, guess, joined(attempt, [part])));
    return { ...empty, end: newText(attempt, guess)!.end };
  }
  const result = code.declare("string", "");
  forEachPart(part => code.assign(result, code.binary(code.now(result), "+", toText(attempt, part), "string")));
  return scalar(code.now(result));
}

/** The array as a list that can change, or nothing if it is a real one that may. */
export function changeable(attempt: Attempt, array: Value): (List & Required<Pick<List, "memory">>) | undefined {
  if (!isAggregate(array)) return void attempt.willChangeReal(array, "an array");
  attempt.changes++;
  // Once it has memory, whatever kept a copy of it can keep its number in a pool.
  if (array.kind === "tuple" && !array.made) attempt.revise(array.sites, "needsMemory", "changes");
  willChange(attempt, array);
  return array.kind === "list" && array.memory ? (array as never) : attempt.revise(array.sites, "needsMemory");
}

const push = variadic(call => {
  const { attempt, self } = call;
  const { code } = attempt;
  const list = changeable(attempt, self);
  forEachArgument(call, arg =>
    list
      ? append(attempt, list, unjoinedItem(attempt, `${call.site} bytes`, arg))
      : code.method("int", "writes", real(attempt, self), "push", real(attempt, arg)),
  );
  return scalar(list ? list.length() : code.load("int", real(attempt, self), "length"));
});

export function arrayLength(attempt: Attempt, value: Value): Operand {
  const length = toInt(attempt, value);
  attempt.guard(attempt.code.binary(length, ">=", 0));
  return length;
}

/** `Array(…)`, with or without `new`. An array of holes is real, since a list cannot tell a hole from undefined. */
export const newArray: BuiltIn = ({ attempt, site, args }) => {
  if (args.length !== 1) return newTuple(attempt, site, args);
  const length = arrayLength(attempt, args[0]);
  return { ...scalar(attempt.code.define("array", "reads", { op: "new" }, constant(Array), length)), isOwn: true };
};

/** A method that changes an array, and is left to the real one. An argument is an item, or else an index or a count. */
const changing =
  (givesSelf: boolean, isItem: (argument: number) => boolean = () => false): BuiltIn =>
  ({ attempt, self, args, fn }) => {
    if (isAggregate(self)) attempt.revise(self.sites, "escapes", "changes");
    changeable(attempt, self);
    const given = args.map((arg, index) => (isItem(index) ? real(attempt, arg) : toInt(attempt, arg)));
    const result = attempt.code.method("any", "writes", real(attempt, self), fn.name, ...given);
    return givesSelf ? self : scalar(result);
  };

const iterator =
  (itemOf: (item: Value, index: Value, call: Call) => Value): BuiltIn =>
  call => ({
    kind: "sequence",
    freshIn: call.attempt.code.body,
    each: visit =>
      forEachItem(call.attempt, call.site, call.self, (item, index) => visit(itemOf(item, scalar(index), call)), {
        maxCopies: 1,
      }),
  });

export const ARRAY_METHODS: Record<string, BuiltIn> = {
  map(call) {
    call.attempt.gains = true;
    return mapped(call.attempt, call.site, call.self, (item, index) => callback(call, item, index), {
      skipsHoles: true,
    });
  },
  filter: call =>
    newList(call.attempt, call.site, add =>
      each(call, (item, index) => call.attempt.code.if(passes(call, item, index), () => add(item))),
    ),
  flatMap: call =>
    newList(call.attempt, call.site, add =>
      each(call, (item, index) => addFlattened(call.attempt, `${call.site} inner`, callback(call, item, index), add)),
    ),
  flat(call) {
    if (call.args.length > 0) call.attempt.refuse("flattens to a given depth");
    return newList(call.attempt, call.site, add =>
      each(call, item => addFlattened(call.attempt, `${call.site} inner`, item, add)),
    );
  },
  concat: ({ attempt, site, self, args }) =>
    newList(attempt, site, add =>
      [self, ...args].forEach((part, index) => void addFlattened(attempt, `${site} ${index}`, part, add)),
    ),
  forEach(call) {
    each(call, (item, index) => callback(call, item, index));
    return ABSENT;
  },
  some: search(passes, () => primitive(true), primitive(false)),
  every: search(fails, () => primitive(false), primitive(true)),
  find: search(passes, item => item, ABSENT),
  findIndex: search(passes, (_, index) => scalar(index), primitive(-1)),
  findLast: searchBack(item => item, ABSENT),
  findLastIndex: searchBack((_, index) => scalar(index), primitive(-1)),
  indexOf: search(isArgument, (_, index) => scalar(index), primitive(-1)),
  includes: search(isSameAsArgument, () => primitive(true), primitive(false)),
  at({ attempt, site, self, args }) {
    const { code } = attempt;
    const index = toInt(attempt, args[0] ?? primitive(0));
    const fromEnd = code.plus(listOf(attempt, site, self).length(), index);
    return itemAt(attempt, site, self, code.select(code.binary(index, "<", 0), fromEnd, index));
  },
  toReversed(call) {
    const { code } = call.attempt;
    const list = listOf(call.attempt, call.site, call.self);
    const length = list.length();
    return selection(call, list, length, index => code.minus(code.minus(length, 1), index));
  },
  keys: iterator((_, index) => index),
  values: iterator(item => item),
  entries: iterator((item, index, { attempt, site }) => newTuple(attempt, `${site} entry`, [index, item])),
  reduce,
  slice,
  join,
  push,
  pop: changing(false),
  shift: changing(false),
  unshift: changing(false, () => true),
  splice: changing(false, argument => argument >= 2),
  reverse: changing(true),
  fill: changing(true, argument => argument === 0),
};
