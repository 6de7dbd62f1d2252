// What each column of the SQL is computed from, and what the user calls it. Only the labels of a plan depend on this.
import type { QueryNames, Source } from "../execution/contract.ts";
import { columnsRead, isColumn, print, type Sql, type SqlTree, treeOf } from "../values/sql.ts";
import type { Value } from "../values/value.ts";

/** Past this many characters of expressions, a query's plan has only the names of its sources and its result. */
const MAX_SIZE = 50_000;

interface Computed {
  id: string;
  /** Above that of each column that it reads. */
  order: number;
  value: SqlTree;
  name?: string;
  /** The name that Spark makes up for it, which may spell out a constant. */
  madeUp?: string;
  /** For an aggregate, the keys of its groups. */
  keys?: Value[];
}

const read = new WeakMap<SqlTree, QueryNames["read"][number]>();
const computed = new WeakMap<SqlTree, Computed>();
const calls = new WeakMap<SqlTree, string>();
let columnsNoted = 0;

export function noteRead(column: SqlTree, source: Source, place: number): void {
  read.set(column, { id: print(column), source, place });
}

export function noteComputed(column: SqlTree, value: Sql, keys?: Computed["keys"]): void {
  computed.set(column, { id: print(column), order: columnsNoted++, value: treeOf(value), keys });
}

/** A column keeps the first name that it is given. */
export function noteName(column: SqlTree, { label, fieldName, shown, attribute }: Partial<Value>): void {
  const known = computed.get(column);
  if (!known || known.name !== undefined) return;
  const name = label ?? attribute?.name ?? fieldName;
  if (name === undefined) known.madeUp ??= shown;
  else if (name !== known.madeUp) known.name = name;
}

/** Says which of Spark's functions some SQL stands for. */
export function noteCall(piece: SqlTree, name: string): void {
  if (!isColumn(piece)) calls.set(piece, name);
}

/** `outputs` are the columns of its result. */
export function namesIn(query: SqlTree, outputs: SqlTree[]): QueryNames {
  const columns = columnsRead(query);
  const made = columns.flatMap(column => computed.get(column) ?? []).sort((a, b) => a.order - b.order);
  const plain = made.filter(({ value }) => !value.hasSubquery);
  const given = new Set(outputs.map(column => computed.get(column)));
  const isNeeded = plain.some(column => column.name === undefined || !given.has(column));
  // All or none, since among only some a formula could seem to have one name though it has two.
  const listed = isNeeded && plain.reduce((size, { value }) => size + value.size, 0) <= MAX_SIZE ? plain : [];
  const madeUp = new Set(made.flatMap(column => column.madeUp ?? []));
  return {
    read: columns.flatMap(column => read.get(column) ?? []),
    computed: listed.map(({ id, value, name, keys }) => ({
      id,
      name: name && madeUp.has(name) ? undefined : name,
      sql: print(value),
      call: calls.get(value),
      keys: keys?.map(print),
    })),
    madeUp,
  };
}
