// What tells rows apart, for rand, uuid, monotonically_increasing_id, sample and randomSplit.
//
// A step that draws reads its input through a source that numbers the rows, and each draw is a plain function of a
// seed and that number. The optimiser cannot see into a source, so no later filter, join, union or choice of columns
// can renumber the rows, and it is free to move or repeat the draws themselves. The source is made once and kept at
// the step's site, so every later use of the DataFrame reads the same one, even if its input is cached or dropped
// from the cache meanwhile. execution/stages/numbering.ts says how one source always gives the same numbers.

import { LONG, typeName } from "#schema";
import type { RowIdentity } from "../functions/definition.ts";
import { listed, marked, type Sql, type SqlTree, sourceSql, sql } from "../values/sql.ts";
import { type Attribute, typed } from "../values/value.ts";
import type { CacheEntry, Context, Lowering, Rows } from "./context.ts";
import { metadataOf } from "./file-metadata.ts";
import { From, type LoweredRelation, type NumberColumns } from "./lowered-relation.ts";
import { siteAt } from "./sites.ts";

/** A name for each column that does not depend on which others are there, since a cache keeps no hidden columns. */
function labelled({ columns, hidden }: LoweredRelation): [label: string, column: Attribute][] {
  const counts = new Map<string, number>();
  const hiddenLabel = ({ qualifier, name, value }: Attribute): string => {
    const label = JSON.stringify([qualifier, name, typeName(value.type)]);
    counts.set(label, (counts.get(label) ?? 0) + 1);
    return label + counts.get(label);
  };
  return [
    ...columns.map((column, i): [string, Attribute] => [String(i), column]),
    ...hidden.map((column): [string, Attribute] => [hiddenLabel(column), column]),
  ];
}

export const attributesOf = (columns?: NumberColumns): Attribute[] =>
  columns?.map(column => ({ name: "row", value: typed(column, LONG, false) })) ?? [];

/** A cache holds its rows' numbers too, so that later draws are the same with it and without it. */
export function storedIn(cache: CacheEntry, table: LoweredRelation, lowering: Lowering): CacheEntry["stored"] {
  const { from, columns } = table;
  const query = lowering.query({ ...table, columns: [...columns, ...attributesOf(from.numbers)] });
  return {
    source: cache.store(query, lowering.environment.viewsFound),
    columns,
    isNumbered: from.numbers !== undefined,
  };
}

export function readCache(
  { source, columns: like, isNumbered }: NonNullable<CacheEntry["stored"]>,
  lowering: Lowering,
): LoweredRelation {
  const { from, columns } = lowering.read(source, like);
  const [id, position] = columns.splice(like.length).map(({ value }) => value.sql);
  return { from: isNumbered ? new From(from, from.order, [id, position]) : from, columns, hidden: [] };
}

const numberBy = (keys: Sql[]): Sql =>
  marked(sql`row_number() OVER (${keys.length > 0 ? sql`ORDER BY ${listed(keys)}` : ""}) - 1`, { hasWindow: true });

/** The rows of one input of a step. They are numbered only if an expression has asked which row it is on. */
export class RowNumbers implements Rows {
  readonly #context: Context;
  readonly #role: string;
  #columns?: NumberColumns;
  #isAsked = false;

  /** `role` tells apart the inputs of one step. */
  constructor(context: Context, role = "input", columns?: NumberColumns) {
    this.#context = context;
    this.#role = role;
    this.#columns = columns;
  }

  /** Rows that an earlier step has numbered keep those numbers, so a chain of draws needs only one source. */
  static of({ from }: LoweredRelation, context: Context): RowNumbers {
    return new RowNumbers(context, "input", from.numbers);
  }

  identity(isTrial = false): RowIdentity {
    const { lowering } = this.#context;
    const [id, position] = (this.#columns ??= [lowering.freshName(), lowering.freshName()]);
    this.#isAsked ||= !isTrial;
    return { id: () => id, key: [position] };
  }

  /** The columns that `addTo` adds. */
  get attributes(): Attribute[] {
    return this.#isAsked ? attributesOf(this.#columns) : [];
  }

  /** The same rows and columns, with their numbers beside them. Call it when the step's expressions are lowered. */
  addTo(table: LoweredRelation): LoweredRelation {
    if (!this.#isAsked || this.#columns === table.from.numbers) return table;
    const outer = this.#context.outer?.reads ?? [];
    const isCorrelated = outer.length > 0 && (table.from.sql.readsOuter || table.columns.length === 0);
    return isCorrelated ? this.#byWindow(table, outer) : this.#bySource(table);
  }

  #bySource(table: LoweredRelation): LoweredRelation {
    const { lowering, occasion, lookUps, instance } = this.#context;
    const all = labelled(table);
    // Rows that stream from files are numbered alike by any source, so one with `_metadata` may stand beside one without.
    const isStreamed = table.from.order === "source" || table.from.order === "streamed";
    const role = isStreamed && metadataOf(table).length > 0 ? `${this.#role} with metadata` : this.#role;
    // The same step has other rows once a view that it names has been replaced.
    const site = siteAt([
      lowering.environment.execution,
      ...occasion.path,
      ...instance,
      role,
      ...new Set(lookUps.slice(occasion.lookUpsBefore)),
    ]);
    const { source, places } = (site.numbered ??= {
      source: lowering.environment.execution.numbered(
        lowering.query({ ...table, columns: all.map(([, column]) => column) }),
        table.from.order,
      ),
      places: new Map(all.map(([label], place) => [label, place])),
    });
    const kept = all.filter(([label]) => places.has(label));
    const read = new Map(kept.map(([label, { value }]) => [value.sql, places.get(label)!]));
    for (const [i, column] of this.#columns!.entries()) read.set(column, places.size + i);
    const list = listed([...read].map(([column, place]) => sql`c${place} AS ${column}`));
    return {
      from: new From(sql`(SELECT ${list} FROM ${sourceSql(source)})`, "source", this.#columns),
      columns: table.columns,
      hidden: table.hidden.filter(({ value }) => read.has(value.sql)),
    };
  }

  /** Rows that depend on the query around them cannot be a source. Equal rows need no order among themselves. */
  #byWindow(table: LoweredRelation, outer: Sql[]): LoweredRelation {
    const [id, position] = this.#columns!;
    const values: Sql[] = [...table.columns, ...table.hidden].map(({ value }) => value);
    return {
      ...table,
      from: table.from.add(id, numberBy(values)).add(position, sql`hash(${listed([id, ...values, ...outer])})`),
    };
  }
}

/** The rows that a grouping gives. Their keys tell them apart, so only an id needs them numbered. */
export class GroupRows implements Rows {
  readonly #keys: () => Sql[];
  readonly #id: SqlTree;
  #needsId = false;

  constructor({ lowering }: Context, keys: () => Sql[]) {
    this.#keys = keys;
    this.#id = lowering.freshName();
  }

  identity(): RowIdentity {
    const id = (): Sql => {
      this.#needsId = true;
      return this.#id;
    };
    return { id, key: [sql`CAST(row(${listed([...this.#keys(), "0"])}) AS VARCHAR)`] };
  }

  addTo(groups: From): From {
    return this.#needsId ? groups.add(this.#id, numberBy(this.#keys())) : groups;
  }
}
