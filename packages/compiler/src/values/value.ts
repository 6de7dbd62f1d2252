// What the user's values are while a stage is being compiled. Only a scalar exists at run time. The others are taken
// apart into operands, and put together only if something needs the real thing.
import type { Operand, Primitive, Statement, Type } from "../ir/nodes.ts";
import { literal } from "../ir/operands.ts";

/** Names a place in the user's code, with the calls that led to it. It is the same in every attempt. */
export type Site = string;

/** Any JavaScript value, in an operand. */
export interface Scalar {
  kind: "scalar";
  operand: Operand;
  /** An object that this run of this record has made, and may therefore change. */
  isOwn?: boolean;
  /** For an instance of one of the user's classes: its prototype, which a test has shown. */
  instanceOf?: object;
  /** For an array that nothing changes, the type of all its items. */
  items?: Type;
  /** For an array of the items of a Set or a Map: that one, which must stay as it is while they are gone through. */
  itemsOf?: Operand;
  /** For a string that was joined: the texts, strings and numbers in it. If only these are used, it is never made. */
  pieces?: (Text | Scalar)[];
  /** For a Date that nothing changes: where it was made, and its time. */
  date?: { site: Site; time: Operand };
}

/** A string, as a range of the Latin-1 bytes of a `TextSource`. */
export interface Text {
  kind: "text";
  source: Operand;
  start: Operand;
  end: Operand;
  /** For a whole line: what some of the file's lines are. A part of one may keep this, which costs only a wrong guess. */
  samples?(): string[];
}

/** The states of a `Maybe`. */
export const PRESENT = 0;
export const NULL = 1;
export const UNDEFINED = 2;

/** `value`, or null, or undefined. Unless it is present, the operands of `value` hold nonsense. */
export interface Maybe {
  kind: "maybe";
  state: Operand;
  value: Value;
}

/** Where a value can be put, to be read after control has come together again. */
export interface Holder {
  read(): Value;
  write(value: Value): void;
}

/** A variable or a field. While it is assigned only in the body where it was made, it needs nothing at run time. */
export interface Cell {
  site: Site;
  home: Statement[];
  /** The step that made it, if that is known. */
  step?: number;
  value: Value;
  holder?: Holder;
}

/** An array or an object that has not been made. */
interface Unmade {
  /** Where it may have come from. */
  sites: Site[];
  /** The real one, if something is going to need it. Then neither may change. */
  made?: Operand;
  /** Whether its contents also stand elsewhere, where a change to it would not be seen. */
  isCopied?: boolean;
}

/** An array of a few items. With `length`, only that many of the first count. */
export interface Tuple extends Unmade {
  kind: "tuple";
  cells: Cell[];
  length?: Operand;
}

/** A `#private` field, method or getter. */
export interface PrivateMember {
  cell?: Cell;
  method?: Callable;
  getter?: Callable;
}

export interface Fields extends Unmade {
  kind: "fields";
  names: string[];
  cells: Cell[];
  /** Of an instance of one of the user's classes. */
  prototype?: Known;
  /** Each with the prototype of the class that declares it. An object that has any can be neither made nor copied. */
  privates?: (PrivateMember & { home: object; name: string })[];
  /** While its constructor runs, the body in which that began. */
  openIn?: Statement[];
  /** The body in which it can be given more fields, since whatever reads it later is sure to come after that. */
  home?: Statement[];
}

/** An array of any length, whose items are read when they are asked for. */
export interface List extends Unmade {
  kind: "list";
  length(): Operand;
  /** The index must be within the length. */
  at(index: Operand): Value;
  /** Its number in its pool, if it lies in one. */
  id?: Operand;
  /** Present if the list has memory of its own, and so can change. */
  memory?: { set(index: Operand, value: Value): void; resize(length: Operand): void };
}

/** Lists that lie end to end in one set of columns. Only the one that ends last can grow. */
export interface Pool {
  /** Adds an empty list, and gives its number. */
  add(): Operand;
  list(id: Operand, sites: Site[]): List;
}

export type Aggregate = Tuple | Fields | List;

/** A function that is written within the compiled code. Calling it inlines it. */
export interface Callable {
  kind: "callable";
  /** Its syntax and its scope. */
  written: unknown;
  call(self: Value, args: Value[], site: Site): Value;
}

/** An object or a function that was captured, or is global. Each task has its own, of which this is an example. */
export interface Known {
  kind: "known";
  example: object;
  operand: Operand;
  /** Its index among the bindings, unless it is a global. */
  binding?: number;
  /** Whether it lies within something that never changes. */
  isConstant: boolean;
  /** Whether it stands for an object that the user's code would make anew each time, and so must go nowhere. */
  isShared?: boolean;
}

/** A generator or another iterator. It can be gone through once, and its code is woven into that of what does so. */
export interface Sequence {
  kind: "sequence";
  /** The body in which it was made, until it has been gone through. */
  freshIn: Statement[] | undefined;
  each(visit: (item: Value) => void): void;
  /** Whether it stands for the last arguments of a call, as in `f(...items)`. */
  isSpread?: boolean;
}

/** An object of which only fields can be read, as in a line of JSON. For anything else, its site must make a real one. */
export interface Parsed {
  kind: "parsed";
  site: Site;
  field(name: string): Value;
  /** Whether it has a field of its own, if that is as easily told. */
  has?(name: string): Operand;
}

export type Value = Scalar | Text | Maybe | Aggregate | Callable | Sequence | Parsed | Known;

export const scalar = (operand: Operand): Scalar => ({ kind: "scalar", operand });
export const primitive = (value: Primitive): Scalar => scalar(literal(value));

export const ABSENT: Scalar = primitive(undefined);

export const isAggregate = (value: Value): value is Aggregate => "sites" in value;

export const isSpread = (value: Value): value is Sequence & { isSpread: true } =>
  value.kind === "sequence" && !!value.isSpread;

/** What the value is if it is present. */
export const withoutMaybe = (value: Value): Value => (value.kind === "maybe" ? value.value : value);

/** The value as a literal, if it is known now. */
export function literalOf(value: Value | undefined): { value: Primitive } | undefined {
  return value?.kind === "scalar" && value.operand.kind === "literal" ? value.operand : undefined;
}

export function isNullishLiteral(value: Value): boolean {
  const known = literalOf(value);
  return known !== undefined && (known.value === null || known.value === undefined);
}

export const isAbsent = (value: Value | undefined): boolean =>
  value === undefined || (isNullishLiteral(value) && literalOf(value)!.value === undefined);

/** The type that the value would have if it were made. */
export function typeOf(value: Value): Type {
  switch (value.kind) {
    case "scalar":
    case "known":
      return value.operand.type;
    case "text":
      return "string";
    case "tuple":
    case "list":
      return "array";
    case "fields":
      return value.prototype ? "any" : "object";
    default:
      return "any";
  }
}

export const read = (cell: Cell): Value => (cell.holder ? cell.holder.read() : cell.value);
