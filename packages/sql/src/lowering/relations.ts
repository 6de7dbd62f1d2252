import { fail } from "#schema";
import type { Query, Source } from "../execution/contract.ts";
import type { Expression } from "../model/expression.ts";
import { type Described, derive, type Relation, type RelationOf } from "../model/relation.ts";
import { lowerGenerator } from "./calls.ts";
import { hasAggregate, lowerAll, lowerCondition, lowerExpression, placed } from "./expressions.ts";
import { lowerJoin } from "./joins.ts";
import { checkOrderable, direction, orderKey, sortSql } from "./ordering.ts";
import { candidates, type Scope } from "./scope.ts";
import { distinctRows, lowerSelect, sorted, withGenerated } from "./select.ts";
import { lowerSet } from "./sets.ts";
import { lowerTable, lowerTableFunction, lowerValues, wholeNumber } from "./sources.ts";
import { type Attribute, type Context, From, fieldFor, type Table } from "./table.ts";

/** The inputs of `derive` steps, which are lowered before the step can say what it makes of them. */
const alreadyLowered = new WeakMap<Relation, Table>();

type Step = Exclude<Extract<Relation, { input: Relation }>, { kind: "scoped" }>;

/** Whether a relation just does something to the table that its input lowers to. */
function isStep(relation: Relation): relation is Step {
  if (relation.kind === "filter" || relation.kind === "sort") return !intoAggregation(relation);
  return "input" in relation && relation.kind !== "scoped";
}

/** A frame may be filtered or sorted by an aggregate just after it was grouped, like HAVING and ORDER BY. */
function intoAggregation(relation: RelationOf<"filter" | "sort">): Relation | undefined {
  const { input } = relation;
  if (!(relation.kind === "filter" ? [relation.condition] : relation.keys).some(hasAggregate)) return undefined;
  if (input.kind === "derive") return derive(input.input, inner => ({ ...relation, input: input.derive(inner) }));
  if (input.kind === "filter" && relation.kind === "sort")
    return { ...input, input: { ...relation, input: input.input } };
  if (input.kind !== "select" || !input.groupBy || input.having || input.orderBy || input.fromText) return undefined;
  return relation.kind === "filter" ? { ...input, having: relation.condition } : { ...input, orderBy: relation.keys };
}

export function lowerRelation(relation: Relation, context: Context): Table {
  const { lowering } = context;
  const { caches } = lowering.environment;
  const fromCache = (cached: Relation): Table | undefined => {
    const stored = caches.get(cached)?.stored;
    return stored && lowering.read(stored.source, stored.columns);
  };
  const finish = (made: Relation, lower: () => Table): Table => {
    const table = placed(made, lower);
    const passed = (column: Attribute, index?: number): Attribute => ({
      ...column,
      history: { relation: made, index, earlier: column.history },
    });
    const columns = table.columns.map(passed);
    const cache = caches.get(made);
    if (cache) cache.stored = { source: cache.store(lowering.query(table)), columns };
    return fromCache(made) ?? { ...table, columns, hidden: table.hidden.map(column => passed(column)) };
  };
  // A loop, since a program may chain thousands of steps.
  const steps: Step[] = [];
  let base = relation;
  for (; isStep(base) && !caches.get(base)?.stored; base = base.input) steps.push(base);
  const first = alreadyLowered.get(base) ?? fromCache(base) ?? finish(base, () => lowerBase(base, context));
  return steps.reduceRight((table, step) => finish(step, () => lowerStep(step, table, context)), first);
}

