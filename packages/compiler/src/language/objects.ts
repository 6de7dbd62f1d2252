// Object literals. One whose names are all known is not made.
import type { Operand } from "../ir/nodes.ts";
import type { Syntax } from "../program.ts";
import { newFields } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { toPrimitive } from "../values/conversions.ts";
import { fieldsOf, withoutGetters } from "../values/fields.ts";
import { real } from "../values/making.ts";
import { holdsCode } from "../values/storage.ts";
import { isNullishLiteral, literalOf, type Parsed, type Site, scalar, type Value } from "../values/value.ts";
import { keyOf } from "./patterns.ts";
import type { Evaluator, Scope } from "./scope.ts";

/** A field, or without a name an object that is spread and whose fields are not known. */
type Entry = [name: string | undefined, value: Value];

const isField = (entry: Entry): entry is [string, Value] => entry[0] !== undefined;

function entriesOf(evaluator: Evaluator, property: Syntax<"Property" | "SpreadElement">, scope: Scope): Entry[] {
  const attempt: Attempt = evaluator.attempt;
  if (property.type === "SpreadElement") {
    const other = evaluator.expression(property.argument, scope);
    return other.kind === "fields" ? fieldsOf(other) : isNullishLiteral(other) ? [] : [[undefined, other]];
  }
  const key = keyOf(evaluator, property.key, property.computed, scope);
  const name = literalOf(key) && String(literalOf(key)!.value);
  if (property.kind !== "init" || name === "__proto__") attempt.refuse("has an object with an accessor or a prototype");
  if (name !== undefined) return [[name, evaluator.expression(property.value, scope)]];
  const operands = [toPrimitive(attempt, key), real(attempt, evaluator.expression(property.value, scope))];
  return [[undefined, scalar(attempt.code.define("object", "reads", { op: "field" }, ...operands))]];
}

/** `{ ...parsed, more }` can be picked at just as the parsed object is. */
function overlaid(site: Site, under: Parsed, fields: [string, Value][]): Parsed {
  const own = new Map(fields);
  return { kind: "parsed", site, field: name => own.get(name) ?? under.field(name) };
}

export function objectLiteral(evaluator: Evaluator, node: Syntax<"ObjectExpression">, scope: Scope): Value {
  const attempt: Attempt = evaluator.attempt;
  const site = scope.siteOf(node);
  const entries: Entry[] = [];
  for (const property of node.properties) {
    const { changes } = attempt;
    const more = entriesOf(evaluator, property, scope);
    // What is spread is read only at the end.
    if (attempt.changes !== changes && !entries.every(isField)) attempt.refuse("changes something while it spreads");
    entries.push(...more);
  }
  if (entries.every(isField)) return newFields(attempt, site, entries);
  const [[firstName, first], ...rest] = entries;
  const canOverlay = rest.every(([name, value]) => name !== "then" && !holdsCode(value));
  if (firstName === undefined && first.kind === "parsed" && rest.every(isField) && canOverlay) {
    if (!attempt.decisions.has(site, "escapes")) return overlaid(site, first, rest);
  }
  const operandOf = ([name, value]: Entry): Operand => (name === undefined ? withoutGetters : real)(attempt, value);
  const names = entries.map(([name]) => name);
  const made = attempt.code.define("object", "reads", { op: "object", names }, ...entries.map(operandOf));
  return { ...scalar(made), isOwn: true };
}
