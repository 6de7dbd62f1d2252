// Where arrays and objects begin. Each is treated as what is known of its site demands.

import type { Operand } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";
import type { Attempt } from "./attempt.ts";
import { assemble } from "./making.ts";
import { append, newCell, newMemoryList, poolOf } from "./storage.ts";
import { unjoinedItem } from "./texts.ts";
import { type Aggregate, type Fields, type Known, type Site, scalar, type Value } from "./value.ts";

export const isEmptyObject = (value: Value): value is Fields =>
  value.kind === "fields" && !value.prototype && value.names.length === 0;

/** Like `{}`, but a hash table from the start. V8 would otherwise make a hidden class for each new order of names. */
const newTable = (): object => Object.setPrototypeOf(Object.create(null), Object.prototype);

/** An object that is needed whole is made at once. If it also changes, only the real one is used from then on. */
export function settled(attempt: Attempt, site: Site, value: Aggregate): Value {
  const { decisions } = attempt;
  if (!decisions.has(site, "escapes")) return value;
  const isTable = decisions.has(site, "isTable") && decisions.has(site, "changes") && isEmptyObject(value);
  const made = isTable ? attempt.code.call("object", "reads", newTable) : assemble(attempt, value);
  return decisions.has(site, "changes") ? { ...scalar(made), isOwn: true } : { ...value, made };
}

/** A new array of the items that `fill` adds. */
export function newList(attempt: Attempt, site: Site, fill: (add: (item: Value) => void) => void): Value {
  const { decisions } = attempt;
  const pool = decisions.has(site, "pooled") && !decisions.has(site, "escapes") && poolOf(attempt, site);
  const list = pool ? pool.list(pool.add(), [site]) : newMemoryList(attempt, site);
  fill(item => append(attempt, list, unjoinedItem(attempt, `${site} bytes`, item)));
  return settled(attempt, site, list);
}

/** A new array whose items need no memory, since `at` finds each in something that never changes. */
export function newView(attempt: Attempt, site: Site, length: Operand, at: (index: Operand) => Value): Value {
  if (attempt.decisions.has(site, "needsMemory")) {
    return newList(attempt, site, add => attempt.code.count(0, length, index => add(at(index))));
  }
  return settled(attempt, site, { kind: "list", sites: [site], length: () => length, at });
}

export function newTuple(attempt: Attempt, site: Site, items: Value[]): Value {
  if (attempt.decisions.has(site, "needsMemory")) return newList(attempt, site, add => items.forEach(add));
  const cells = items.map((item, index) => newCell(attempt, `${site}[${index}]`, item));
  return settled(attempt, site, { kind: "tuple", sites: [site], cells });
}

export function newFields(attempt: Attempt, site: Site, fields: Iterable<[string, Value]>, prototype?: Known): Value {
  const byName = new Map(fields);
  // An object lists the keys that are indices first.
  const names = Object.keys(Object.fromEntries(byName));
  const cells = names.map(name => newCell(attempt, `${site}.${name}`, byName.get(name)!));
  return settled(attempt, site, { kind: "fields", sites: [site], names, cells, prototype, home: attempt.code.body });
}

/** To be called before an unmade object is changed. */
export function willChange(attempt: Attempt, value: Aggregate): void {
  if (value.kind === "fields" && value.openIn) return;
  if (value.made || value.isCopied) attempt.revise(value.sites, "escapes", "changes");
  attempt.decisions.note(value.sites, "changes");
}

export function lengthOf(value: Aggregate & { kind: "tuple" | "list" }): Operand {
  return value.kind === "list" ? value.length() : (value.length ?? literal(value.cells.length));
}
