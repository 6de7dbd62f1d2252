// Keeping a value in the operands that its site's layout has: in variables, or at an index of some arrays.
import { remembered } from "#base";
import type { Given } from "../ir/builder.ts";
import type { Constant, Operand, Type, Variable } from "../ir/nodes.ts";
import { constant, literal, ownConstant, variable } from "../ir/operands.ts";
import { MAX_ITEMS } from "../support/splitters.ts";
import { sourceOf } from "../support/text.ts";
import type { Attempt } from "./attempt.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { real } from "./making.ts";
import {
  ABSENT,
  type Cell,
  type Fields,
  type Holder,
  isAggregate,
  isNullishLiteral,
  type List,
  literalOf,
  NULL,
  type Pool,
  PRESENT,
  read,
  type Site,
  scalar,
  type Text,
  type Tuple,
  UNDEFINED,
  type Value,
} from "./value.ts";

/** The run-time places of a layout's operands, by their path within it. */
interface Leaves {
  get(path: string, type: Type): Operand;
  set(path: string, type: Type, value: Given): void;
}

/** The site of the guess that pooled lists grow one at a time. */
export const POOLS = "pools";

/** For a string that is Latin-1. */
export function textOf(wording: string): Text {
  return { kind: "text", source: constant(sourceOf(wording)), start: literal(0), end: literal(wording.length) };
}

const escapes = ({ decisions }: Attempt, sites: Site[]): boolean => sites.some(site => decisions.has(site, "escapes"));

function putAggregate(attempt: Attempt, leaves: Leaves, path: string, layout: Layout, value: Tuple | Fields): void {
  if (layout.kind !== "tuple" && layout.kind !== "fields") return;
  if (value.kind === "fields" && value.openIn) attempt.refuse("hands on `this` before its constructor has ended");
  if (value.cells.some(cell => cell.holder)) attempt.revise(value.sites, "escapes", "changes");
  value.isCopied = true;
  if (escapes(attempt, layout.sites))
    leaves.set(`${path} made`, value.kind === "tuple" ? "array" : "any", real(attempt, value));
  if (layout.kind === "tuple" && layout.varies)
    leaves.set(`${path} length`, "int", (value as Tuple).length ?? value.cells.length);
  value.cells.forEach((cell, index) => {
    const putItem = (): void => put(attempt, leaves, `${path}/${index}`, layout.items[index], read(cell));
    attempt.code.if(
      value.kind === "tuple" && value.length ? attempt.code.binary(index, "<", value.length) : literal(true),
      putItem,
    );
  });
}

/** Gives the copy's number. An array that changes must lie in the pool from the start. */
function copiedToPool(attempt: Attempt, sites: Site[], array: List | Tuple): Operand {
  const { code, decisions } = attempt;
  if (sites.some(site => decisions.has(site, "changes"))) attempt.revise(sites, "pooled", "needsMemory", "changes");
  const pool = poolOf(attempt, sites[0]);
  const copy = pool.list(pool.add(), sites);
  if (array.kind === "list") code.count(0, array.length(), index => append(attempt, copy, array.at(index)));
  else
    for (const [index, cell] of array.cells.entries())
      code.if(code.binary(index, "<", array.length ?? array.cells.length), () => append(attempt, copy, read(cell)));
  return copy.id!;
}

export function append({ code }: Attempt, { length, memory }: List, item: Value): void {
  const index = length();
  memory!.resize(code.plus(index, 1));
  memory!.set(index, item);
}

