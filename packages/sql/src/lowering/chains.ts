// Long chains of columns, each made from those before it, as a loop over `withColumn` gives.
//
// Each link is a SELECT around the last, and DuckDB's time to print such a plan grows with the cube of their number.
// So a chain becomes a source, which the driver's optimiser does not see into, and whose SQL goes to the tasks as it is
// written here. There a block of links is one expression, which adds field after field to a struct.

import type { Chain } from "../execution/contract.ts";
import {
  columnsRead,
  listed,
  print,
  printReplacing,
  type Sql,
  type SqlTree,
  sourceSql,
  sql,
  treeOf,
  usesOf,
} from "../values/sql.ts";
import type { Context } from "./context.ts";
import type { Layer } from "./layer.ts";
import { From, fieldFor, type LoweredRelation } from "./lowered-relation.ts";
import { attributesOf } from "./row-numbers.ts";

/** Up to this many layers stay in the query. */
const MAX_NESTED = 32;
const BLOCK_LAYERS = 24;

type Link = [column: SqlTree, value: Sql][];

const standsAlone = (layer: Layer): boolean =>
  Array.from(layer, ([, value]) => treeOf(value)).every(
    value => !value.hasSubquery && !value.hasWindow && !value.readsOuter,
  );

/** Whether the last layers are too many for the query. */
export const endsInChain = ({ from: { layers } }: LoweredRelation): boolean =>
  layers.length > MAX_NESTED && layers.slice(-MAX_NESTED - 1).every(standsAlone);

/** Leaves out the columns that are not `needed`, since they may fail, and adds to that set what the others read. */
function pruned(layers: readonly Layer[], needed: Set<SqlTree>): Link[] {
  const links = layers.toReversed().map(layer => {
    const link = [...layer].filter(([column]) => needed.has(column));
    for (const [, value] of link) for (const column of columnsRead(value)) needed.add(column);
    return link;
  });
  return links.reverse().filter(link => link.length > 0);
}

/** The struct of a block's columns. `places` is told where each is to be found. */
function blockSql(block: Link[], name: string, places: Map<SqlTree, string>): string {
  const locate = (link: Link, struct: string): void => {
    for (const [column] of link) places.set(column, `struct_extract(${struct}, '${print(column)}')`);
  };
  let struct = "";
  for (const link of block) {
    const fields = link.map(([column, value]) => `${print(column)} := ${printReplacing(value, places)}`).join(", ");
    // Each lambda is around the argument of the next. DuckDB's time doubles with each that is inside another's body.
    struct = struct ? `invoke(lambda so_far: struct_insert(so_far, ${fields}), ${struct})` : `struct_pack(${fields})`;
    locate(link, "so_far");
  }
  locate(block.flat(), name);
  return struct;
}

function written(layers: readonly Layer[], inputs: SqlTree[], wanted: SqlTree[]): ReturnType<Chain["write"]> {
  const needed = new Set(wanted);
  const links = pruned(layers, needed);
  const reads = inputs.flatMap((column, place) => (needed.has(column) ? place : []));
  const places = new Map<SqlTree, string>();
  let before = "(";
  let after = `) AS input(${reads.map(place => print(inputs[place])).join(", ") || "nothing"})`;
  for (let start = 0; start < links.length; start += BLOCK_LAYERS) {
    const name = `block_${start}`;
    before = `(SELECT *, ${blockSql(links.slice(start, start + BLOCK_LAYERS), name, places)} AS ${name} FROM ${before}`;
    after += ")";
  }
  return { reads, before: `SELECT ${printReplacing(listed(wanted), places) || "1"} FROM ${before}`, after };
}

/** The same table. If it ends in a chain, that is read from a source. */
export function withChainApart(table: LoweredRelation, { lowering, outer }: Context): LoweredRelation {
  const { from } = table;
  if (!endsInChain(table) || (outer && from.sql.readsOuter)) return table;
  const layers = from.layers.slice(from.layers.findLastIndex(layer => !standsAlone(layer)) + 1);
  const values = new Map(layers.flatMap(layer => [...layer]));
  const all = [...table.columns, ...table.hidden, ...attributesOf(from.numbers)];
  const distinct = [...new Map(all.map(column => [column.value.sql, column])).values()];
  const kept = distinct.filter(({ value }) => !values.has(value.sql));
  const outputs = [...kept, ...distinct.filter(({ value }) => values.has(value.sql))];
  const computed = treeOf(listed([...values.values()]));
  const read = columnsRead(computed).filter(column => !values.has(column));
  const inputs = [...new Set([...kept.map(({ value }) => value.sql), ...read])];
  const input = sql`SELECT ${listed(inputs) || "1"} FROM ${from.below(layers.length)}`;
  const source = lowering.environment.execution.chained(
    { sql: print(input), fields: kept.map(fieldFor), uses: usesOf(listed([input, computed])) },
    {
      inputs: inputs.length,
      fields: outputs.map(fieldFor),
      isVolatile: computed.isVolatile,
      write: wanted =>
        written(
          layers,
          inputs,
          wanted.map(place => outputs[place].value.sql),
        ),
    },
  );
  const list = listed(outputs.map(({ value }, i) => sql`c${i} AS ${value}`)) || "1";
  return { ...table, from: new From(sql`(SELECT ${list} FROM ${sourceSql(source)})`, from.order, from.numbers) };
}
