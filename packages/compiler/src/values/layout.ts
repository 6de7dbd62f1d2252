// A layout is the static type of a place that several values may reach: a variable assigned in a branch, the result of
// a conditional, the items of a list. It says which operands the place needs. Layouts only widen.
import type { Operand, Type } from "../ir/nodes.ts";
import { isPrimitive, sameOperand, unionOf } from "../ir/operands.ts";
import { isLatin1 } from "../support/text.ts";
import { isNullishLiteral, type Known, read, type Site, typeOf, type Value } from "./value.ts";

export type Layout =
  /** No value has come yet. */
  | { kind: "never" }
  /** With `fixed`, every value is that operand. `isWording` says that every one is a literal that could be a text. */
  | { kind: "scalar"; type: Type; fixed?: Operand; isOwn?: boolean; items?: Type; isWording?: boolean }
  | { kind: "text"; source?: Operand }
  | { kind: "maybe"; of: Layout }
  /** Lists that lie in one pool. */
  | { kind: "pooled"; sites: Site[] }
  | { kind: "tuple"; items: Layout[]; varies: boolean; sites: Site[] }
  | { kind: "fields"; items: Layout[]; names: string[]; prototype?: Known; sites: Site[] };

export const NEVER: Layout = { kind: "never" };

/** Only these operands mean the same wherever the place is read, and in every attempt. */
const isStable = (operand: Operand): boolean => operand.kind === "literal" || operand.kind === "input";

export function layoutOf(value: Value, depth = 0): Layout {
  if (isNullishLiteral(value)) return { kind: "maybe", of: NEVER };
  switch (value.kind) {
    case "scalar": {
      const { operand, isOwn, items } = value;
      const isWording = operand.kind === "literal" && typeof operand.value === "string" && isLatin1(operand.value);
      return {
        kind: "scalar",
        type: operand.type,
        fixed: isStable(operand) ? operand : undefined,
        isOwn,
        items,
        isWording,
      };
    }
    case "text":
      return { kind: "text", source: value.source.kind === "variable" ? undefined : value.source };
    case "maybe":
      return { kind: "maybe", of: layoutOf(value.value, depth) };
    case "list":
      if (!value.made && !value.isCopied) return { kind: "pooled", sites: value.sites };
      break;
    case "tuple":
    case "fields": {
      // A loop may nest a value in itself without end.
      if (depth > 6 || (value.kind === "fields" && value.privates)) break;
      const items = value.cells.map(cell => layoutOf(read(cell), depth + 1));
      const { sites } = value;
      if (value.kind === "tuple") return { kind: "tuple", items, varies: value.length !== undefined, sites };
      return { kind: "fields", items, names: value.names, prototype: value.prototype, sites };
    }
  }
  return { kind: "scalar", type: typeOf(value) };
}

function madeType(layout: Layout): Type {
  if (layout.kind === "scalar") return layout.type;
  if (layout.kind === "fields") return layout.prototype ? "any" : "object";
  return layout.kind === "text" ? "string" : "sites" in layout ? "array" : "any";
}

function widenScalar(a: Layout & { kind: "scalar" }, b: Layout & { kind: "scalar" }): Layout {
  const wider: Layout = {
    kind: "scalar",
    type: unionOf(a.type, b.type),
    fixed: a.fixed && b.fixed && sameOperand(a.fixed, b.fixed) ? a.fixed : undefined,
    isOwn: a.isOwn && b.isOwn,
    items: a.items === b.items ? a.items : undefined,
    isWording: a.isWording && b.isWording,
  };
  const keys = ["type", "fixed", "items"] as const;
  const isSame =
    keys.every(key => wider[key] === a[key]) && !wider.isOwn === !a.isOwn && !wider.isWording === !a.isWording;
  return isSame ? a : wider;
}

function widenItems<Own extends Layout & { items: Layout[]; sites: Site[] }>(a: Own, b: Own): Own {
  const items = (a.items.length < b.items.length ? b : a).items.map((_, i) =>
    widen(a.items[i] ?? NEVER, b.items[i] ?? NEVER),
  );
  const sites = [...new Set([...a.sites, ...b.sites])];
  const isSame = sites.length === a.sites.length && items.every((item, i) => item === a.items[i]);
  return isSame ? a : { ...a, items, sites };
}

/** The narrowest layout that holds both. It is `a` itself where that will do. */
export function widen(a: Layout, b: Layout): Layout {
  if (b.kind === "never") return a;
  if (a.kind === "never") return b;
  if (a.kind === "scalar" && a.type === "any" && b.kind === "maybe")
    return widenScalar(a, { kind: "scalar", type: "any" });
  if (a.kind === "maybe" || b.kind === "maybe") {
    const of = widen(a.kind === "maybe" ? a.of : a, b.kind === "maybe" ? b.of : b);
    if (of.kind === "scalar" && of.type === "any" && !of.isOwn) return { kind: "scalar", type: "any" };
    return a.kind === "maybe" && of === a.of ? a : { kind: "maybe", of };
  }
  if (a.kind === "scalar" && b.kind === "scalar") return widenScalar(a, b);
  if (a.kind === "text" && (b.kind === "text" || (b.kind === "scalar" && b.isWording))) {
    return !a.source || (b.kind === "text" && a.source === b.source) ? a : { kind: "text" };
  }
  if (b.kind === "text" && a.kind === "scalar" && a.isWording) return { kind: "text" };
  if (a.kind === "tuple" && b.kind === "tuple") {
    const wider = widenItems(a, b);
    return a.varies || (!b.varies && a.items.length === b.items.length) ? wider : { ...wider, varies: true };
  }
  if (a.kind === "fields" && b.kind === "fields" && a.prototype?.example === b.prototype?.example) {
    if (a.names.length === b.names.length && a.names.every((name, i) => name === b.names[i])) return widenItems(a, b);
  }
  if ("sites" in a && "sites" in b && madeType(a) === "array" && madeType(b) === "array") {
    const sites = [...new Set([...a.sites, ...b.sites])];
    return a.kind === "pooled" && sites.length === a.sites.length ? a : { kind: "pooled", sites };
  }
  // What has not been made yet can be made as an object of the code's own.
  const isOwn = [a, b].some(each => each.kind === "scalar" && each.isOwn) && ("sites" in a || "sites" in b);
  const wider: Layout = { kind: "scalar", type: unionOf(madeType(a), madeType(b)), isOwn };
  return a.kind === "scalar" ? widenScalar(a, wider) : wider;
}

/** Whether a value of this layout holds no object that exists already. */
export function isAllPrimitives(layout: Layout): boolean {
  if (layout.kind === "scalar") return isPrimitive(layout.type);
  if (layout.kind === "maybe") return isAllPrimitives(layout.of);
  if (layout.kind === "pooled") return false;
  return !("sites" in layout) || layout.items.every(isAllPrimitives);
}
