import type { Lineage } from "#driver";
import {
  bareColumn,
  columnsIn,
  equatedIn,
  inputsIn,
  isNeverNull,
  isVolatile,
  type JoinKind,
  labelOf,
  type NodeOf,
  type PlanColumn,
  type PlanExpression,
  passed,
  type SetOperator,
  setOperatorName,
} from "#duckdb";
import { formatSize } from "#settings";
import { VALUE_BYTES } from "../sources.ts";
import { withoutDuplicates } from "./aggregates.ts";
import { type Branch, Flow, type Hashing, stepWith } from "./flow.ts";
import { inLongerScans, withMergedScans } from "./merged-scans.ts";
import { MATCHED } from "./selectivity.ts";
import { wideBytesOf } from "./sizing.ts";
import { overflowFor, takeOverflow } from "./skew.ts";
import type { Exchange, Routing, Staging } from "./staging.ts";

/** An equality between an expression of the probing side and one of the building side. */
interface Key {
  probe: PlanExpression;
  build: PlanExpression;
  condition: PlanExpression;
}

type Side = "probe" | "build";

interface Join {
  type: JoinKind;
  conditions: PlanExpression[];
  keys: Key[];
  mark?: PlanColumn;
  needed: PlanColumn[];
}

/** Writing, moving and reading a byte in a shuffle takes about as long as reading it this many times. */
const SHUFFLE_COST = 3;

/** A side that is this many times larger than the other is taken to have mostly rows with no match. */
const FAR_LARGER = 100;

function keyOf(condition: PlanExpression, probe: Flow, build: Flow): Key[] {
  const sides = equatedIn(condition, probe.columns, build.columns);
  return sides ? [{ probe: sides[0], build: sides[1], condition }] : [];
}

/** Joins each partition of `probe` with the same partition of `build`, or with all of it if it is whole. */
function joined({ type, conditions, keys, mark, needed }: Join, probe: Flow, build: Flow, how: string): Flow {
  const available = [...probe.columns, ...(mark ? [mark] : type === "semi" || type === "anti" ? [] : build.columns)];
  const columns = available.filter(column => needed.includes(column));
  const by = keys.length > 0 ? ` on ${keys.map(key => labelOf(key.probe)).join(", ")}` : "";
  const name = { label: `${how}${type} join${by}` };
  const branches = probe.branches.map(({ statement, partitions }): Branch => {
    const inputs = [statement, build.statement];
    return {
      statement: {
        kind: "select",
        name,
        items: columns.map(passed),
        from: { kind: "join", type, inputs, conditions, mark },
      },
      partitions,
    };
  });
  const equalsOf = (column: PlanColumn): PlanColumn[] =>
    keys.flatMap(key => (type === "inner" && bareColumn(key.probe) === column && bareColumn(key.build)) || []);
  const { hashing } = probe.facts;
  const stillHashed = hashing?.keys.map(equals =>
    [...equals, ...equals.flatMap(equalsOf)].filter(key => columns.includes(key)),
  );
  const isThinned = build.facts.isFiltered && (type === "inner" || type === "semi");
  return new Flow(branches, {
    columns,
    steps: [...probe.facts.steps, stepWith(`${name.label} with`, build)],
    hashing:
      type !== "full" && stillHashed?.every(equals => equals.length > 0)
        ? { ...hashing!, keys: stillHashed }
        : undefined,
    isRepeatable: probe.facts.isRepeatable && build.facts.isRepeatable && !conditions.some(isVolatile),
    wideBytes: wideBytesOf(probe.facts, build.facts),
    isFiltered: probe.facts.isFiltered || (build.facts.isFiltered && type !== "left"),
    selectivity: keys.length > 0 || type === "semi" ? (probe.facts.selectivity ?? 1) * (isThinned ? MATCHED : 1) : 1,
  });
}

function broadcastJoin(staging: Staging, join: Join, probe: Flow, build: Flow, how = "broadcast "): Flow {
  return joined(join, withMergedScans(staging, probe, build.bytes), build.whole(), how);
}

