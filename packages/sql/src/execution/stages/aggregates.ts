import {
  build,
  type Call,
  columnsOf,
  type Item,
  identityOf,
  type NodeOf,
  PlanColumn,
  type PlanExpression,
} from "#duckdb";
import type { Flow } from "./flow.ts";
import { inLongerScans } from "./merged-scans.ts";
import { itemsLabel } from "./stage-names.ts";
import type { Staging } from "./staging.ts";

const { call, cast, operator } = build;

/** Calls an aggregate on the rows that the whole one would see. */
type Fold = (name: string, ...operands: PlanExpression[]) => Call;

/** How an aggregate is computed from what each partition makes of its own rows. */
interface TwoPhases {
  partial(fold: Fold, ...operands: PlanExpression[]): Call[];
  /** An aggregate of those. */
  merge(...states: PlanColumn[]): PlanExpression;
}

const ZERO = build.integer(0);

const itself = (name: string): TwoPhases => ({
  partial: (fold, x) => [fold(name, x)],
  merge: state => call(name, state),
});

const counting = (name: string): TwoPhases => ({
  partial: (fold, ...operands) => [fold(name, ...operands)],
  merge: count => cast(operator("COALESCE", call("sum", count), ZERO), "BIGINT"),
});

/** A partition may have no row for a group, which is not the same as a null. */
const positional = (name: string): TwoPhases => ({
  partial: (fold, x) => [fold(name, x), fold("count_star")],
  merge: (value, count) => ({ ...call(name, value), filter: operator(">", count, ZERO) }),
});

const byExtreme = (extreme: string): TwoPhases => ({
  partial: (fold, x, key) => [fold(`arg_${extreme}_null`, x, key), fold(extreme, key)],
  merge: (x, key) => call(`arg_${extreme}_null`, x, key),
});

/** DuckDB's own state, which Parquet can hold for these aggregates of doubles. */
const exported = (name: string, arity: number): TwoPhases => ({
  partial: (fold, ...operands) => [{ ...fold(name, ...operands.map(x => cast(x, "DOUBLE"))), exportsState: true }],
  merge(state) {
    const types = call("list_value", ...Array(arity).fill(build.string("DOUBLE")));
    return call("finalize", call("combine_aggr", call("to_aggregate_state", state, build.string(name), types)));
  },
});

const each = (names: string, phases: (name: string) => TwoPhases): [string, TwoPhases][] =>
  names.split(" ").map(name => [name, phases(name)]);

const TWO_PHASES = new Map<string, TwoPhases>([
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
      merge: (sum, n) => call("/", call("sum", sum), call("nullif", call("sum", n), ZERO)),
    },
  ],
]);

const phasesOf = ({ expression: { name, isDistinct, order } }: Item<Call>): TwoPhases | undefined =>
  isDistinct || order?.length ? undefined : TWO_PHASES.get(name);

/** Groups each partition by itself. */
function grouped(flow: Flow, { keys, sets, groupings }: NodeOf<"aggregate">, items: Item[], step: string): Flow {
  const by = keys.length > 0 ? ` by ${keys.map(({ label }) => label).join(", ")}` : "";
  const result = flow.select(
    [...keys, ...groupings, ...items],
    { groupBy: sets ?? [keys] },
    step + by,
    itemsLabel(step + by, items),
  );
  return sets ? result.with({ hashing: undefined }) : result;
}

export async function aggregate(staging: Staging, node: NodeOf<"aggregate">, input: Flow): Promise<Flow> {
  const { keys, sets, calls } = node;
  const inEverySet = keys.filter(key => sets?.every(set => set.includes(key)) ?? true);
  const phases = calls.map(phasesOf);
  const setNames =
    sets?.map(set =>
      [...new Set(set)]
        .map(({ id }) => id)
        .sort()
        .join(),
    ) ?? [];
  const isDivisible = phases.every(Boolean) && new Set(setNames).size === setNames.length;
  const settled = isDivisible ? staging.settled(input, inEverySet) : await staging.groupedBy(input, inEverySet);
  if (settled) return grouped(settled, node, calls, "aggregate");

  const states = new Map<string, Item>();
  const merges = calls.map(({ column, expression: { operands, filter } }, index) => {
    const stateOf = (expression: Call): PlanColumn => {
      const id = identityOf(expression);
      if (!states.has(id)) states.set(id, { column: new PlanColumn(column.label), expression });
      return states.get(id)!.column;
    };
    const { partial, merge } = phases[index]!;
    const fold: Fold = (name, ...values) => ({ ...call(name, ...values), filter });
    return { column, expression: merge(...partial(fold, ...operands).map(stateOf)) };
  });
  // A key that a set leaves out is null, and so only this tells its rows from those of a key that is null.
  const setId = { column: new PlanColumn("grouping set"), expression: operator("GROUPING", ...keys) };
  const groupings = sets && keys.length > 0 ? [...node.groupings, setId] : node.groupings;
  const partial = inLongerScans(
    staging,
    grouped(input, { ...node, groupings }, [...states.values()], "partial aggregate"),
  );

  const allKeys = [...keys, ...columnsOf(groupings)];
  const moved = await (allKeys.length > 0
    ? staging.groupedBy(partial, allKeys, partial.likelyBytes)
    : staging.gathered(partial, 1));
  return grouped(moved, { ...node, keys: allKeys, sets: undefined, groupings: [] }, merges, "final aggregate");
}

/** Keeps each partition's first row for each value of the keys. */
export function withoutDuplicates(flow: Flow, keys: PlanColumn[] = flow.columns): Flow {
  const items = flow.columns.map(column =>
    keys.includes(column) ? column : { column, expression: call("first", column) },
  );
  return keys.length === 0 ? flow : flow.select(items, { groupBy: [keys] }, "distinct");
}

/** Duplicates are dropped before the shuffle as well as after it. */
export async function distinct(staging: Staging, keys: PlanColumn[], input: Flow): Promise<Flow> {
  const moved =
    staging.settled(input, keys) ??
    (await staging.groupedBy(inLongerScans(staging, withoutDuplicates(input, keys)), keys, input.likelyBytes));
  return withoutDuplicates(moved, keys);
}