function put(attempt: Attempt, leaves: Leaves, path: string, layout: Layout, value: Value): void {
  const { code } = attempt;
  if (layout.kind === "scalar") {
    if (layout.isOwn && isAggregate(value)) attempt.revise(value.sites, "escapes", "changes");
    if (!layout.fixed) leaves.set(path, layout.type, real(attempt, value));
  } else if (layout.kind === "pooled") {
    if (!attempt.guesses(POOLS) || escapes(attempt, layout.sites)) attempt.revise(layout.sites, "escapes", "changes");
    attempt.decisions.join(layout.sites);
    leaves.set(path, "int", (value as List).id ?? copiedToPool(attempt, layout.sites, value as List | Tuple));
  } else if (layout.kind === "text") {
    const text = value.kind === "text" ? value : textOf(literalOf(value)!.value as string);
    if (!layout.source) leaves.set(`${path} source`, "any", text.source);
    leaves.set(`${path} start`, "int", text.start);
    leaves.set(`${path} end`, "int", text.end);
  } else if (layout.kind !== "maybe") {
    putAggregate(attempt, leaves, path, layout, value as Tuple | Fields);
  } else if (isNullishLiteral(value)) {
    leaves.set(`${path} state`, "int", literalOf(value)!.value === null ? NULL : UNDEFINED);
  } else {
    const [state, present] = value.kind === "maybe" ? [value.state, value.value] : [literal(PRESENT), value];
    leaves.set(`${path} state`, "int", state);
    code.if(code.binary(state, "===", PRESENT), () => put(attempt, leaves, `${path}?`, layout.of, present));
  }
}

function take(attempt: Attempt, leaves: Leaves, path: string, layout: Layout): Value {
  const { code } = attempt;
  switch (layout.kind) {
    case "never":
      return ABSENT;
    case "scalar":
      return { ...scalar(layout.fixed ?? leaves.get(path, layout.type)), isOwn: layout.isOwn, items: layout.items };
    case "text": {
      const [start, end] = [leaves.get(`${path} start`, "int"), leaves.get(`${path} end`, "int")];
      return { kind: "text", source: layout.source ?? leaves.get(`${path} source`, "any"), start, end };
    }
    case "pooled":
      return poolOf(attempt, layout.sites[0]).list(leaves.get(path, "int"), layout.sites);
    case "maybe": {
      const state = leaves.get(`${path} state`, "int");
      if (layout.of.kind === "never")
        return scalar(code.select(code.binary(state, "===", NULL), null, literal(undefined)));
      return { kind: "maybe", state, value: take(attempt, leaves, `${path}?`, layout.of) };
    }
    default: {
      const { sites, items } = layout;
      const cellAt = (item: Layout, index: number): Cell => ({
        site: path,
        home: [],
        value: take(attempt, leaves, `${path}/${index}`, item),
      });
      const made = escapes(attempt, sites)
        ? leaves.get(`${path} made`, layout.kind === "tuple" ? "array" : "any")
        : undefined;
      const common = { cells: items.map(cellAt), sites, made, isCopied: true };
      if (layout.kind === "fields")
        return { kind: "fields", names: layout.names, prototype: layout.prototype, ...common };
      return { kind: "tuple", length: layout.varies ? leaves.get(`${path} length`, "int") : undefined, ...common };
    }
  }
}

function holderOver(attempt: Attempt, site: Site, leaves: Leaves): Holder {
  const { decisions } = attempt;
  return {
    read() {
      const layout = decisions.layoutAt(site);
      // Nothing has been written so far. If something is later, there will be another attempt.
      return layout.kind === "never" ? attempt.giveUp() : take(attempt, leaves, "", layout);
    },
    write: value => put(attempt, leaves, "", decisions.widen(site, layoutOf(value)), value),
  };
}

/** Variables, declared here, for whatever is written at the site. */
export function newHolder(attempt: Attempt, site: Site): Holder {
  const { code } = attempt;
  const variables: Variable[] = [];
  const known = new Map<string, Variable>();
  code.add({ kind: "declare", variables });
  const leaf = (path: string, type: Type): Variable =>
    remembered(known, `${path} ${type}`, () => variables[variables.push(variable(type, true)) - 1]);
  return holderOver(attempt, site, {
    get: (path, type) => code.now(leaf(path, type)),
    set: (path, type, value) => code.assign(leaf(path, type), value),
  });
}

function newColumn(type: Type): unknown {
  if (type === "int") return new Int32Array(MAX_ITEMS);
  return type === "number" ? new Float64Array(MAX_ITEMS) : new Array(MAX_ITEMS).fill(undefined);
}

