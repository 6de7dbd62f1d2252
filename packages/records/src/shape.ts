import { type ClassRegistry, isMatch } from "./classes.ts";
import { isBagOfFields } from "./keys.ts";

/** What the values of a column have in common. A frame stores its shape as JSON. */
export type Shape =
  /** `none` fits nothing: it is the shape before the first value, and of the items of empty lists. */
  | { kind: "none" | "int" | "double" | "boolean" | "string" | "bigint" | "date" | "buffer" | "any" }
  /** The item, `null` or `undefined`. */
  | { kind: "optional"; item: Shape }
  | { kind: "list" | "set"; item: Shape }
  | { kind: "tuple"; items: Shape[] }
  | ObjectShape
  /** Objects of a few classes, or with a few sets of fields. No two options have both the same. */
  | { kind: "choice"; options: ObjectShape[] };

export interface ObjectShape {
  kind: "object";
  names: string[];
  items: Shape[];
  classId?: string;
}

export const NONE: Shape = { kind: "none" };
const ANY: Shape = { kind: "any" };

// Limits on the size of generated code. Values beyond them are still stored, as lists or tag by tag.
const MAX_TUPLE_ITEMS = 16;
const MAX_FIELDS = 200;
const MAX_DEPTH = 8;
const MAX_COLUMNS = 400;
/** Frames store a row and its option as one number, so this is a part of their format. */
export const MAX_OPTIONS = 8;
const MAX_CHOICE_COLUMNS = 100;

export function isInt(value: number): boolean {
  return (value | 0) === value && (value !== 0 || 1 / value > 0);
}

/** The narrowest shape that fits both what `shape` fits and `value`. */
export function widen(shape: Shape, value: unknown, classes: ClassRegistry): Shape {
  const wider = new Widener(classes).fit(shape, value);
  if (columnCount(wider) <= MAX_COLUMNS) return wider;
  return isPair(wider)
    ? { kind: "tuple", items: wider.items.map(item => (columnCount(item) > MAX_COLUMNS / 2 ? ANY : item)) }
    : ANY;
}

export function isPair(shape: Shape): shape is Shape & { kind: "tuple" } {
  return shape.kind === "tuple" && shape.items.length === 2;
}

function columnCount(shape: Shape): number {
  if ("items" in shape) return shape.items.reduce((sum, item) => sum + columnCount(item), 0);
  if (shape.kind === "choice") return shape.options.reduce((sum, option) => sum + columnCount(option), 1);
  return "item" in shape ? 1 + columnCount(shape.item) : 1;
}

function sameLayout(a: ObjectShape, { names, classId }: ObjectShape): boolean {
  return a.classId === classId && a.names.length === names.length && a.names.every((name, i) => name === names[i]);
}

const optionsOf = (shape: Shape): ObjectShape[] =>
  shape.kind === "choice" ? shape.options : shape.kind === "object" ? [shape] : [];

const layoutText = ({ names, classId }: ObjectShape): string => JSON.stringify([classId, names]);

function unionOfObjects(a: ObjectShape[], b: ObjectShape[]): Shape {
  const options = a.map(own => {
    const other = b.find(each => sameLayout(own, each));
    return other ? { ...own, items: own.items.map((item, i) => union(item, other.items[i])) } : own;
  });
  options.push(...b.filter(other => !a.some(own => sameLayout(own, other))));
  if (options.length === 1) return options[0];
  // Sorted, so that encoders come to one shape in whatever order they meet its options.
  const choice: Shape = { kind: "choice", options: options.sort((x, y) => (layoutText(x) < layoutText(y) ? -1 : 1)) };
  return options.length <= MAX_OPTIONS && columnCount(choice) <= MAX_CHOICE_COLUMNS ? choice : ANY;
}

const asList = (shape: Shape & { kind: "tuple" }): Shape => ({ kind: "list", item: shape.items.reduce(union, NONE) });

