// The functions of `Object`.
import { newTuple } from "../values/aggregates.ts";
import { expect, present, toPrimitive } from "../values/conversions.ts";
import { fieldsOf, withoutGetters } from "../values/fields.ts";
import { real } from "../values/making.ts";
import { ABSENT, isNullishLiteral, literalOf, primitive, scalar, type Value } from "../values/value.ts";
import type { BuiltIn, Call } from "./definition.ts";
import { fromEntries } from "./entries.ts";

/** `Object.keys` and its like. */
const listing =
  (itemOf: (call: Call, name: string, value: Value) => Value): BuiltIn =>
  call => {
    const { attempt, site, fn, args } = call;
    const object = present(attempt, args[0] ?? ABSENT);
    const items = object.kind === "fields" && fieldsOf(object).map(([name, value]) => itemOf(call, name, value));
    if (items) return newTuple(attempt, site, items);
    const operand = withoutGetters(attempt, scalar(expect(attempt, object, "object")));
    return { ...scalar(attempt.code.call("array", "reads", fn, operand)), isOwn: true };
  };

function assign(call: Call): Value {
  const { attempt, args } = call;
  const [target = ABSENT, ...sources] = args;
  if (target.kind === "parsed") real(attempt, target);
  if (target.kind !== "fields") attempt.willChangeReal(target, "an object");
  for (const source of sources.filter(each => !isNullishLiteral(each))) {
    if (source.kind === "parsed") real(attempt, source);
    if (source.kind !== "fields") return attempt.refuse("copies an object whose fields are not known");
    for (const [name, value] of fieldsOf(source)) call.assign(target, name, value);
  }
  return target;
}

function hasOwn({ attempt, fn, args: [given = ABSENT, key = ABSENT] }: Call): Value {
  const object = present(attempt, given);
  const name = literalOf(key) && String(literalOf(key)!.value);
  if (name !== undefined && object.kind === "fields") return primitive(object.names.includes(name));
  if (name !== undefined && object.kind === "parsed" && object.has) return scalar(object.has(name));
  return scalar(attempt.code.call("boolean", "reads", fn, real(attempt, object), toPrimitive(attempt, key)));
}

export const OBJECT_FUNCTIONS: Record<string, BuiltIn> = {
  keys: listing((_, name) => primitive(name)),
  values: listing((_, __, value) => value),
  entries: listing(({ attempt, site }, name, value) => newTuple(attempt, `${site} ${name}`, [primitive(name), value])),
  fromEntries,
  assign,
  hasOwn,
  is: ({ attempt, fn, args: [a = ABSENT, b = ABSENT] }) =>
    scalar(attempt.code.call("boolean", "none", fn, real(attempt, a), real(attempt, b))),
  // Bundlers that keep names give one to each inner function in this way.
  defineProperty: ({ attempt, args: [fn, key] }) =>
    fn?.kind === "callable" && literalOf(key)?.value === "name" ? fn : attempt.refuse("defines a property"),
};