/** Gives the holder at an index of some columns of their own. */
function newColumns(attempt: Attempt, site: Site): (index: Operand) => Holder {
  const { code } = attempt;
  const known = new Map<string, Constant>();
  const column = (path: string, type: Type): Constant =>
    remembered(known, `${path} ${type}`, () => ownConstant(() => newColumn(type), true));
  return index =>
    holderOver(attempt, site, {
      get: (path, type) => code.load(type, column(path, type), index),
      set: (path, type, value) => code.store(column(path, type), index, value),
    });
}

function newPool(attempt: Attempt, site: Site): Pool {
  const { code } = attempt;
  const [count, top] = [variable("int", true), variable("int", true)];
  attempt.recordVariables.push(count, top);
  const [starts, lengths] = [0, 1].map(() => ownConstant(() => newColumn("int"), true));
  const holderAt = newColumns(attempt, `${site} pooled items`);
  const add = (): Operand => {
    const id = code.now(count);
    attempt.guard(code.binary(id, "<", MAX_ITEMS), POOLS);
    code.store(lengths, id, 0);
    code.assign(count, code.plus(id, 1));
    return id;
  };
  const list = (id: Operand, sites: Site[]): List => {
    const [start, length] = [starts, lengths].map(column => () => code.load("int", column, id));
    const holder = (index: Operand): Holder => holderAt(code.plus(start(), index));
    const resize = (to: Operand): void => {
      code.if(code.binary(length(), "===", 0), () => code.store(starts, id, code.now(top)));
      const [isLast, end] = [code.binary(code.plus(start(), length()), "===", code.now(top)), code.plus(start(), to)];
      attempt.guard(code.all(isLast, code.binary(end, "<=", MAX_ITEMS)), POOLS);
      code.store(lengths, id, to);
      code.assign(top, end);
    };
    const memory: List["memory"] = { set: (index, value) => holder(index).write(value), resize };
    return { kind: "list", sites, id, length, at: index => holder(index).read(), memory };
  };
  return { add, list };
}

export function poolOf(attempt: Attempt, site: Site): Pool {
  const leader = attempt.decisions.leaderOf(site);
  return remembered(attempt.pools, leader, () => newPool(attempt, leader));
}

/** An empty list that keeps its items as columns, in memory that is used again for each record. */
export function newMemoryList(attempt: Attempt, site: Site): List & Required<Pick<List, "memory">> {
  const { code } = attempt;
  const length = code.declare("int", 0);
  const holderAt = newColumns(attempt, `${site} items`);
  return {
    kind: "list",
    sites: [site],
    length: () => code.now(length),
    at: index => holderAt(index).read(),
    memory: {
      set: (index, value) => holderAt(index).write(value),
      resize(to) {
        attempt.guard(code.binary(to, "<=", MAX_ITEMS));
        code.assign(length, to);
      },
    },
  };
}

export function newCell(attempt: Attempt, site: Site, value: Value): Cell {
  const holder = attempt.decisions.has(site, "needsHolder") ? newHolder(attempt, site) : undefined;
  holder?.write(value);
  return { site, home: attempt.code.body, step: attempt.step, value, holder };
}

/** Such a value refers to variables, and must not outlive the turn of a loop that has them. */
export const holdsCode = (value: Value): boolean =>
  value.kind === "callable" ||
  value.kind === "sequence" ||
  ("cells" in value && value.cells.some(cell => cell.value !== value && holdsCode(cell.value)));

export function assignCell(attempt: Attempt, cell: Cell, value: Value): void {
  if (holdsCode(value)) attempt.refuse("assigns a function or an iterator");
  if (cell.holder) cell.holder.write(value);
  else if (cell.home === attempt.code.body) cell.value = value;
  else attempt.revise([cell.site], "needsHolder");
}

/** `test ? yes() : no()`. */
export function choose(attempt: Attempt, site: Site, test: Operand, yes: () => Value, no: () => Value): Value {
  if (test.kind === "literal") return test.value ? yes() : no();
  const result = newHolder(attempt, site);
  attempt.code.if(
    test,
    () => result.write(yes()),
    () => result.write(no()),
  );
  return result.read();
}
