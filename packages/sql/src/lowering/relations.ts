import type { Expression } from "../model/expression.ts";
import type { Described, Relation, RelationOf, Select } from "../model/relation.ts";
import { sql } from "../values/sql.ts";
import type { Attribute, Value } from "../values/value.ts";
import { withAwaited } from "./awaited.ts";
import { lowerInTwo } from "./awaited-aggregates.ts";
import { endsInChain, withChainApart } from "./chains.ts";
import type { CacheEntry, Context, Scope } from "./context.ts";
import { hasAggregate, hasDraw, lowerExpression, lowerRelation, placed } from "./descent.ts";
import { readTable } from "./file-metadata.ts";
import { lowerJoin } from "./joins.ts";
import { aliased, From, fieldFor, type LoweredRelation } from "./lowered-relation.ts";
import { lowerPartitioning } from "./partitioning.ts";
import { distinctRows } from "./projection.ts";
import { repeatsOf } from "./repeats.ts";
import { RowNumbers, readCache, storedIn } from "./row-numbers.ts";
import { candidates } from "./scope.ts";
import { lowerSelect } from "./select.ts";
import { lowerSet } from "./sets.ts";
import { type Occasion, occasionOf } from "./sites.ts";
import { lowerTable, lowerTableFunction, lowerValues } from "./sources.ts";
import { firstOfEach, lowerFilter, lowerLateralView, lowerLimit, lowerSample, lowerSort } from "./steps.ts";

/** The inputs of `derive` steps, which are lowered before the step can say what it makes of them. */
const alreadyLowered = new WeakMap<Relation, { table: LoweredRelation; occasion: Occasion }>();

type Step = Exclude<Extract<Relation, { input: Relation }>, { kind: "scoped" }>;

/** Whether a relation just does something to the table that its input lowers to. */
function isStep(relation: Relation, context: Context): relation is Step {
  if (relation.kind === "filter" || relation.kind === "sort") return !intoAggregation(relation, context);
  return "input" in relation && relation.kind !== "scoped";
}

/** A frame may be filtered or sorted by an aggregate just after it was grouped, like HAVING and ORDER BY. */
function intoAggregation(relation: RelationOf<"filter" | "sort">, context: Context): Relation | undefined {
  const { input } = relation;
  if (!(relation.kind === "filter" ? [relation.condition] : relation.keys).some(each => hasAggregate(each, context)))
    return undefined;
  if (input.kind === "derive") return { ...input, derive: inner => ({ ...relation, input: input.derive(inner) }) };
  if (input.kind === "filter" && relation.kind === "sort")
    return { ...input, input: { ...relation, input: input.input } };
  if (input.kind !== "select" || !input.groupBy || input.having || input.orderBy || input.fromText) return undefined;
  return relation.kind === "filter" ? { ...input, having: relation.condition } : { ...input, orderBy: relation.keys };
}

export function relationTable(relation: Relation, context: Context): LoweredRelation {
  return repeatsOf(context).chain(() => lowerSteps(relation, context));
}

function lowerSteps(relation: Relation, context: Context): LoweredRelation {
  const { lowering } = context;
  /** A cache has no `_metadata`, so files that are cached just as they are get read again for it. */
  const cacheOf = (cached: Relation): CacheEntry | undefined =>
    lowering.hasMetadata && cached.kind === "source" && cached.source.now().withMetadata()
      ? undefined
      : lowering.environment.caches.get(cached);
  const repeats = repeatsOf(context);
  const fromCache = (cached: Relation): LoweredRelation | undefined => {
    const stored = cacheOf(cached)?.stored;
    return stored && readCache(stored, lowering);
  };
  const finish = (made: Relation, lower: () => LoweredRelation): LoweredRelation => {
    const table = placed(made, lower);
    const passed = (column: Attribute, index?: number): Attribute => ({
      ...column,
      history: { relation: made, index, earlier: column.history },
    });
    const columns = table.columns.map(passed);
    const cache = cacheOf(made);
    if (cache) cache.stored = storedIn(cache, withChainApart({ ...table, columns }, context), lowering);
    const hidden = table.hidden.map(column => passed(column));
    return fromCache(made) ?? repeats.lowered(made, { ...table, columns, hidden }, context, lookUpsBefore);
  };
  // A loop, since a program may chain thousands of steps.
  const steps: Step[] = [];
  let base = relation;
  for (; isStep(base, context) && !cacheOf(base)?.stored && !repeats.isShared(base, context); base = base.input)
    steps.push(base);
  const described = alreadyLowered.get(base);
  const lookUpsBefore = context.lookUps.length;
  /** What a `derive` step makes is new each time, so it is known by its distance from that step's input. */
  const at = (made: Relation, distance: number): Context => ({
    ...context,
    occasion: described
      ? { ...described.occasion, path: [...described.occasion.path, String(distance)] }
      : occasionOf(made, lookUpsBefore),
  });
  const first =
    described?.table ??
    fromCache(base) ??
    repeats.readShared(base, context) ??
    finish(base, () => lowerBase(base, at(base, 0)));
  const last = steps
    .reverse()
    .reduce((table, step, i) => finish(step, () => afterChain(step, table, at(step, i))), first);
  // The steps after a `derive` may go on with its chain.
  return described ? last : withChainApart(last, context);
}