/** The keys by which a side is hashed already, in the order of its hashing. */
function keysInPlace(keys: Key[], flow: Flow, side: Side): Key[] | undefined {
  if (flow.partitions === 1) return undefined;
  const found = flow.facts.hashing?.keys.map(equals => keys.find(key => equals.includes(bareColumn(key[side])!)));
  return found?.every(key => key !== undefined) ? found : undefined;
}

function routingOf(keys: Key[], side: Side, buckets: number, like?: Hashing): Routing & { kind: "hash" } {
  const columns = keys.map(key => [bareColumn(key[side]) ?? []].flat());
  return { kind: "hash", keys: keys.map(key => key[side]), columns, buckets, like };
}

/** The most that every task of `probe` may read of the other side, before a shuffle of both would be cheaper. */
function broadcastLimit({ application: { settings } }: Staging, probe: Flow, factor: number): number {
  const threshold = settings["spark.sql.autoBroadcastJoinThreshold"];
  if (threshold < 0) return -1;
  const share = Math.min(probe.bytes / probe.partitions, settings["spark.files.maxPartitionBytes"] / SHUFFLE_COST);
  return Math.max(threshold, share * factor);
}

/** Whether each task of `probe` had better compute `build` for itself than wait for a stage that does it once. */
function isWorthRepeating(staging: Staging, build: Flow, probe: Flow): boolean {
  return build.facts.isRepeatable && build.bytes <= broadcastLimit(staging, probe, 1);
}

/**
 * Runs a side of a join, to learn its size. One that is likely to be under `limit`, and so to be broadcast, is stored as it
 * comes, in a file for each task. If it is not, that costs a second copy.
 */
async function measured(staging: Staging, side: Flow, routing: Routing, limit: number): Promise<Exchange> {
  const flow = inLongerScans(staging, side);
  if (flow.likelyBytes <= limit && !flow.facts.wideBytes) return staging.keep(flow);
  const exchange = await staging.exchange(flow, routing);
  await staging.measure(exchange);
  return exchange;
}

/** A side that was stored as it came, shuffled after all. */
function hashed(staging: Staging, side: Exchange, routing: Routing): Promise<Exchange> | Exchange {
  return side.routing.kind === "keep" ? measured(staging, staging.read(side), routing, -1) : side;
}

/** Whether a flow reads what was computed from another's rows, as a correlated subquery does, and so has only its keys. */
function isDerived(flow: Flow, source: Flow): boolean {
  const lineagesOf = ({ statement }: Flow): Lineage[] =>
    inputsIn(statement).flatMap(({ from }) => (from.kind === "lineage" ? from.lineage : []));
  const ancestors = new Set(lineagesOf(flow));
  for (const { parents } of ancestors) for (const parent of parents) ancestors.add(parent);
  return flow.facts.isFiltered === true && lineagesOf(source).some(lineage => ancestors.has(lineage));
}

/** The rows of `flow` whose keys are among those of `other`. DuckDB hands the keys' bounds and a Bloom filter to the scan. */
function thinned(staging: Staging, flow: Flow, keys: Key[], other: Flow): Flow {
  const conditions = keys.map(key => key.condition);
  return broadcastJoin(staging, { type: "semi", conditions, keys: [], needed: flow.columns }, flow, other);
}

/** A side that is too large to broadcast may have keys that are not. If it was filtered, they spare most of a shuffle. */
async function withMatchesOnly(staging: Staging, { type, keys }: Join, probe: Flow, built: Exchange): Promise<Flow> {
  if ((type !== "inner" && type !== "semi") || !built.facts.isFiltered) return probe;
  const columns = columnsIn(keys.map(key => key.build));
  const limit = broadcastLimit(staging, probe, 1);
  const size = await staging.measure(built);
  if (!size || size.rows * columns.length * VALUE_BYTES > limit || columns.length === built.values.length) return probe;
  const gathered = await staging.exchange(staging.read(built).narrowed(columns), { kind: "gather" });
  await staging.measure(gathered);
  return gathered.input.bytes > limit ? probe : thinned(staging, probe, keys, staging.read(gathered));
}

