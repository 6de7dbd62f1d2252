// Sets and Maps. They are always real, so their methods are called as they are.

import type { Operand, Type } from "../ir/nodes.ts";
import { constant, literal } from "../ir/operands.ts";
import { TextIndex } from "../support/text-index.ts";
import { newTuple } from "../values/aggregates.ts";
import { isNullish, rangeOf } from "../values/conversions.ts";
import { forEachItem, itemAt, iterated } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { ABSENT, scalar, typeOf, type Value } from "../values/value.ts";
import { type BuiltIn, type Call, callItself } from "./definition.ts";

const lookUp =
  (type: Type): BuiltIn =>
  call => {
    const { attempt, self, args, fn } = call;
    const { code } = attempt;
    const [key = ABSENT] = args;
    if (self.kind !== "known" || key.kind !== "text") return scalar(callItself(call, type, [real(attempt, key)], true));
    const collection = real(attempt, self);
    const index = attempt.oncePerCall(() => code.call("any", "reads", TextIndex.of, collection, self.isConstant));
    return scalar(code.method(type, "reads", index, fn.name, key.source, ...rangeOf(attempt, key)));
  };

const change =
  (givesSelf: boolean): BuiltIn =>
  call => {
    const { attempt, self, args, fn } = call;
    attempt.willChangeReal(self, "a Set or a Map");
    const operand = real(attempt, self);
    for (const other of attempt.iterating) attempt.guard(attempt.code.binary(operand, "!==", other));
    const result = attempt.code.method("boolean", "writes", operand, fn.name, ...args.map(arg => real(attempt, arg)));
    return givesSelf ? self : scalar(result);
  };

/** A Set's items are both its keys and its values. */
function forEachEntry({ attempt, site, self }: Call, visit: (key: Value, value: Value) => void): void {
  const { code } = attempt;
  const collection = real(attempt, self);
  const all = (method: string): Operand =>
    code.method("array", "reads", constant(Array), "from", code.method("any", "reads", collection, method));
  const [keys, values] = [all("keys"), typeOf(self) === "map" && all("values")];
  forEachItem(attempt, site, { ...scalar(keys), itemsOf: collection }, (key, index) =>
    visit(key, values ? scalar(code.load("any", values, index)) : key),
  );
}

const iterator =
  (itemOf: (key: Value, value: Value, call: Call) => Value): BuiltIn =>
  call => ({
    kind: "sequence",
    freshIn: call.attempt.code.body,
    each: visit => forEachEntry(call, (key, value) => visit(itemOf(key, value, call))),
  });

const COMMON_METHODS: Record<string, BuiltIn> = {
  has: lookUp("boolean"),
  delete: change(false),
  keys: iterator(key => key),
  values: iterator((_, value) => value),
  entries: iterator((key, value, { attempt, site }) => newTuple(attempt, `${site} entry`, [key, value])),
  forEach(call) {
    const { attempt, self, args, invoke } = call;
    if (args.length !== 1) attempt.refuse("gives `forEach` a `this` for its callback");
    forEachEntry(call, (key, value) => invoke(args[0], value, key, self));
    return ABSENT;
  },
};

export const SET_METHODS: Record<string, BuiltIn> = { ...COMMON_METHODS, add: change(true) };
export const MAP_METHODS: Record<string, BuiltIn> = { ...COMMON_METHODS, get: lookUp("any"), set: change(true) };

export const newCollection =
  (type: "set" | "map"): BuiltIn =>
  call => {
    const { attempt, site, fn, args } = call;
    const { code } = attempt;
    const made = code.define(type, "reads", { op: "new" }, constant(fn));
    const items = args[0] ?? ABSENT;
    const partOf = (entry: Value, index: number): Value => itemAt(attempt, `${site} ${index}`, entry, literal(index));
    code.if(code.unary("!", isNullish(attempt, items)), () =>
      forEachItem(attempt, site, iterated(attempt, site, items), item => {
        const parts = type === "set" ? [item] : [partOf(item, 0), partOf(item, 1)];
        code.method("any", "writes", made, type === "set" ? "add" : "set", ...parts.map(part => real(attempt, part)));
      }),
    );
    return { ...scalar(made), isOwn: true };
  };