export function union(a: Shape, b: Shape): Shape {
  if (a.kind === "none" || b.kind === "any") return b;
  if (b.kind === "none" || a.kind === "any") return a;
  if (a.kind === "optional" || b.kind === "optional") {
    const item = union(a.kind === "optional" ? a.item : a, b.kind === "optional" ? b.item : b);
    return item.kind === "any" ? ANY : { kind: "optional", item };
  }
  if (a.kind === "tuple") {
    if (b.kind !== "tuple" || a.items.length !== b.items.length) return union(asList(a), b);
    return { kind: "tuple", items: a.items.map((item, i) => union(item, b.items[i])) };
  }
  if (b.kind === "tuple") return union(a, asList(b));
  if ("item" in a) return a.kind === b.kind ? { kind: a.kind, item: union(a.item, b.item) } : ANY;
  if (optionsOf(a).length > 0) return optionsOf(b).length > 0 ? unionOfObjects(optionsOf(a), optionsOf(b)) : ANY;
  if (a.kind === b.kind) return a;
  return [a, b].every(({ kind }) => kind === "int" || kind === "double") ? { kind: "double" } : ANY;
}

const LEAVES = Object.fromEntries(
  (["int", "double", "boolean", "string", "bigint", "date", "buffer"] as const).map(kind => [kind, { kind }]),
);

/** Whether assigning to this name on a new instance would do anything but make a field. */
function assignsSpecially(prototype: object | null, name: string): boolean {
  if (prototype === null) return false;
  const inherited = Object.getOwnPropertyDescriptor(prototype, name);
  return inherited ? !inherited.writable : assignsSpecially(Object.getPrototypeOf(prototype), name);
}

class Widener {
  readonly #classes: ClassRegistry;
  /** The objects being looked into. One that is met again is part of a cycle. */
  readonly #path = new Set<object>();
  #cyclic = false;

  constructor(classes: ClassRegistry) {
    this.#classes = classes;
  }

  fit(shape: Shape, value: unknown): Shape {
    const own = this.#shapeOf(value, 0);
    if (!this.#cyclic) return union(shape, own);
    // A cycle is kept only within one tagged value. A pair stays a pair, as shuffles read its halves apart.
    const pair = Array.isArray(value) && value.constructor === Array && value.length === 2 && !isMatch(value);
    return union(shape, pair ? { kind: "tuple", items: [ANY, ANY] } : ANY);
  }

  #shapeOf(value: unknown, depth: number): Shape {
    if (typeof value === "number") return isInt(value) ? LEAVES.int : LEAVES.double;
    if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? LEAVES.bigint : ANY;
    if (value === null || value === undefined) return { kind: "optional", item: NONE };
    if (typeof value !== "object") return LEAVES[typeof value] ?? ANY;
    this.#cyclic ||= this.#path.has(value);
    if (depth >= MAX_DEPTH || this.#cyclic) return ANY;
    this.#path.add(value);
    const shape = this.#shapeOfObject(value, depth + 1);
    this.#path.delete(value);
    return shape;
  }

  #shapeOfItems(items: Iterable<unknown>, depth: number): Shape {
    let shape = NONE;
    for (const item of items) {
      const own = this.#shapeOf(item, depth);
      if (own !== shape) shape = union(shape, own);
      if (shape.kind === "any") break;
    }
    return shape;
  }

  #shapeOfObject(value: object, depth: number): Shape {
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Array.prototype) {
      const items = value as unknown[];
      if (isMatch(items)) return ANY;
      const listOfObjects = items.length > 2 && items.every(item => typeof item === "object" && item !== null);
      if (items.length > MAX_TUPLE_ITEMS || listOfObjects)
        return { kind: "list", item: this.#shapeOfItems(items, depth) };
      return { kind: "tuple", items: Array.from(items, item => this.#shapeOf(item, depth)) };
    }
    if (prototype === Date.prototype) return LEAVES.date;
    if (prototype === Buffer.prototype) return LEAVES.buffer;
    if (prototype === Set.prototype) return { kind: "set", item: this.#shapeOfItems(value as Set<unknown>, depth) };
    const plain = prototype === Object.prototype;
    if (!plain && (prototype === null || !(value instanceof Object) || !isBagOfFields(value))) return ANY;
    const names = Object.keys(value);
    if (names.length > MAX_FIELDS || names.some(name => name === "constructor" || assignsSpecially(prototype, name)))
      return ANY;
    const classId = plain ? undefined : this.#classes.idOf(prototype);
    return {
      kind: "object",
      names,
      items: names.map(name => this.#shapeOf(value[name as keyof object], depth)),
      classId,
    };
  }
}
