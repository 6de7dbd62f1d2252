// `JSON.stringify` of arrays and objects that have not been made, as the joining of their parts.
import type { Operand } from "../ir/nodes.ts";
import { isNumeric, literal } from "../ir/operands.ts";
import { isUnescapedString, isUnescapedText } from "../support/json.ts";
import type { Attempt } from "../values/attempt.ts";
import { isPrimitiveOrNullish, rangeOf } from "../values/conversions.ts";
import { joined } from "../values/joining.ts";
import { forEachItem } from "../values/lists.ts";
import { real } from "../values/making.ts";
import { choose } from "../values/storage.ts";
import {
  isAbsent,
  literalOf,
  NULL,
  primitive,
  read,
  type Site,
  scalar,
  typeOf,
  UNDEFINED,
  type Value,
} from "../values/value.ts";
import type { BuiltIn } from "./definition.ts";

/** An object may hold itself. */
const MAX_DEPTH = 8;

const QUOTE = primitive('"');

const between = (opener: string, items: Value[][], closer: string): Value[] => [
  primitive(opener),
  ...items.flatMap((item, index) => (index > 0 ? [primitive(","), ...item] : item)),
  primitive(closer),
];

/** Guesses that a string needs no escape, and that a number is finite. */
function partsOfPrimitive(attempt: Attempt, site: Site, value: Value): Value[] {
  const { code } = attempt;
  const type = typeOf(value);
  if (type === "int" || type === "boolean") return [value];
  if (type === "any" || !attempt.guesses(site))
    return [scalar(code.call("string", "none", JSON.stringify, real(attempt, value)))];
  const isAsItStands =
    value.kind === "text"
      ? code.call("boolean", "none", isUnescapedText, ...rangeOf(attempt, value))
      : code.call("boolean", "none", isNumeric(type) ? Number.isFinite : isUnescapedString, real(attempt, value));
  attempt.guard(isAsItStands, site);
  return isNumeric(type) ? [value] : [QUOTE, value, QUOTE];
}

function partsOf(attempt: Attempt, site: Site, value: Value, depth: number): Value[] {
  const { code } = attempt;
  const refuse = (): never => attempt.refuse("gives JSON.stringify a value whose fields are not known");
  const assume = (test: Operand): void =>
    attempt.guesses(`${site} type`) ? attempt.guard(test, `${site} type`) : refuse();
  const inner = (name: string | number, part: Value): Value[] => partsOf(attempt, `${site}.${name}`, part, depth + 1);
  if (depth > MAX_DEPTH || isAbsent(value) || "toJSON" in []) return refuse();
  if (literalOf(value)) return [primitive(JSON.stringify(literalOf(value)!.value))];
  if (value.kind === "maybe") {
    assume(code.binary(value.state, "!==", UNDEFINED));
    const ofPresent = (): Value => joined(attempt, inner("present", value.value));
    return [choose(attempt, `${site} null`, code.binary(value.state, "===", NULL), () => primitive("null"), ofPresent)];
  }
  if (value.kind === "fields" && !value.prototype && !value.names.includes("toJSON")) {
    const fields = value.names.flatMap((name, index) => {
      const field = read(value.cells[index]);
      return isAbsent(field) ? [] : [[primitive(`${JSON.stringify(name)}:`), ...inner(index, field)]];
    });
    return between("{", fields, "}");
  }
  if (value.kind === "tuple" && !value.length)
    return between(
      "[",
      value.cells.map((cell, index) => inner(index, read(cell))),
      "]",
    );
  if (value.kind === "tuple" || value.kind === "list") {
    const items = code.declare("string", "");
    forEachItem(attempt, site, value, (item, index) => {
      const before = [code.now(items), code.select(code.binary(index, ">", 0), ",", "")].map(scalar);
      code.assign(items, joined(attempt, [...before, ...inner("item", item)]).operand);
    });
    return between("[", [[scalar(code.now(items))]], "]");
  }
  if (value.kind === "parsed") real(attempt, value);
  if (value.kind === "scalar" && typeOf(value) === "any")
    assume(
      code.all(isPrimitiveOrNullish(attempt, value.operand), code.binary(value.operand, "!==", literal(undefined))),
    );
  else if (!["int", "number", "string", "boolean"].includes(typeOf(value))) refuse();
  return partsOfPrimitive(attempt, site, value);
}

export const stringify: BuiltIn = ({ attempt, site, args }) => {
  if (args.length !== 1) attempt.refuse("gives JSON.stringify a replacer or an indent");
  attempt.gains = true;
  return joined(attempt, partsOf(attempt, `${site} json`, args[0], 0));
};
