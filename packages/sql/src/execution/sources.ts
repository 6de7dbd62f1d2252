// What stands behind the sources and functions that the front puts in its queries.

import { HibanaError } from "#base";
import { openBuiltin } from "#builtins";
import type { Closure, DescribedTable, Lineage, StorageLevel } from "#driver";
import type { TaskFunction } from "#duckdb";
import { isColumnar } from "#formats";
import { BUILTIN_PREFIX, type DatabaseRead } from "#plan";
import { column, type DataType, type Field, holdsType } from "#schema";
import type {
  BuiltinFunction,
  Chain,
  OrderKey,
  Query,
  Recursion,
  Repartitioning,
  RowOrder,
  Scannable,
  Source,
  Udf,
} from "./contract.ts";
import { flattened, metadataFields, withFileFacts } from "./file-metadata.ts";
import type { KeptRows, Stored } from "./stages/flow.ts";

/** What a cached query has left on the executors, once it has been planned. */
export interface CacheState {
  level: StorageLevel;
  /** That of its table or view. */
  name?: string;
  stored?: Stored;
  /** Set if it is a checkpoint. */
  checkpoint?: { directory?: string };
}

export type Origin =
  /** `rows` is known if the driver gave the records. */
  | { kind: "records"; lineage: Lineage; rows?: number; isInferred?: boolean; isBatches?: boolean }
  | { kind: "range"; start: number; step: number; rows: number; partitions: number }
  | { kind: "files"; name: string; table: DescribedTable }
  | { kind: "scannable"; table: Scannable; hasMetadata?: boolean }
  | { kind: "database"; read: DatabaseRead; step: string }
  | { kind: "cache"; query: Query; cache: CacheState }
  | { kind: "shared"; query: Query }
  | { kind: "chain"; query: Query; chain: Chain }
  | { kind: "recursive"; query: Query; recursion: Recursion }
  /** One level of a recursive query, which has been computed. */
  | { kind: "level"; kept: KeptRows; rows: number }
  | { kind: "repartition"; query: Query; how: Repartitioning }
  | { kind: "coalesce"; query: Query; partitions: number }
  | { kind: "sortWithinPartitions"; query: Query; keys: OrderKey[] }
  /** `kept` has the rows that an action has numbered, by the time zone that it ran in. */
  | { kind: "numbered"; query: Query; order: RowOrder; kept: Map<string, KeptRows> };

/** What a value takes, on average, where nothing better is known. */
export const VALUE_BYTES = 8;

const UNBOUNDED_KINDS = ["string", "binary", "array", "map", "struct"];

export const rowBytes = (fields: Field[]): number =>
  fields.reduce((sum, { type }) => sum + VALUE_BYTES * (UNBOUNDED_KINDS.includes(type.kind) ? 2 : 1), 0) || 1;

const UNKNOWN_ROWS = 1_000_000;

let idsTaken = 0;

function estimateRows(origin: Origin, fields: Field[]): number {
  switch (origin.kind) {
    case "records":
    case "range":
    case "level":
      return origin.rows ?? UNKNOWN_ROWS;
    case "database":
      return UNKNOWN_ROWS;
    case "scannable":
      return origin.table.rows ?? UNKNOWN_ROWS;
    case "files": {
      const { rows, files } = origin.table;
      return rows ?? Math.ceil(files.reduce((sum, { size }) => sum + size, 0) / rowBytes(fields));
    }
    default:
      return Math.max(1, ...sourcesOf(origin.query).map(source => source.rows));
  }
}

export class SourceTable implements Source {
  readonly id: number = idsTaken++;
  readonly sql: string = `hibana_table_${this.id}`;
  readonly fields: Field[];
  readonly origin: Origin;
  /** An estimate, which steers the order of joins. */
  readonly rows: number;
  #withMetadata?: ReturnType<Source["withMetadata"]>;

  constructor(fields: Field[], origin: Origin) {
    this.fields = fields;
    this.origin = origin;
    this.rows = estimateRows(origin, fields);
  }

  withMetadata(): ReturnType<Source["withMetadata"]> {
    const { origin } = this;
    const widened = (wider: Origin, hasRowIndex: boolean): ReturnType<Source["withMetadata"]> => {
      const fields = metadataFields(hasRowIndex);
      return { source: new SourceTable([...this.fields, ...flattened(fields)], wider), fields };
    };
    if (origin.kind === "files") {
      const { table } = origin;
      this.#withMetadata ??= widened({ ...origin, table: withFileFacts(table) }, isColumnar(table.source));
    } else if (origin.kind === "scannable" && origin.table.files) {
      this.#withMetadata ??= widened({ ...origin, hasMetadata: true }, true);
    }
    return this.#withMetadata;
  }
}

export class UserFunction implements Udf {
  readonly sql: string = `hibana_udf_${idsTaken++}_`;
  readonly closure: Closure;
  readonly parameters: DataType[];
  readonly returns: DataType;

  constructor(closure: Closure, parameters: DataType[], returns: DataType) {
    this.closure = closure;
    this.parameters = parameters;
    this.returns = returns;
  }
}

/** The query, with fields that no two can be confused by name. */
export const byPlace = (query: Query): Query => ({
  ...query,
  fields: query.fields.map((field, index) => ({ ...field, name: `c${index}` })),
});

export const sourcesOf = ({ uses }: Query): SourceTable[] =>
  [...new Set(uses)].filter(use => use instanceof SourceTable);
export type CalledFunction = UserFunction | BuiltinFunction;
export const functionsOf = ({ uses }: Query): CalledFunction[] =>
  uses.filter((use): use is CalledFunction => use instanceof UserFunction || "builtin" in use);

export async function pathsRead(query: Query): Promise<string[]> {
  const paths: string[][] = [];
  const tables = new Set(sourcesOf(query));
  for (const { origin } of tables) {
    if ("query" in origin) for (const table of sourcesOf(origin.query)) tables.add(table);
    else if (origin.kind === "files") paths.push(origin.table.files.map(({ path }) => path));
    else if (origin.kind === "scannable") paths.push((await origin.table.files?.()) ?? []);
  }
  return [...new Set(paths.flat())];
}

/** A function as the driver's optimiser knows it. */
export function declared(called: CalledFunction, timeZone: string): TaskFunction {
  const { sql: name, parameters, returns } = called;
  const isFoldable = "builtin" in called && name.startsWith(BUILTIN_PREFIX);
  return { name, parameters, returns, run: isFoldable ? openBuiltin(called.builtin, returns, timeZone) : undefined };
}

/** The columns of a file, which has no way to hold an interval or a variant. */
export function fileColumnsOf(fields: Field[]): Field[] {
  const holding = (kind: string): Field | undefined =>
    fields.find(({ type }) => holdsType(type, part => part.kind === kind));
  const [intervals, variants] = [holding("interval"), holding("variant")];
  if (intervals)
    throw new HibanaError(`A file cannot hold the intervals of the column ${intervals.name}. Cast them to strings.`);
  if (variants)
    throw new HibanaError(
      `Files cannot hold the variants of the column ${variants.name}. Store them as strings, with to_json and parse_json.`,
    );
  return fields.map(({ name, type }) => column(name, type));
}
