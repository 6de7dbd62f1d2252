// Values that are fixed trees of numbers, to and from the arrays of typed totals.
import { mapTree, type NumberTree, treeClassId } from "#records";
import type { Operand } from "../ir/nodes.ts";
import { isNumeric, literal } from "../ir/operands.ts";
import { lengthOf, newFields, newTuple } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { prototypeWithId } from "../values/captured.ts";
import { hasType, isNullish } from "../values/conversions.ts";
import { listOf } from "../values/lists.ts";
import { andThen } from "../values/operators.ts";
import { literalOf, primitive, read, type Site, scalar, typeOf, type Value } from "../values/value.ts";

export function treeValue(attempt: Attempt, site: Site, tree: NumberTree, numberAt: (index: number) => Operand): Value {
  return mapTree<Value>(
    tree,
    index => (index === null ? primitive(null) : scalar(numberAt(index))),
    (part, items, index) =>
      part.kind === "tuple"
        ? newTuple(attempt, `${site}.${index}`, items)
        : newFields(
            attempt,
            `${site}.${index}`,
            part.names.map((name, i) => [name, items[i]]),
            prototypeWithId(attempt, part.classId),
          ),
  );
}

/** The tree that a value is sure to be, if it is one. No object may stand in it twice. */
export function treeOf(attempt: Attempt, value: Value, seen = new Set<unknown>()): NumberTree | undefined {
  if (isNumeric(typeOf(value))) return { kind: "number" };
  if (literalOf(value)?.value === null) return { kind: "null" };
  if ((value.kind !== "tuple" || value.length) && (value.kind !== "fields" || value.privates)) return undefined;
  // A copy may be of an object that stands in the tree already.
  const identities = value.isCopied ? value.sites : [value.cells];
  if (
    identities.some(each => seen.has(each)) ||
    (value.kind === "fields" && value.names.some(name => name === "then" || name === "__proto__"))
  )
    return undefined;
  for (const each of identities) seen.add(each);
  const items = value.cells.map(cell => treeOf(attempt, read(cell), seen)!);
  if (items.includes(undefined!)) return undefined;
  if (value.kind === "tuple") return { kind: "tuple", items };
  const { names, prototype } = value;
  const classId = prototype && treeClassId(prototype.example, names, attempt.program);
  return prototype && classId === undefined ? undefined : { kind: "object", names, items, classId };
}

/** Hands a value's numbers to `store` in order, and gives whether it was that tree. If not, it may have handed some. */
export function storeTree(
  attempt: Attempt,
  tree: NumberTree,
  whole: Value,
  store: (index: number, number: Operand) => void,
): Operand {
  const { code } = attempt;
  let next = 0;
  const visit = (part: NumberTree, value: Value): Operand => {
    if (part.kind === "null") return literal(literalOf(value)?.value === null);
    if (value.kind === "maybe")
      return andThen(attempt, code.unary("!", isNullish(attempt, value)), () => visit(part, value.value));
    if (part.kind === "object") {
      if (value.kind !== "fields" || JSON.stringify(value.names) !== JSON.stringify(part.names)) return literal(false);
      if (value.prototype?.example !== prototypeWithId(attempt, part.classId)?.example) return literal(false);
      return code.all(...part.items.map((item, i) => visit(item, read(value.cells[i]))));
    }
    if (part.kind === "tuple") {
      if (value.kind !== "list" && (value.kind !== "tuple" || value.cells.length < part.items.length))
        return literal(false);
      const list = listOf(attempt, "sink", value);
      return andThen(attempt, code.binary(lengthOf(value), "===", part.items.length), () =>
        code.all(...part.items.map((item, i) => visit(item, list.at(literal(i))))),
      );
    }
    if (value.kind !== "scalar") return literal(false);
    const [index, isNumber] = [next++, hasType(attempt, value.operand, "number")];
    code.if(isNumber, () => store(index, value.operand));
    return isNumber;
  };
  return visit(tree, whole);
}
