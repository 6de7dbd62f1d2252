// Names, and the patterns that give values to several at once.

import { WATCHED_GLOBALS } from "#base";
import { literal } from "../ir/operands.ts";
import type { Syntax } from "../program.ts";
import { newFields, newList, newTuple } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { boundValue, globalValue } from "../values/captured.ts";
import { present } from "../values/conversions.ts";
import { fieldsOf } from "../values/fields.ts";
import { goingThrough, isShortTuple, itemAt, iterated, listOf } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { strictlyEqual } from "../values/operators.ts";
import { assignCell, choose, newCell } from "../values/storage.ts";
import { ABSENT, literalOf, primitive, read, type Value } from "../values/value.ts";
import { assignMember, member } from "./members.ts";
import type { Evaluator, Scope } from "./scope.ts";

export function lookUp({ attempt }: Evaluator, name: string, scope: Scope): Value {
  const variable = scope.find(name);
  if (variable) return variable.cell ? read(variable.cell) : attempt.refuse(`uses \`${name}\` before it has a value`);
  const { owner } = scope.activation;
  const captured = attempt.program.variablesOf(owner.example)!;
  if (captured.has(name)) {
    return boundValue(attempt, owner, `$${name}`, captured.get(name), (fn: object, program) =>
      program.variablesOf(fn)!.get(name),
    );
  }
  return WATCHED_GLOBALS.includes(name)
    ? globalValue(globalThis[name as never])
    : attempt.refuse(`uses \`${name}\``, "effect");
}

export function namesIn(pattern: Syntax | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "ObjectPattern":
      return pattern.properties.flatMap(property => namesIn(property.type === "Property" ? property.value : property));
    case "AssignmentPattern":
      return namesIn(pattern.left);
    case "RestElement":
      return namesIn(pattern.argument);
    default:
      return [];
  }
}

/** The key of a property or a member. */
export function keyOf(evaluator: Evaluator, key: Syntax, computed: boolean, scope: Scope): Value {
  if (key.type === "PrivateIdentifier") return evaluator.attempt.refuse("destructures into a private field", "private");
  return computed || key.type !== "Identifier" ? evaluator.expression(key, scope) : primitive(key.name);
}

function destructureArray(
  evaluator: Evaluator,
  pattern: Syntax<"ArrayPattern">,
  value: Value,
  scope: Scope,
  declares: boolean,
): void {
  const attempt: Attempt = evaluator.attempt;
  const array = iterated(attempt, scope.siteOf(pattern), value);
  for (const [index, element] of pattern.elements.entries()) {
    if (!element) continue;
    const site = scope.siteOf(element);
    if (element.type !== "RestElement") {
      const item = itemAt(attempt, `${site} item`, array, literal(index));
      goingThrough(attempt, array, () => destructure(evaluator, element, item, scope, declares));
      continue;
    }
    const list = listOf(attempt, site, array);
    const rest = isShortTuple(array)
      ? newTuple(attempt, site, array.cells.slice(index).map(read))
      : newList(attempt, site, add => attempt.code.count(index, list.length(), at => add(list.at(at))));
    destructure(evaluator, element.argument, rest, scope, declares);
  }
}

function destructureObject(
  evaluator: Evaluator,
  pattern: Syntax<"ObjectPattern">,
  value: Value,
  scope: Scope,
  declares: boolean,
): void {
  const attempt: Attempt = evaluator.attempt;
  const object = present(attempt, value);
  const taken: (string | undefined)[] = [];
  for (const property of pattern.properties) {
    const site = `${scope.siteOf(property)} key`;
    if (property.type === "Property") {
      const key = keyOf(evaluator, property.key, property.computed, scope);
      taken.push(literalOf(key) && String(literalOf(key)!.value));
      destructure(evaluator, property.value, member(evaluator, site, object, key), scope, declares);
    } else if (object.kind === "fields" && !taken.includes(undefined)) {
      const others = fieldsOf(object).filter(([name]) => !taken.includes(name));
      destructure(evaluator, property.argument, newFields(attempt, site, others), scope, declares);
    } else if (object.kind === "parsed" && !taken.includes(undefined)) {
      if (attempt.decisions.has(site, "escapes")) real(attempt, object);
      const field = (name: string): Value => (taken.includes(name) ? ABSENT : object.field(name));
      destructure(evaluator, property.argument, { kind: "parsed", site, field }, scope, declares);
    } else {
      attempt.refuse("takes the rest of an object whose fields are not known");
    }
  }
}

/** Gives the names of a pattern their values: their first ones if it `declares` them. */
export function destructure(
  evaluator: Evaluator,
  pattern: Syntax,
  value: Value,
  scope: Scope,
  declares: boolean,
): void {
  const attempt: Attempt = evaluator.attempt;
  const site = scope.siteOf(pattern);
  switch (pattern.type) {
    case "Identifier": {
      const variable =
        scope.find(pattern.name) ?? attempt.refuse(`assigns \`${pattern.name}\`, which is not its own`, "effect");
      if (declares) variable.cell = newCell(attempt, `${site} ${pattern.name}`, value);
      else if (variable.cell && !variable.isConst) assignCell(attempt, variable.cell, value);
      else attempt.giveUp();
      return;
    }
    case "AssignmentPattern": {
      const isMissing = strictlyEqual(attempt, site, value, ABSENT);
      const chosen = choose(
        attempt,
        site,
        isMissing,
        () => evaluator.expression(pattern.right, scope),
        () => value,
      );
      return destructure(evaluator, pattern.left, chosen, scope, declares);
    }
    case "ArrayPattern":
      return destructureArray(evaluator, pattern, value, scope, declares);
    case "ObjectPattern":
      return destructureObject(evaluator, pattern, value, scope, declares);
    case "MemberExpression": {
      const object = evaluator.expression(pattern.object, scope);
      return assignMember(attempt, object, keyOf(evaluator, pattern.property, pattern.computed, scope), value);
    }
    default:
      attempt.refuseSyntax(pattern.type);
  }
}
