import { Column, print } from "../tree/expression.ts";
import type { AggregateCall, NodeOf } from "../tree/nodes.ts";
import type { Flow } from "./flow.ts";
import type { Staging } from "./staging.ts";

/** How an aggregate is computed from what each partition makes of its own rows. */
interface Halves {
  /** Aggregates of the operand `x`. */
  partial(x: string): string[];
  /** An aggregate of those. */
  merge(...states: Column[]): string;
  finish?(merged: Column): string;
}

const itself = (name: string): Halves => ({ partial: x => [`${name}(${x})`], merge: state => `${name}(${state})` });

const counting = (name: string): Halves => ({
  partial: x => [`${name}(${x})`],
  merge: count => `CAST(coalesce(sum(${count}), 0) AS BIGINT)`,
});

/** A partition may have no row for a group, which is not the same as a null. */
const positional = (name: string): Halves => ({
  partial: x => [`"${name}"(${x})`, "count(*)"],
  merge: (value, count) => `"${name}"(${value}) FILTER (${count} > 0)`,
});

/** Adds the squares within the parts to those between them, which keeps its precision where a sum of squares would not. */
function spread(degreesLost: number, outer: string): Halves {
  return {
    partial: x => [`count(${x})`, `avg(CAST(${x} AS DOUBLE))`, `var_pop(${x})`],
    merge: (n, mean, variance) => `list({n: ${n}, mean: ${mean}, variance: ${variance}}) FILTER (${n} > 0)`,
    finish(parts) {
      const sum = (term: string): string => `list_sum(list_transform(${parts}, lambda p: ${term}))`;
      const squares = `list_transform([${sum("p.n * p.mean")} / ${sum("p.n")}], lambda mean: ${sum("p.n * (p.variance + (p.mean - mean) ** 2)")})[1]`;
      return `${outer}(${squares} / nullif(${sum("p.n")} - ${degreesLost}, 0))`;
    },
  };
}

const MERGED_BY_THEMSELVES = ["sum", "min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "bit_xor", "any_value"];

function halvesOf({ name, operands }: AggregateCall): Halves | undefined {
  if (["DISTINCT", "ORDER", ","].some(word => operands.includes(word))) return undefined;
  if (MERGED_BY_THEMSELVES.includes(name)) return itself(name);
  switch (name) {
    case "count":
    case "count_star":
      return counting(name);
    case "count_if":
      return { ...itself(name), merge: count => `sum(${count})` };
    case "first":
    case "last":
      return positional(name);
    case "avg":
      return { partial: x => [`sum(${x})`, `count(${x})`], merge: (sum, n) => `sum(${sum}) / nullif(sum(${n}), 0)` };
    case "var_samp":
    case "variance":
      return spread(1, "");
    case "var_pop":
      return spread(0, "");
    case "stddev":
    case "stddev_samp":
      return spread(1, "sqrt");
    case "stddev_pop":
      return spread(0, "sqrt");
    default:
      return undefined;
  }
}

const groupBy = (keys: Column[]): string => `GROUP BY ${keys.join() || "()"}`;

/** Groups each partition by itself. `states` are the columns that `items` give. */
function grouped(flow: Flow, node: NodeOf<"aggregate">, items: string[], states: Column[], step: string): Flow {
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

  const states = new Map<string, Column>();
  const merges = calls.map(({ column, operands, filter }, index) => {
    const partials = halves[index]!.partial(print(operands)).map(call => `${call} ${print(filter)}`);
    for (const call of partials) if (!states.has(call)) states.set(call, new Column(column.label));
    return `${halves[index]!.merge(...partials.map(call => states.get(call)!))} AS ${column}`;
  });
  // A key that a set leaves out is null, and so only this tells its rows from those of a key that is null.
  const setId =
    sets && keys.length > 0 ? [{ column: new Column("grouping set"), expression: [`GROUPING(${keys})`] }] : [];
  const groupings = [...node.groupings, ...setId];
  const items = [...states].map(([call, state]) => `${call} AS ${state}`);
  const partial = grouped(input, { ...node, groupings }, items, [...states.values()], "partial aggregate");

  const allKeys = [...keys, ...groupings.map(({ column }) => column)];
  const moved = await staging.groupedBy(partial, allKeys);
  const merged = grouped(
    moved,
    { ...node, keys: allKeys, sets: undefined, groupings: [] },
    merges,
    results,
    "final aggregate",
  );
  if (!halves.some(half => half!.finish)) return merged;
  const finished = results.map((column, index) => `${halves[index]!.finish?.(column) ?? column} AS ${column}`);
  return merged.select([...allKeys, ...finished], "", merged.columns);
}

/** Duplicates are dropped before the shuffle as well as after it. */
export async function distinct(staging: Staging, keys: Column[], input: Flow): Promise<Flow> {
  const kept = (flow: Flow): Flow => {
    const items = flow.columns.map(column => (keys.includes(column) ? column : `"first"(${column}) AS ${column}`));
    return flow.select(items, groupBy(keys), flow.columns, "distinct");
  };
  return kept(staging.settled(input, keys) ?? (await staging.groupedBy(kept(input), keys)));
}