async function shuffleJoin(staging: Staging, join: Join, probe: Flow, built: Exchange, keys: Key[]): Promise<Flow> {
  if (keysInPlace(join.keys, probe, "probe") && !staging.isCrowded(staging.read(built, probe.partitions)))
    return joined(join, probe, staging.read(built, probe.partitions), "shuffled ");
  const routing = routingOf(keys, "probe", built.buckets, built.facts.hashing);
  const matching = await withMatchesOnly(staging, join, probe, built);
  const overflow = join.type === "full" ? undefined : overflowFor(staging, matching, built.buckets, built.facts);
  const probing = await measured(staging, matching, { ...routing, overflow }, -1);
  const skewed = await takeOverflow(staging, probing, built);
  const [left, right] = await staging.spread(probing, built);
  const partitions = Math.min(right.buckets, staging.partitionsFor(left.input.bytes + right.input.bytes));
  const how = skewed.length > 0 ? "shuffled, skewed " : "shuffled ";
  const even = joined(join, staging.read(left, partitions), staging.read(right, partitions), how);
  if (skewed.length === 0) return even;
  const branches = skewed.flatMap(([rows, matches]) => joined(join, rows, matches, how).branches);
  const tasks = branches.reduce((sum, branch) => sum + branch.partitions, 0);
  const where = tasks > 1 ? `spread over ${tasks} tasks` : "in a task of their own";
  // With one name, the branches are one step on the query's page.
  const name = { label: `${even.branches[0].statement.name!.label}, with its hot keys ${where}` };
  return new Flow(
    [...branches, ...even.branches].map(branch => ({ ...branch, statement: { ...branch.statement, name } })),
    { ...even.facts, hashing: undefined },
  );
}

/**
 * For an inner join whose smaller side is too large to broadcast. The larger, being filtered, may prove small enough, and
 * is then given. If not, the join reads what was `kept` of it, or else asks for the very same shuffle, which has been run.
 */
async function provedSmall(
  staging: Staging,
  keys: Key[],
  probe: Flow,
  build: Flow,
  buckets: number,
): Promise<{ small?: Flow; kept?: Flow }> {
  const { isFiltered, isRepeatable } = probe.facts;
  const isLarge = build.bytes > broadcastLimit(staging, probe, SHUFFLE_COST);
  const limit = broadcastLimit(staging, build, SHUFFLE_COST);
  if (!staging.action || !isFiltered || !isRepeatable || build.facts.isFiltered || !isLarge || limit < 0) return {};
  const overflow = overflowFor(staging, probe, buckets, build.facts);
  const moved = await measured(staging, probe, { ...routingOf(keys, "probe", buckets), overflow }, limit);
  const isWhole = !(await staging.sizesOf(moved))!.some(size => size.overflowed);
  const small = staging.read(moved, 1);
  if (isWhole && small.bytes <= limit && !staging.isCrowded(small)) return { small };
  return moved.routing.kind === "keep" ? { kept: staging.read(moved) } : {};
}

