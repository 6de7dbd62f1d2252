import type { SortKey } from "../model/expression.ts";
import { checkOrderable, sortSql, withOneZero } from "../values/ordering.ts";
import { isColumn, listed, type Sql, type SqlTree, sql } from "../values/sql.ts";
import { type Attribute, typed, type Value } from "../values/value.ts";
import type { Lowering } from "./context.ts";
import { placed } from "./descent.ts";
import { From, type LoweredRelation } from "./lowered-relation.ts";
import { noteComputed, noteName } from "./user-names.ts";

/** Adds a column for a value, unless it is just a column already. */
export function project(from: From, value: Value, lowering: Lowering): [From, Attribute] {
  const { attribute, name, type, nullable } = value;
  const isPlain = isColumn(value);
  const column = isPlain ? typed(value, type, nullable) : lowering.freshColumn(value);
  if (!isPlain) noteComputed(column.sql, value);
  noteName(column.sql, value);
  return [
    isPlain ? from : from.add(column.sql, value),
    {
      ...attribute,
      metadata: value.metadata ?? attribute?.metadata,
      name,
      value: column,
      shadowed: false,
      isMetadata: false,
    },
  ];
}

export function distinctRows({ from, columns }: LoweredRelation, lowering: Lowering): LoweredRelation {
  for (const { name, value } of columns) checkOrderable(value.with({ shown: name }), "find the distinct values of");
  const fresh = columns.map(column => ({ ...column, value: lowering.freshColumn(column.value) }));
  const list = listed(
    columns.map((attribute, i) => {
      const [column, value] = [fresh[i].value.sql, withOneZero(attribute.value)];
      noteComputed(column, value);
      noteName(column, { attribute });
      return sql`${value} AS ${column}`;
    }),
  );
  return { from: new From(sql`(SELECT DISTINCT ${list} FROM ${from})`), columns: fresh, hidden: [] };
}

export function sorted(table: LoweredRelation, keys: SortKey[], values: Value[], lowering: Lowering): LoweredRelation {
  let { from } = table;
  const order = values.map((value, i) => {
    let column: Attribute;
    [from, column] = project(from, value, lowering);
    return placed(keys[i].value, () => sortSql(column.value.with({ shown: value.shown }), keys[i]));
  });
  return order.length === 0 ? table : { ...table, from: from.orderedBy(order) };
}

/** What must be added to some rows before the expressions that are lowered for them can be computed. */
export class Preparation {
  readonly steps: ((from: From) => From)[] = [];
  readonly #lowering: Lowering;

  constructor(lowering: Lowering) {
    this.#lowering = lowering;
  }

  readonly computeFirst = (piece: Sql): SqlTree => {
    const column = this.#lowering.freshName();
    noteComputed(column, piece);
    this.steps.push(from => from.add(column, piece));
    return column;
  };

  applyTo(from: From): From {
    return this.steps.reduce((from, step) => step(from), from);
  }
}
