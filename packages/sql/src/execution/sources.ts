// What stands behind the sources and functions that the front puts in its queries.
import type { Closure, DescribedTable, Lineage, StorageLevel } from "#driver";
import { type Column, HibanaError, type SqlColumn, type SqlType } from "#plan";
import type { DataType, Field } from "../types/data-type.ts";
import type { Query, Repartitioning, Sampling, Source, Udf } from "./contract.ts";
import type { Stored } from "./stages/flow.ts";

/** What a cached query has left on the executors, once it has been planned. */
export interface Cache {
  level: StorageLevel;
  stored?: Stored;
}

export type Origin =
  /** `rows` is known if the driver gave the records. */
  | { kind: "records"; lineage: Lineage; rows?: number; isInferred?: boolean }
  | { kind: "range"; start: number; step: number; rows: number; partitions: number }
  | { kind: "files"; name: string; table: DescribedTable }
  | { kind: "cache"; query: Query; cache: Cache }
  | { kind: "repartition"; query: Query; how: Repartitioning }
  | { kind: "coalesce"; query: Query; partitions: number }
  | { kind: "sortWithinPartitions"; query: Query; keys: string[] }
  | { kind: "sample"; query: Query; how: Sampling };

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
      return origin.rows ?? UNKNOWN_ROWS;
    case "files": {
      const { rows, files } = origin.table;
      return rows ?? Math.ceil(files.reduce((sum, { size }) => sum + size, 0) / rowBytes(fields));
    }
    default: {
      const rows = Math.max(1, ...sourcesOf(origin.query).map(source => source.rows));
      return origin.kind === "sample" ? Math.ceil(rows * origin.how.fraction) : rows;
    }
  }
}

export class Table implements Source {
  readonly id: number = idsTaken++;
  readonly sql: string = `hibana_table_${this.id}`;
  readonly fields: Field[];
  readonly origin: Origin;
  /** An estimate, which steers the order of joins. */
  readonly rows: number;

  constructor(fields: Field[], origin: Origin) {
    this.fields = fields;
    this.origin = origin;
    this.rows = estimateRows(origin, fields);
  }
}

export class UserFunction implements Udf {
  readonly sql: string = `hibana_udf_${idsTaken++}_`;
  readonly closure: Closure;
  readonly parameters: SqlType[];
  readonly returns: SqlType;

  constructor(closure: Closure, parameters: DataType[], returns: DataType) {
    this.closure = closure;
    this.parameters = parameters.map(sqlTypeOf);
    this.returns = sqlTypeOf(returns);
  }
}

export const sourcesOf = ({ uses }: Query): Table[] => [...new Set(uses)].filter(use => use instanceof Table);
export const functionsOf = ({ uses }: Query): UserFunction[] => uses.filter(use => use instanceof UserFunction);

/** The kinds that DDL names otherwise. */
const DDL_KINDS = { null: "void", byte: "tinyint", short: "smallint", integer: "int", long: "bigint" } as const;
const FRONT_KINDS = { void: "null", tinyint: "byte", smallint: "short", int: "integer", bigint: "long" } as const;

export function sqlTypeOf(type: DataType): SqlType {
  switch (type.kind) {
    case "array":
      return { kind: "array", element: sqlTypeOf(type.element) };
    case "map":
      return { kind: "map", key: sqlTypeOf(type.key), value: sqlTypeOf(type.value) };
    case "struct":
      return { kind: "struct", fields: sqlColumnsOf(type.fields) };
    case "decimal":
      return type;
    default:
      return { kind: DDL_KINDS[type.kind as keyof typeof DDL_KINDS] ?? type.kind };
  }
}

export const sqlColumnsOf = (fields: Field[]): SqlColumn[] =>
  fields.map(({ name, type, nullable }) => ({ name, type: sqlTypeOf(type), required: !nullable }));

/** Whatever a file holds may be null. */
export function fieldOf({ name, type }: Column): Field {
  const typeOf = (part: Column["type"]): DataType => fieldOf({ name, type: part }).type;
  const field = (made: DataType): Field => ({ name, type: made, nullable: true });
  switch (type.kind) {
    case "array":
      return field({ kind: "array", element: typeOf(type.element), containsNull: true });
    case "map":
      return field({ kind: "map", key: typeOf(type.key), value: typeOf(type.value), valueContainsNull: true });
    case "struct":
      return field({ kind: "struct", fields: type.fields.map(fieldOf) });
    case "decimal":
      return field(type);
    default:
      return field({ kind: FRONT_KINDS[type.kind as keyof typeof FRONT_KINDS] ?? type.kind });
  }
}

/** The columns of a file, which has no way to hold an interval. */
export function fileColumnsOf(fields: Field[]): Column[] {
  const columns = sqlColumnsOf(fields);
  const holdsInterval = (type: SqlType): boolean =>
    type.kind === "interval" ||
    (type.kind === "array" && holdsInterval(type.element)) ||
    (type.kind === "map" && [type.key, type.value].some(holdsInterval)) ||
    (type.kind === "struct" && type.fields.some(field => holdsInterval(field.type)));
  const refused = columns.find(({ type }) => holdsInterval(type));
  if (refused)
    throw new HibanaError(`A file cannot hold the intervals of the column ${refused.name}. Cast them to strings.`);
  return columns as Column[];
}
