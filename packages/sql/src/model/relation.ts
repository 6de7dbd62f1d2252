// Tables as the user described them, in SQL or with DataFrame calls.
import { HibanaError } from "#base";
import type { DataType, Field, Position } from "#schema";
import type { CallSite } from "../errors.ts";
import type { Query, Source } from "../execution/contract.ts";
import type { Deferred } from "./deferred.ts";
import type { Meaning, Variable } from "./definitions.ts";
import type { Expression, SortKey, UserFunction, WindowDefinition } from "./expression.ts";

export type JoinType = "inner" | "cross" | "left" | "right" | "full" | "semi" | "anti";
export type SetOperator = "UNION" | "INTERSECT" | "EXCEPT";

export interface View {
  name: string;
  relation: Relation;
  /** Where its query looks for tables. */
  database: string;
}

/** A function that is written in SQL. */
export interface SqlFunction {
  name: string;
  /** Set for one in the catalog. Its body looks for names in `database`, and sees nothing temporary. */
  lasting?: { key: string; database: string };
  parameters: { name: string; type: DataType; fallback?: Expression }[];
  /** Where no types are declared, they are the body's. */
  result: { kind: "scalar"; type?: DataType; body: Expression } | { kind: "table"; fields?: Field[]; body: Relation };
}

/** What names mean at one moment, by the name in lower case. */
export interface Catalog {
  views: ReadonlyMap<string, View>;
  globalViews: ReadonlyMap<string, View>;
  functions: ReadonlyMap<string, UserFunction>;
  /** The current one. */
  database: string;
  sqlFunctions?: ReadonlyMap<string, Meaning<SqlFunction>>;
  variables?: ReadonlyMap<string, Meaning<Variable>>;
}

export const NO_NAMES: Catalog = {
  views: new Map(),
  globalViews: new Map(),
  functions: new Map(),
  database: "default",
};

/** Which version of a table is meant. */
export type TimeTravel = { version: unknown } | { timestamp: Expression };

export interface CommonTable {
  name: string;
  columns?: string[];
  query: Relation;
  /** Set under WITH RECURSIVE. */
  recursion?: { maxLevel?: number };
}

export interface Select {
  kind: "select";
  input: Relation;
  items: Expression[];
  /** As in `withColumn`: the input's columns stay, and an item takes the place of those that have its name. */
  keepsInput?: boolean;
  /** One list of keys, or several for a rollup, a cube or grouping sets. "all" is every item with no aggregate. */
  groupBy?: Expression[][] | "all";
  /** Set for GROUPING SETS: the keys that were listed before it, which need not be in any set. */
  listedKeys?: Expression[];
  having?: Expression;
  distinct?: boolean;
  orderBy?: SortKey[];
  windows?: Map<string, WindowDefinition>;
  /** In SQL text, a number in GROUP BY or ORDER BY is the place of an item. */
  fromText?: boolean;
  /** The pipe operator that it was written as. */
  pipe?: "SELECT" | "EXTEND" | "SET" | "AGGREGATE";
}

/** What a step that depends on its input's columns may ask about that input. */
export interface Described {
  relation: Relation;
  fields: Field[];
  /** The places of the columns that a name or a column refers to: none if there is no such column. */
  find(column: Expression): number[];
  /** The places of the columns that an expression reads. */
  reads(expression: Expression): number[];
  /** The name of the column that an expression would make. */
  nameOf(expression: Expression): string;
  typeOf(expression: Expression): DataType;
}

export type Relation = {
  at?: Position | CallSite;
} /** Files have `relist`, which gives them as they are by then. */ & (
  | { kind: "source"; source: Deferred<Source>; relist?(): Relation }
  | { kind: "table"; path: string[]; asOf?: TimeTravel }
  | { kind: "table-function"; name: string; args: Expression[] }
  /** Fixes what the names inside mean. */
  | { kind: "scoped"; input: Relation; catalog: Catalog }
  | { kind: "one-row" }
  | { kind: "values"; rows: Expression[][] }
  | Select
  | { kind: "filter"; input: Relation; condition: Expression }
  | {
      kind: "join";
      type: JoinType;
      left: Relation;
      right: Relation;
      on?: Expression;
      using?: string[] | "natural";
      lateral?: boolean;
    }
  | { kind: "set"; operator: SetOperator; all: boolean; left: Relation; right: Relation }
  | { kind: "sort"; input: Relation; keys: SortKey[]; withinPartitions?: boolean }
  | { kind: "limit"; input: Relation; count?: Expression; offset?: Expression }
  /** Keeps one row for each value of `keys`, or of all columns. */
  | { kind: "distinct"; input: Relation; keys?: Expression[] }
  | { kind: "alias"; input: Relation; name?: string; columns?: string[] }
  | { kind: "with"; tables: CommonTable[]; body: Relation }
  /** LIMIT ALL, which lets the recursive queries inside give any number of rows. */
  | { kind: "unlimited"; body: Relation }
  /** LATERAL VIEW. */
  | { kind: "generate"; input: Relation; generator: Expression; outer: boolean; name?: string; columns?: string[] }
  | { kind: "derive"; input: Relation; derive(input: Described): Relation }
  | { kind: "sample"; input: Relation; fraction: number; withReplacement: boolean; seed: number }
  | { kind: "repartition"; input: Relation; partitions?: number; keys: Expression[] }
  | { kind: "ranges"; input: Relation; partitions?: number; keys: SortKey[] }
  /** The rows of a source that is made of its input's query. It may begin with the same columns. */
  | { kind: "through"; input: Relation; through(query: Query): Source; keepsColumns?: boolean }
  | { kind: "coalesce"; input: Relation; partitions: number }
);

export type RelationOf<Kind extends Relation["kind"]> = Extract<Relation, { kind: Kind }>;

export const NO_ROWS: Relation = { kind: "limit", input: { kind: "one-row" }, count: { kind: "value", value: 0 } };

export const select = (input: Relation, items: Expression[]): Select => ({ kind: "select", input, items });
export const filter = (input: Relation, condition: Expression): Relation => ({ kind: "filter", input, condition });
export const derive = (input: Relation, step: (input: Described) => Relation): Relation => ({
  kind: "derive",
  input,
  derive: step,
});

/** Whether it is a rollup, a cube or grouping sets. */
export const hasSets = ({ groupBy, listedKeys }: Pick<Select, "groupBy" | "listedKeys">): boolean =>
  Array.isArray(groupBy) && (groupBy.length > 1 || listedKeys !== undefined);

export const rollup = (keys: Expression[][]): Expression[][] =>
  Array.from({ length: keys.length + 1 }, (_, dropped) => keys.slice(0, keys.length - dropped).flat());

const MAX_CUBE_KEYS = 12;

export function cube(keys: Expression[][]): Expression[][] {
  if (keys.length > MAX_CUBE_KEYS)
    throw new HibanaError(`A cube has at most ${MAX_CUBE_KEYS} keys, not ${keys.length}.`);
  return keys.reduce<Expression[][]>((sets, key) => sets.flatMap(set => [[...set, ...key], set]), [[]]);
}

export const randomSeed = (): number => Math.floor(Math.random() * 2 ** 31);