/** Lowers a step. A long chain of columns is set apart before the first step that does not go on with it. */
function afterChain(step: Step, table: LoweredRelation, context: Context): LoweredRelation {
  if (!endsInChain(table) || step.kind === "derive" || step.kind === "alias") return lowerStep(step, table, context);
  // A step that is the first to draw makes a source of its input and keeps it, so the chain must be set apart by then.
  const expressions = step.kind === "select" ? step.items : step.kind === "filter" ? [step.condition] : undefined;
  const mayGoOn = expressions && (table.from.numbers || !expressions.some(each => hasDraw(each, context)));
  const longer = mayGoOn && lowerStep(step, table, context);
  return longer && endsInChain(longer) ? longer : lowerStep(step, withChainApart(table, context), context);
}

function lowerBase(relation: Relation, context: Context): LoweredRelation {
  switch (relation.kind) {
    case "source":
      return readTable(relation.source.now(), context.lowering);
    case "scoped":
      return lowerRelation(relation.input, {
        ...context,
        catalog: relation.catalog,
        commonTables: new Map(),
        openViews: [],
        lookUps: [],
        instance: [],
      });
    case "table":
      return lowerTable(relation, context);
    case "table-function":
      return lowerTableFunction(relation, context);
    case "values":
      return lowerValues(relation, context);
    case "join":
      return lowerJoin(relation, context);
    case "set":
      return lowerSet(relation, context);
    case "with": {
      const define = (outer: Context, table: RelationOf<"with">["tables"][number]): Context => ({
        ...outer,
        commonTables: new Map(outer.commonTables).set(table.name.toLowerCase(), { table, context: outer }),
      });
      return lowerRelation(relation.body, relation.tables.reduce(define, context));
    }
    case "unlimited":
      return lowerRelation(relation.body, { ...context, isUnlimited: true });
    case "filter":
    case "sort":
      return lowerRelation(intoAggregation(relation, context)!, context);
    default:
      return { from: new From(sql`(SELECT 1 AS ${context.lowering.freshName()})`, "source"), columns: [], hidden: [] };
  }
}

function lowerStep(step: Step, table: LoweredRelation, context: Context): LoweredRelation {
  switch (step.kind) {
    case "select": {
      const lower = (select: Select, input: LoweredRelation): LoweredRelation =>
        lowerSelect(select, ...withAwaited(select, input, context));
      return lowerInTwo(step, table, context, lower) ?? lower(step, table);
    }
    case "filter":
      return lowerFilter(step, table, context);
    case "sort":
      return step.withinPartitions ? lowerPartitioning(step, table, context) : lowerSort(step, table, context);
    case "limit":
      return lowerLimit(step, table, context);
    case "distinct":
      return step.keys ? firstOfEach(table, step.keys, context) : distinctRows(table, context.lowering);
    case "alias":
      return aliased(table, step.name, step.columns);
    case "generate":
      return lowerLateralView(step, table, context);
    case "derive":
      return lowerRelation(step.derive(describe(table, context)), context);
    case "sample":
      return lowerSample(step, table, context);
    case "through":
    case "coalesce":
    case "ranges":
    case "repartition":
      return lowerPartitioning(step, table, context);
  }
}

function describe(table: LoweredRelation, context: Context): Described {
  const relation: Relation = { kind: "one-row" };
  alreadyLowered.set(relation, { table, occasion: context.occasion });
  const places = (found: Attribute[]): number[] =>
    table.columns.flatMap((column, i) => (found.includes(column) ? [i] : []));
  /** Lowers an expression that may hold aggregates, only to learn about it. */
  const inspect = (expression: Expression, onRead?: Scope["onRead"]): Value => {
    const rows = new RowNumbers(context);
    const grouping = hasAggregate(expression, context)
      ? { keys: new Map(), aggregates: new Map(), hasSets: false, rows }
      : undefined;
    return lowerExpression(expression, { context, table, rows, place: "this step", grouping, onRead });
  };
  return {
    relation,
    fields: table.columns.map(fieldFor),
    find(reference) {
      const [found, fields] = reference.kind === "column" ? candidates(reference, { table }) : [[], []];
      return fields.length === 0 ? places(found) : [];
    },
    reads(expression) {
      const read: Attribute[] = [];
      inspect(expression, column => read.push(column));
      return places(read);
    },
    nameOf: expression => inspect(expression).name,
    typeOf: expression => inspect(expression).type,
  };
}