function lowerBase(relation: Relation, context: Context): Table {
  switch (relation.kind) {
    case "source":
      return context.lowering.read(relation.source.now());
    case "scoped":
      return lowerRelation(relation.input, {
        ...context,
        catalog: relation.catalog,
        commonTables: new Map(),
        openViews: [],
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
    case "filter":
    case "sort":
      return lowerRelation(intoAggregation(relation)!, context);
    default:
      return { from: new From(`(SELECT 1 AS ${context.lowering.freshName()})`), columns: [], hidden: [] };
  }
}

function lowerStep(step: Step, table: Table, context: Context): Table {
  const { lowering } = context;
  const { execution } = lowering.environment;
  const scope = (place: string): Scope => ({ context, table, place, seesHidden: true });
  const through = (make: (query: Query) => Source): Table => lowering.read(make(lowering.query(table)), table.columns);
  /** The execution names its input's columns by their places. */
  const byPlace = (place: string): Scope => {
    const columns = table.columns.map((column, i) => ({ ...column, value: column.value.with({ sql: `c${i}` }) }));
    return { context, table: { columns, hidden: [] }, place };
  };
  switch (step.kind) {
    case "select":
      return lowerSelect(step, table, context);
    case "filter":
      return { ...table, from: table.from.followedBy(`WHERE ${lowerCondition(step.condition, scope("a filter"))}`) };
    case "sort": {
      if (step.withinPartitions) {
        const keys = step.keys.map(key => sortSql(lowerExpression(key.value, byPlace("a sort")), key));
        return through(query => execution.sortWithinPartitions(query, keys));
      }
      const values = step.keys.map(key => lowerExpression(key.value, { ...scope("a sort"), windows: new Map() }));
      return sorted(table, step.keys, values, lowering);
    }
    case "limit": {
      const clause = (word: string, amount?: Expression): string => {
        const rows = amount && wholeNumber(amount, word, context);
        if (rows !== undefined && rows < 0) fail(`${word} cannot be negative, as ${rows} is.`, amount?.at);
        return rows === undefined ? "" : `${word} ${rows}`;
      };
      return {
        ...table,
        from: table.from.followedBy(`${clause("LIMIT", step.count)} ${clause("OFFSET", step.offset)}`),
      };
    }
    case "distinct":
      return step.keys ? firstOfEach(table, step.keys, context) : distinctRows(table, lowering);
    case "alias": {
      const names = step.columns;
      if (names && names.length !== table.columns.length) {
        fail(
          `${names.length} names are given for ${table.columns.length} columns (${table.columns.map(column => column.name).join(", ")}).`,
        );
      }
      const columns = table.columns.map((column, i) => ({
        ...(names ? { name: names[i], value: column.value } : column),
        qualifier: step.name,
      }));
      return { from: table.from, columns, hidden: [] };
    }
    case "generate": {
      const generated =
        lowerGenerator(step.generator, scope("LATERAL VIEW")) ??
        fail("LATERAL VIEW needs a generator, such as explode.");
      return withGenerated(
        table,
        { ...generated, outer: generated.outer || step.outer },
        step.columns,
        lowering,
        step.name,
      );
    }
    case "derive":
      return lowerRelation(step.derive(describe(table, context)), context);
    case "sample":
      return through(query => execution.sample(query, step));
    case "coalesce":
      return through(query => execution.coalesce(query, step.partitions));
    case "ranges": {
      const ranges = step.keys.map(key => {
        const value = lowerExpression(key.value, byPlace("repartitionByRange"));
        checkOrderable(value, "make ranges of");
        return { sql: orderKey(value).sql, label: value.name, direction: direction(key) };
      });
      return through(query => execution.repartition(query, { partitions: step.partitions, ranges }));
    }
    case "repartition": {
      const keys = lowerAll(step.keys, byPlace("repartition")).map(String);
      return through(query =>
        execution.repartition(query, { partitions: step.partitions, keys: keys.length > 0 ? keys : undefined }),
      );
    }
  }
}

function firstOfEach(table: Table, keys: Expression[], context: Context): Table {
  const values = lowerAll(keys, { context, table, place: "dropDuplicates" });
  for (const value of values) checkOrderable(value, "drop duplicates by");
  const columns = table.columns.map(column => ({ ...column, value: context.lowering.freshColumn(column.value) }));
  const list = table.columns.map(
    ({ value }, i) => `${values.some(key => key.sql === value.sql) ? value : `first(${value})`} AS ${columns[i].value}`,
  );
  return {
    from: new From(`(SELECT ${list.join(", ")} FROM ${table.from} GROUP BY ${values.join(", ")})`),
    columns,
    hidden: [],
  };
}

function describe(table: Table, context: Context): Described {
  const relation: Relation = { kind: "one-row" };
  alreadyLowered.set(relation, table);
  const places = (found: Attribute[]): number[] =>
    table.columns.flatMap((column, i) => (found.includes(column) ? [i] : []));
  /** Lowers an expression that may hold aggregates, only to learn about it. */
  const inspect = (expression: Expression, onRead?: Scope["onRead"]): string => {
    const grouping = hasAggregate(expression) ? { keys: new Map(), aggregates: new Map(), hasSets: false } : undefined;
    return lowerExpression(expression, { context, table, place: "this step", grouping, onRead }).name;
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
    nameOf: expression => inspect(expression),
  };
}
