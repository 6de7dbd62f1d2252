// Session variables, which stand in a query as constants.
import { isNumeric, quoteText } from "#schema";
import { type Variable, variablePaths } from "../model/definitions.ts";
import { literalValue, numberValue } from "../values/literals.ts";
import { as, nullOf, typed, type Value } from "../values/value.ts";
import type { Context } from "./context.ts";
import { descend } from "./scope.ts";

function heldValue({ type, text }: Variable): Value {
  if (text === null) return nullOf(type);
  if (type.kind === "string") return literalValue(text);
  if (type.kind === "boolean") return literalValue(text === "true");
  // In arithmetic on decimals it counts with its type's digits, unlike a number that was written out.
  if (isNumeric(type) && Number.isFinite(Number(text))) return numberValue(text, type).with({ digits: undefined });
  return typed(as(quoteText(text), type), type);
}

export function findVariable(path: string[], { catalog, lookUps }: Context): Value | undefined {
  for (const [name, fields] of variablePaths(path)) {
    const variable = catalog.variables?.get(name)?.value;
    if (!variable) continue;
    lookUps.push(variable);
    return descend(heldValue(variable).with({ shown: path[path.length - fields.length - 1], nullable: true }), fields);
  }
  return undefined;
}
