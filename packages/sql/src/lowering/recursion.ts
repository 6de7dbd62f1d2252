// Common tables, and WITH RECURSIVE.
//
// A recursive table is `anchor UNION ALL step`, where the step reads the table's own name. That name means only the
// rows of the level before, and levels follow until one is empty. It becomes a source, whose execution asks for the
// step's query anew at each level. The step is also lowered once here, over no rows, to find its mistakes.

import { commonType, type Field, fail, nullableField, sameType, typeName } from "#schema";
import type { Query, Source } from "../execution/contract.ts";
import { untilReady } from "../model/deferred.ts";
import type { CommonTable, Relation, RelationOf } from "../model/relation.ts";
import { cast } from "../values/casts.ts";
import { columnsRead, usesOf } from "../values/sql.ts";
import type { CommonEntry, Context } from "./context.ts";
import { lowerRelation } from "./descent.ts";
import { aliased, From, type LoweredRelation } from "./lowered-relation.ts";

type Defined = Extract<CommonEntry, { table: CommonTable }>;

/** A table that is named twice is computed once. Under LIMIT ALL it has other limits. */
const recursions = { limited: new WeakMap<Defined, Source>(), unlimited: new WeakMap<Defined, Source>() };

/** Where one level alone would give another answer than all the rows would. */
export function refuseLevelBefore({ from }: LoweredRelation, { levelBefore }: Context, place: string): void {
  if (levelBefore && usesOf(from).includes(levelBefore))
    fail(
      "INVALID_RECURSIVE_REFERENCE.PLACE",
      `A recursive table cannot read itself in ${place}. Do that in the query that uses it.`,
    );
}

/** The two sides of a union, each with the common tables that stand before the union. */
function sidesOf(query: Relation): Pick<RelationOf<"set">, "all" | "left" | "right"> | undefined {
  if (query.kind === "set") return query.operator === "UNION" ? query : undefined;
  const inner = query.kind === "with" && sidesOf(query.body);
  return inner ? { ...inner, left: { ...query, body: inner.left }, right: { ...query, body: inner.right } } : undefined;
}

/** The context of a table's definition, in which its own name means what `read` gives. */
const inside = ({ table, context }: Defined, read: (context: Context) => LoweredRelation): Context => ({
  ...context,
  commonTables: new Map(context.commonTables).set(table.name.toLowerCase(), { read }),
});

const notItself = (defined: Defined): Context =>
  inside(defined, () =>
    fail(
      "INVALID_RECURSIVE_CTE",
      `\`${defined.table.name}\` cannot read itself here. A recursive table is a query that does not, ` +
        "then UNION ALL, and then one that does.",
    ),
  );

/** The step's rows, with the anchor's types. */
function fitted(step: LoweredRelation, fields: Field[], name: string): LoweredRelation {
  if (step.columns.length !== fields.length)
    fail(
      "NUM_COLUMNS_MISMATCH",
      `\`${name}\` starts with ${fields.length} columns, but its recursive step has ${step.columns.length}.`,
    );
  const columns = step.columns.map((column, i) => {
    const [{ type }, own] = [fields[i], column.value.type];
    const common = commonType(type, own);
    if (!common || !sameType(common, type)) {
      fail(
        "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
        `The column \`${fields[i].name}\` of \`${name}\` starts as ${typeName(type).toUpperCase()}, but its ` +
          `recursive step makes it ${typeName(own).toUpperCase()}. Cast it in the first query.`,
      );
    }
    return { ...column, value: cast(column.value, type) };
  });
  return { ...step, columns };
}

/** Nothing, if the table does not read itself after all. */
function recursiveSource(defined: Defined, isUnlimited: boolean): Source | undefined {
  const { table, context } = defined;
  const { lowering } = context;
  const { execution } = lowering.environment;
  const sides = sidesOf(table.query);
  if (!sides) return undefined;
  const anchor = aliased(lowerRelation(sides.left, notItself(defined)), table.name, table.columns);
  const first = lowering.query(anchor);
  // Later levels may have nulls where the first has none.
  const fields = first.fields.map(nullableField);
  let readsItself = false;
  const lowerStep = (levelBefore: Source, level: number): LoweredRelation => {
    const own = inside(defined, ({ lookUps }) => {
      readsItself = true;
      lookUps.push(levelBefore);
      return read(levelBefore, defined);
    });
    return lowerRelation(sides.right, { ...own, levelBefore, instance: [...context.instance, `level ${level}`] });
  };
  const trial = lowerStep(execution.fromRows([], fields), 0);
  if (!readsItself) return undefined;
  if (!sides.all)
    fail(
      "UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE",
      `The recursive table \`${table.name}\` needs UNION ALL. Use DISTINCT where you read it.`,
    );
  fitted(trial, fields, table.name);
  const outerReads = new Set(context.outer?.reads.flatMap(columnsRead));
  if ([anchor, trial].some(({ from }) => columnsRead(from).some(column => outerReads.has(column))))
    fail(`The recursive table \`${table.name}\` cannot use a column of the query around it. Join them instead.`);
  const next = (levelBefore: Source, level: number): Promise<Query> =>
    untilReady(() => lowering.query(fitted(lowerStep(levelBefore, level), fields, table.name)));
  return execution.recursive({ ...first, fields }, { name: table.name, next, isUnlimited, ...table.recursion });
}

function read(source: Source, { table, context }: Defined): LoweredRelation {
  const rows = context.lowering.read(source);
  return aliased({ ...rows, from: new From(rows.from) }, table.name);
}

/** `reader` is the context of the place that names it. */
export function lowerCommonTable(defined: Defined, reader: Context): LoweredRelation {
  const { name, columns, query, recursion } = defined.table;
  const isUnlimited = Boolean(reader.isUnlimited);
  const known = recursions[isUnlimited ? "unlimited" : "limited"];
  const source = recursion && (known.get(defined) ?? recursiveSource(defined, isUnlimited));
  if (source) {
    known.set(defined, source);
    return read(source, defined);
  }
  const context = recursion ? notItself(defined) : defined.context;
  return lowerRelation({ kind: "alias", input: query, name, columns }, { ...context, isUnlimited });
}
