// Long chains of columns, each made from those before it, as a loop over `withColumn` gives.
//
// Each link is a SELECT around the last, and DuckDB's time to print such a plan grows with the cube of their number.
// So a chain becomes a source, which the driver's optimiser does not see into, and whose SQL goes to the tasks as it is
// written here. There a block of links is one expression, which adds field after field to a struct. If the block has filters,
// the struct is the one item of a list, which a filter may empty. So later links are not computed for a row that is gone.

import { remembered } from "#base";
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
import { addsColumns, ColumnLayer, type Layer } from "./layer.ts";
import { From, fieldFor, type LoweredRelation } from "./lowered-relation.ts";
import { attributesOf } from "./row-numbers.ts";

/** Up to this many layers of columns stay in the query. */
const MAX_NESTED = 32;
/** The same, for layers of any kind where windows or subqueries among them keep them from being a chain. */
const MAX_MIXED_LAYERS = 48;
const BLOCK_LAYERS = 24;

const expressionsOf = (layer: Layer): Sql[] =>
  addsColumns(layer) ? [...layer].map(([, value]) => value) : [layer.test];

/** Whether it needs nothing but the row itself. */
const isLink = (layer: Layer): boolean =>
  expressionsOf(layer)
    .map(treeOf)
    .every(value => !value.hasSubquery && !value.hasWindow && !value.readsOuter);

/** Whether the last layers are too many for the query. */
export function endsInChain({ from: { layers } }: LoweredRelation): boolean {
  let count = 0;
  for (let i = layers.length - 1; i >= 0 && count <= MAX_NESTED && isLink(layers[i]); i--)
    if (addsColumns(layers[i])) count++;
  return count > MAX_NESTED;
}

/** Whether its layers are too many for the query, and cannot become a chain. Then its rows must be computed first. */
export const isTooDeep = ({ from: { layers } }: LoweredRelation): boolean =>
  layers.length > MAX_MIXED_LAYERS && !isLink(layers.at(-1)!);

/**
 * The layers with each column put off until a filter or `wanted` needs it, since it may fail for rows that a later filter
 * drops. One that nothing needs is left out. `needed` is given every column that is read.
 */
function onDemand(layers: readonly Layer[], wanted: Sql, needed: Set<SqlTree>): Layer[] {
  const definitions = new Map<SqlTree, { depth: number; value: Sql }>();
  for (const [depth, layer] of layers.filter(addsColumns).entries())
    for (const [column, value] of layer) definitions.set(column, { depth, value });
  function stillMissing(reader: Sql): ColumnLayer[] {
    const byDepth = new Map<number, [SqlTree, Sql][]>();
    const pending = columnsRead(reader);
    for (const column of pending) {
      const definition = needed.has(column) ? undefined : definitions.get(column);
      needed.add(column);
      if (!definition) continue;
      remembered(byDepth, definition.depth, () => []).push([column, definition.value]);
      pending.push(...columnsRead(definition.value));
    }
    return [...byDepth].sort(([a], [b]) => a - b).map(([, columns]) => new ColumnLayer(columns));
  }
  const filters = layers.flatMap(layer => (addsColumns(layer) ? [] : [...stillMissing(layer.test), layer]));
  return [...filters, ...stillMissing(wanted)];
}

/** Takes out the filters that can be applied before the chain, where they may skip files. */
function earlyFilters(layers: readonly Layer[], made: ReadonlyMap<SqlTree, Sql>): [tests: Sql[], rest: Layer[]] {
  const tests: Sql[] = [];
  // A test that can fail may count on an earlier filter to keep rows from it.
  let followsFilter = false;
  const rest = layers.filter(layer => {
    if (addsColumns(layer)) return true;
    const { test } = layer;
    const stays =
      test.isVolatile || (test.canFail && followsFilter) || columnsRead(test).some(column => made.has(column));
    if (stays) followsFilter = true;
    else tests.push(sql`(${test})`);
    return stays;
  });
  return [tests, rest];
}

/** The struct of a block's columns. `places` is told where each is to be found. */
function blockSql(block: Layer[], name: string, places: Map<SqlTree, string>): string {
  const locate = (link: ColumnLayer, struct: string): void => {
    for (const [column] of link) places.set(column, `struct_extract(${struct}, '${print(column)}')`);
  };
  const isList = !block.every(addsColumns);
  let whole = isList ? "[struct_pack(nothing := 0)]" : "";
  // Each lambda is around the argument of the next. DuckDB's time doubles with each that is inside another's body.
  for (const link of block) {
    if (!addsColumns(link)) {
      whole = `list_filter(${whole}, lambda so_far: ${printReplacing(link.test, places)})`;
      continue;
    }
    const fields = [...link]
      .map(([column, value]) => `${print(column)} := ${printReplacing(value, places)}`)
      .join(", ");
    const step = `lambda so_far: struct_insert(so_far, ${fields})`;
    if (isList) whole = `list_transform(${whole}, ${step})`;
    else whole = whole ? `invoke(${step}, ${whole})` : `struct_pack(${fields})`;
    locate(link, "so_far");
  }
  for (const link of block.filter(addsColumns)) locate(link, name);
  return isList ? `unnest(${whole})` : whole;
}

function written(layers: readonly Layer[], inputs: SqlTree[], wanted: SqlTree[]): ReturnType<Chain["write"]> {
  const needed = new Set<SqlTree>();
  const links = onDemand(layers, listed(wanted), needed);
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
  const start = from.layers.findLastIndex(layer => !isLink(layer)) + 1;

  const values = new Map(
    from.layers
      .slice(start)
      .filter(addsColumns)
      .flatMap(layer => [...layer]),
  );
  const [tests, layers] = earlyFilters(from.layers.slice(start), values);

  const visible = [...table.columns, ...table.hidden, ...attributesOf(from.numbers)];
  const distinct = [...new Map(visible.map(column => [column.value.sql, column])).values()];
  const kept = distinct.filter(({ value }) => !values.has(value.sql));
  const outputs = [...kept, ...distinct.filter(({ value }) => values.has(value.sql))];
  const computed = treeOf(listed(layers.flatMap(expressionsOf)));
  const read = columnsRead(computed).filter(column => !values.has(column));
  const inputs = [...new Set([...kept.map(({ value }) => value.sql), ...read])];
  const below = from.firstLayers(start);
  const input = sql`SELECT ${listed(inputs) || "1"} FROM ${tests.length > 0 ? below.where(listed(tests, " AND ")) : below}`;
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