export async function join(
  staging: Staging,
  node: NodeOf<"join">,
  left: Flow,
  right: Flow,
  needed: PlanColumn[],
): Promise<Flow> {
  const { type, conditions, mark } = node;
  let [probe, build] = type === "inner" && right.bytes > left.bytes ? [right, left] : [left, right];
  const keys = conditions.flatMap(condition => keyOf(condition, probe, build));
  const plan: Join = { type, conditions, keys, mark, needed };
  // Whether a mark is false or null depends on the nulls of the whole other side.
  const canShuffle = keys.length > 0 && (!mark || conditions.every(isNeverNull));

  const isCrowded = canShuffle && (staging.isCrowded(probe) || staging.isCrowded(build));
  if (probe.partitions === 1 && build.partitions === 1 && !isCrowded) return joined(plan, probe, build, "");
  if (type === "full" && (!canShuffle || (staging.isTiny(probe) && staging.isTiny(build)))) {
    return joined(plan, await staging.groupedBy(probe, []), await staging.groupedBy(build, []), "");
  }
  if (type !== "full" && isWorthRepeating(staging, build, probe)) return broadcastJoin(staging, plan, probe, build);

  const bucketsForBoth = staging.bucketsFor(probe.likelyBytes + build.likelyBytes);
  const isKeptSideSmaller =
    canShuffle && type !== "inner" && type !== "full" && probe.facts.isFiltered && probe.bytes < build.bytes;
  if (isKeptSideSmaller && !isWorthRepeating(staging, probe, build) && !keysInPlace(keys, probe, "probe")) {
    // It would be shuffled in any case, and may prove small enough to thin out the other side first.
    const routing = routingOf(keys, "probe", bucketsForBoth);
    probe = staging.read(await measured(staging, probe, routing, broadcastLimit(staging, build, 1)));
  }

  const inPlace = canShuffle ? keysInPlace(keys, probe, "probe") : undefined;
  const like = inPlace && probe.facts.hashing;
  const isAligned =
    inPlace &&
    probe.partitions === build.partitions &&
    `${like!.buckets} ${like!.types}` === `${build.facts.hashing?.buckets} ${build.facts.hashing?.types}` &&
    keysInPlace(keys, build, "build")?.every((key, index) => key === inPlace[index]);
  if (isAligned && !isCrowded) return joined(plan, probe, build, "");

  const mayProveSmall = type === "inner" && canShuffle && !inPlace;
  const { small, kept } = mayProveSmall ? await provedSmall(staging, keys, probe, build, bucketsForBoth) : {};
  probe = kept ?? probe;
  if (small) {
    const swapped = keys.map(key => ({ ...key, probe: key.build, build: key.probe }));
    return broadcastJoin(staging, { ...plan, keys: swapped }, build, small);
  }

  const matchesFew = probe.facts.isFiltered || probe.bytes * FAR_LARGER < build.bytes;
  if (
    canShuffle &&
    type !== "full" &&
    matchesFew &&
    isWorthRepeating(staging, probe, build) &&
    !isDerived(build, probe)
  ) {
    // The kept side is the small one. Few rows of the other can match it, and only those need to be moved.
    build = thinned(staging, build, keys, probe);
  }
  if (type === "semi" || type === "anti" || type === "mark") build = withoutDuplicates(build);
  const by = inPlace ?? keys;
  const routing: Routing = canShuffle
    ? routingOf(by, "build", like?.buckets ?? bucketsForBoth, like)
    : { kind: "gather" };
  const affordable = type === "full" ? -1 : broadcastLimit(staging, probe, SHUFFLE_COST);
  const built = await measured(staging, build, routing, canShuffle ? affordable : -1);
  const size = await staging.measure(built);
  const limit = staging.isCrowded(staging.read(built, 1)) ? -1 : affordable;
  if (canShuffle && (size ? size.bytes > limit : limit < 0))
    return shuffleJoin(staging, plan, probe, await hashed(staging, built, routing), by);
  const how = size || !canShuffle ? "broadcast " : `broadcast (shuffled if over ${formatSize(limit)}) `;
  return broadcastJoin(staging, plan, probe, staging.read(built, 1), how);
}

/** INTERSECT, EXCEPT and UNION, whose two inputs have the same columns. */
export async function compare(staging: Staging, operator: SetOperator, inputs: Flow[]): Promise<Flow> {
  const { columns } = inputs[0];
  let [left, right] = inputs.map(input => staging.settled(input, []));
  if (!left || !right) {
    const routing = staging.hashOf(columns, inputs[0].bytes + inputs[1].bytes);
    const moved = operator.keepsDuplicates ? inputs : inputs.map(input => withoutDuplicates(input));
    const first = await staging.exchange(moved[0], routing);
    const second = await staging.exchange(moved[1], { ...routing, like: first.facts.hashing });
    await Promise.all([first, second].map(exchange => staging.measure(exchange)));
    const sides = await staging.spread(first, second);
    const partitions = Math.min(sides[0].buckets, staging.partitionsFor(first.input.bytes + second.input.bytes));
    [left, right] = sides.map(exchange => staging.read(exchange, partitions));
  }
  const name = { label: setOperatorName(operator).toLowerCase() };
  return new Flow(
    [
      {
        statement: { kind: "set", name, operator, inputs: [left.statement, right.statement] },
        partitions: left.partitions,
      },
    ],
    {
      ...left.facts,
      steps: [...left.facts.steps, stepWith(name.label, right)],
      isRepeatable: left.facts.isRepeatable && right.facts.isRepeatable,
    },
  );
}
