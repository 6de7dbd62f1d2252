// Sets, maps and dates. They are always real, so their methods are called as they are.
import type { Type } from "../ir/nodes.ts";
import { constant } from "../ir/operands.ts";
import { isNullish } from "../values/conversions.ts";
import { forEachItem, itemAt, iterated } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { ABSENT, literalOf, primitive, scalar, typeOf, type Value } from "../values/value.ts";
import { allOf, type BuiltIn, type Call, callItself, native, primitives, throwing } from "./definition.ts";

const lookUp =
  (type: Type): BuiltIn =>
  call => {
    const { attempt, self, args } = call;
    attempt.willRead(self);
    return scalar(callItself(call, type, [real(attempt, args[0] ?? ABSENT)], true));
  };

const change =
  (givesSelf: boolean): BuiltIn =>
  ({ attempt, self, args, fn }) => {
    if (self.kind !== "scalar" || !self.isOwn)
      return attempt.refuse("changes a Set or a Map that it did not make", "effect");
    attempt.changes++;
    attempt.realChanges.push(attempt.step);
    for (const other of attempt.iterating) attempt.guard(attempt.code.binary(self.operand, "!==", other));
    const result = attempt.code.method(
      "boolean",
      "writes",
      self.operand,
      fn.name,
      ...args.map(arg => real(attempt, arg)),
    );
    return givesSelf ? self : scalar(result);
  };

export const SET_METHODS: Record<string, BuiltIn> = {
  has: lookUp("boolean"),
  add: change(true),
  delete: change(false),
};

export const MAP_METHODS: Record<string, BuiltIn> = {
  has: lookUp("boolean"),
  get: lookUp("any"),
  set: change(true),
  delete: change(false),
};

const DATE_PARTS = "FullYear Month Date Day Hours Minutes Seconds Milliseconds".split(" ");

export const DATE_METHODS: Record<string, BuiltIn> = {
  ...allOf(DATE_PARTS.map(part => `get${part} getUTC${part}`).join(" "), native("number")),
  ...allOf("getTime valueOf getTimezoneOffset", native("number")),
  toISOString: throwing("string"),
};

function newCollection({ attempt, site, fn, args }: Call, type: "set" | "map"): Value {
  const { code } = attempt;
  const made = code.define(type, "reads", { op: "new" }, constant(fn));
  const items = args[0] ?? ABSENT;
  const partOf = (entry: Value, index: number): Value =>
    itemAt(attempt, `${site} ${index}`, entry, primitive(index).operand);
  code.if(code.unary("!", isNullish(attempt, items)), () =>
    forEachItem(attempt, site, iterated(attempt, site, items), item => {
      const parts = type === "set" ? [item] : [partOf(item, 0), partOf(item, 1)];
      code.method("any", "writes", made, type === "set" ? "add" : "set", ...parts.map(part => real(attempt, part)));
    }),
  );
  return { ...scalar(made), isOwn: true };
}

/** Nothing that is compiled changes a regular expression, so one serves every record. */
export const patternValue = (pattern: RegExp): Value => ({
  kind: "known",
  example: pattern,
  operand: constant(pattern, "regexp"),
  isConstant: true,
  isShared: true,
});

function newPattern({ attempt, args }: Call): Value {
  const [source, flags] = args.map(
    arg =>
      (literalOf(arg) ?? attempt.refuse("makes a regular expression from text that is not known beforehand", "pattern"))
        .value as string,
  );
  try {
    return patternValue(new RegExp(source, flags));
  } catch {
    return attempt.giveUp();
  }
}

/** What `new` makes of a built-in class. */
export const CONSTRUCTORS: Map<unknown, BuiltIn> = new Map<unknown, BuiltIn>([
  [RegExp, newPattern],
  [Set, call => newCollection(call, "set")],
  [Map, call => newCollection(call, "map")],
  [
    Date,
    call => {
      const { attempt, args } = call;
      if (args.length === 0) attempt.refuse("reads the clock", "effect");
      const operands = args.length === 1 && typeOf(args[0]) === "date" ? [real(attempt, args[0])] : primitives(call);
      return scalar(attempt.code.define("date", "reads", { op: "new" }, constant(Date), ...operands));
    },
  ],
]);
