// What each kind of step does with a record. It must be what the plain loop does.
import type { Step } from "#plan";
import { literal } from "./ir/operands.ts";
import type { Evaluator } from "./language/scope.ts";
import { newFields, newTuple } from "./values/aggregates.ts";
import type { Attempt } from "./values/attempt.ts";
import { boundValue, propertyOf } from "./values/captured.ts";
import { isNullish, isTruthy } from "./values/conversions.ts";
import { forEachItem, iterated, listOf } from "./values/lists.ts";
import { typeName } from "./values/operators.ts";
import { ABSENT, read, type Site, typeOf, type Value, withoutMaybe } from "./values/value.ts";

/** The rest of the stage is copied for each item of a literal array, up to this many. */
const MAX_COPIES = 3;

export function pairOf(attempt: Attempt, site: Site, record: Value): [key: Value, value: Value] {
  const list = listOf(attempt, site, record);
  attempt.guard(attempt.code.binary(list.length(), "===", 2));
  return [list.at(literal(0)), list.at(literal(1))];
}

/** The plain loop waits for a promise, so a record that is one is left to it. */
function notAwaited(attempt: Attempt, value: Value): Value {
  const { code } = attempt;
  const inner = withoutMaybe(value);
  if (
    inner.kind === "fields" &&
    (inner.names.includes("then") || propertyOf(inner.prototype?.example ?? null, "then"))
  ) {
    attempt.refuse("gives something like a promise");
  }
  if ("operand" in inner && ["any", "object"].includes(typeOf(inner)) && inner.operand.kind !== "literal") {
    code.if(code.unary("!", isNullish(attempt, value)), () =>
      attempt.guard(code.unary("!", code.isTypeOf(code.load("any", inner.operand, "then"), "function"))),
    );
  }
  return value;
}

/** Each result of `flatMapValues` has a key of its own, which a later step may change. */
function copyOfKey(attempt: Attempt, site: Site, key: Value): Value {
  if ((key.kind === "tuple" && !key.length) || (key.kind === "fields" && !key.prototype)) {
    const items = key.cells.map((cell, index) => copyOfKey(attempt, `${site}.${index}`, read(cell)));
    return key.kind === "tuple"
      ? newTuple(attempt, site, items)
      : newFields(
          attempt,
          site,
          key.names.map((name, i) => [name, items[i]]),
        );
  }
  const inner = withoutMaybe(key);
  if (typeName(inner) === "object" && !(inner.kind === "scalar" && inner.operand.kind === "literal"))
    attempt.refuse("copies a key that is an object");
  if (inner.kind === "scalar" && typeName(inner) === undefined) {
    const { code } = attempt;
    attempt.guard(code.any(code.unary("!", code.isTypeOf(inner.operand, "object")), isNullish(attempt, key)));
  }
  return key;
}

/** One of the functions that are bound to a procedure. */
export const functionAt = (attempt: Attempt, functions: unknown[], index: number): Value =>
  boundValue(attempt, undefined, String(index), functions[index], (all: unknown[]) => all[index]);

/** Adds the code that takes a record through the steps from `index` on, and gives each result to `deliver`. */
export function runSteps(
  evaluator: Evaluator,
  steps: { kinds: Step["kind"][]; functions: unknown[] },
  index: number,
  record: Value,
  deliver: (record: Value) => void,
): void {
  const { attempt } = evaluator;
  attempt.step = index;
  if (index === steps.kinds.length) return deliver(record);
  const site = `step ${index}`;
  const next = (result: Value): void => {
    try {
      runSteps(evaluator, steps, index + 1, result, deliver);
    } finally {
      // Within a generator or a loop, more of this step's code may follow.
      attempt.step = index;
    }
  };
  const call = (argument: Value): Value => {
    attempt.position = undefined;
    return notAwaited(attempt, evaluator.invoke(functionAt(attempt, steps.functions, index), ABSENT, [argument], site));
  };
  const flatten = (argument: Value, visit: (item: Value) => void): void => {
    const items = iterated(attempt, `${site} items`, call(argument));
    const from = items.kind === "sequence" ? index : index + 1;
    attempt.repeatsFrom = Math.min(attempt.repeatsFrom, from);
    if (from < steps.kinds.length) attempt.branching = { step: index, from };
    forEachItem(attempt, `${site} items`, items, item => visit(notAwaited(attempt, item)), { maxCopies: MAX_COPIES });
  };
  const nextPair = (key: Value, value: Value): void => next(newTuple(attempt, `${site} pair`, [key, value]));
  const kind = steps.kinds[index];
  if (kind === "map") return next(call(record));
  if (kind === "flatMap") return flatten(record, next);
  if (kind === "filter") {
    const { code } = attempt;
    const outer = code.body;
    return code.if(isTruthy(attempt, call(record)), () => {
      // Nothing comes after this branch, unless an earlier step gives several results.
      if (record.kind === "fields" && record.home === outer && attempt.repeatsFrom === Infinity)
        record.home = code.body;
      next(record);
    });
  }
  if (kind === "keyBy") return nextPair(call(record), record);
  const [key, value] = pairOf(attempt, site, record);
  if (kind === "mapValues") return nextPair(key, call(value));
  if (kind === "flatMapValues") return flatten(value, item => nextPair(copyOfKey(attempt, `${site} key`, key), item));
  next(kind === "keys" ? key : value);
}
