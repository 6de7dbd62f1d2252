import type { AggregateCall, NodeOf } from "#duckdb";
import { PlanColumn, print, split } from "#duckdb";
import type { Flow } from "./flow.ts";
import type { Staging } from "./staging.ts";

/** How an aggregate is computed from what each partition makes of its own rows. */
interface Halves {
  /** `fold` calls an aggregate on the rows that the whole one would see. */
  partial(fold: (name: string, ...operands: string[]) => string, ...operands: string[]): string[];
  /** An aggregate of those. */
  merge(...states: PlanColumn[]): string;
}

const itself = (name: string): Halves => ({
  partial: (fold, x) => [fold(name, x)],
  merge: state => `${name}(${state})`,
});

const counting = (name: string): Halves => ({
  partial: (fold, ...operands) => [fold(name, ...operands)],
  merge: count => `CAST(coalesce(sum(${count}), 0) AS BIGINT)`,
});

/** A partition may have no row for a group, which is not the same as a null. */
const positional = (name: string): Halves => ({
  partial: (fold, x) => [fold(name, x), fold("count_star")],
  merge: (value, count) => `"${name}"(${value}) FILTER (${count} > 0)`,
});

const byExtreme = (extreme: string): Halves => ({
  partial: (fold, x, key) => [fold(`arg_${extreme}_null`, x, key), fold(extreme, key)],
  merge: (x, key) => `arg_${extreme}_null(${x}, ${key})`,
});

/** DuckDB's own state, which Parquet can hold for these aggregates of doubles. */
const exported = (name: string, arity: number): Halves => ({
  partial: (fold, ...operands) => [`${fold(name, ...operands.map(x => `CAST(${x} AS DOUBLE)`))} EXPORT_STATE`],
  merge: state => `finalize(combine_aggr(to_aggregate_state(${state}, '${name}', [${Array(arity).fill("'DOUBLE'")}])))`,
});

const each = (names: string, halves: (name: string) => Halves): [string, Halves][] =>
  names.split(" ").map(name => [name, halves(name)]);

const HALVES = new Map<string, Halves>([
  ...each("sum min max bool_and bool_or bit_and bit_or bit_xor any_value product", itself),
  ...each("count count_star regr_count", counting),
  ...each("first last", positional),
  ...each("var_samp var_pop stddev_samp stddev_pop skewness kurtosis_pop", name => exported(name, 1)),
  ...each("corr covar_samp covar_pop", name => exported(name, 2)),
  ["arg_max_null", byExtreme("max")],
  ["arg_min_null", byExtreme("min")],
  [
    "avg",
    {
      partial: (fold, x) => [fold("sum", x), fold("count", x)],
      merge: (sum, n) => `sum(${sum}) / nullif(sum(${n}), 0)`,
    },
  ],
]);

const halvesOf = ({ name, operands }: AggregateCall): Halves | undefined =>
  operands.includes("DISTINCT") || operands.includes("ORDER") ? undefined : HALVES.get(name);

const groupBy = (keys: PlanColumn[]): string => `GROUP BY ${keys.join() || "()"}`;

/** Groups each partition by itself. `states` are the columns that `items` give. */
function grouped(flow: Flow, node: NodeOf<"aggregate">, items: string[], states: PlanColumn[], step: string): Flow {
  const { keys, sets, groupings } = node;
  const tail = sets ? `GROUP BY GROUPING SETS (${sets.map(set => `(${set.join()})`).join()})` : groupBy(keys);
  const marks = groupings.map(({ column, expression }) => `${print(expression)} AS ${column}`);
  const columns = [...keys, ...groupings.map(({ column }) => column), ...states];
  const by = keys.length > 0 ? ` by ${keys.map(({ label }) => label).join(", ")}` : "";
  // With no keys there must be an aggregate, or there would be no row for an empty input.
  const all = [...keys, ...marks, ...items];
  const result = flow.select(all.length > 0 ? all : ["count(*)"], tail, columns, step + by);
  return sets ? result.with({ hashing: undefined }) : result;
}

export async function aggregate(staging: Staging, node: NodeOf<"aggregate">, input: Flow): Promise<Flow> {
  const { keys, sets, calls } = node;
  const inEverySet = keys.filter(key => sets?.every(set => set.includes(key)) ?? true);
  const halves = calls.map(halvesOf);
  const setNames = sets?.map(set => [...new Set(set)].map(String).sort().join()) ?? [];
  const isDivisible = halves.every(Boolean) && new Set(setNames).size === setNames.length;
  const settled = isDivisible ? staging.settled(input, inEverySet) : await staging.groupedBy(input, inEverySet);
  const results = calls.map(({ column }) => column);
  if (settled) {
    const items = calls.map(({ column, expression }) => `${print(expression)} AS ${column}`);
    return grouped(settled, node, items, results, "aggregate");
  }

  const states = new Map<string, PlanColumn>();
  const merges = calls.map(({ column, operands, filter }, index) => {
    const fold = (name: string, ...values: string[]): string => `"${name}"(${values}) ${print(filter)}`;
    const partials = halves[index]!.partial(fold, ...split(operands, ",").map(print));
    for (const call of partials) if (!states.has(call)) states.set(call, new PlanColumn(column.label));
    return `${halves[index]!.merge(...partials.map(call => states.get(call)!))} AS ${column}`;
  });
  // A key that a set leaves out is null, and so only this tells its rows from those of a key that is null.
  const setId =
    sets && keys.length > 0 ? [{ column: new PlanColumn("grouping set"), expression: [`GROUPING(${keys})`] }] : [];
  const groupings = [...node.groupings, ...setId];
  const items = [...states].map(([call, state]) => `${call} AS ${state}`);
  const partial = grouped(input, { ...node, groupings }, items, [...states.values()], "partial aggregate");

  const allKeys = [...keys, ...groupings.map(({ column }) => column)];
  const moved = await staging.groupedBy(partial, allKeys);
  return grouped(moved, { ...node, keys: allKeys, sets: undefined, groupings: [] }, merges, results, "final aggregate");
}

/** Keeps each partition's first row for each value of the keys. */
export function withoutDuplicates(flow: Flow, keys: PlanColumn[] = flow.columns): Flow {
  const items = flow.columns.map(column => (keys.includes(column) ? column : `"first"(${column}) AS ${column}`));
  return keys.length === 0 ? flow : flow.select(items, groupBy(keys), flow.columns, "distinct");
}

/** Duplicates are dropped before the shuffle as well as after it. */
export async function distinct(staging: Staging, keys: PlanColumn[], input: Flow): Promise<Flow> {
  const moved = staging.settled(input, keys) ?? (await staging.groupedBy(withoutDuplicates(input, keys), keys));
  return withoutDuplicates(moved, keys);
}
