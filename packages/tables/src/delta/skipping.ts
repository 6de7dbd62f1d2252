// Which files may hold the rows that a query wants, as SQL over `FileSet`'s table `live`.
//
// Each test is true unless the file's partition values or statistics prove that no row passes. Statistics come from
// any writer, so they are trusted only as far as the protocol goes: strings may be cut short, times are cut to
// milliseconds, and a maximum may leave NaN out.

import type { Filter, FilterOperator } from "#plan";
import { engineType, type Field, isFloating, isNested, isTimestamp, quoteText } from "#schema";
import type { PartitionValues } from "./actions.ts";
import type { DeltaDefinition } from "./definition.ts";

export interface FileChoice {
  /** Their columns are places among the table's fields. */
  filters?: Filter[];
  /** If set, the files of just these partitions. */
  partitions?: PartitionValues[];
  /** That of the partition values which name none. */
  timeZone?: string;
}

type ColumnFilter = Extract<Filter, { column: number }>;

/** A longer list of values is taken for the range that they span. */
const MAX_LISTED_VALUES = 32;

const partitionValue = (text: string, { type }: Field): string =>
  type.kind === "binary" ? `encode(nullif(${text}, ''))` : `CAST(nullif(${text}, '') AS ${engineType(type)})`;

const storedPartition = (table: DeltaDefinition, field: Field): string =>
  partitionValue(`file.partitionValues[${quoteText(table.physicalName(field))}]`, field);

const tried = (text: string, type: string): string => `TRY_CAST(${text} AS ${type})`;

/** DuckDB reads a number in JSON as a double, so a decimal is compared as one. */
const comparedType = ({ type }: Field): string => (type.kind === "decimal" ? "DOUBLE" : engineType(type));

class Skipping {
  readonly #table: DeltaDefinition;
  /** The JSON pointers of the statistics that the tests read, which are then parsed at once. */
  readonly pointers: string[] = [];

  constructor(table: DeltaDefinition) {
    this.#table = table;
  }

  #statistic(name: string, field?: Field): string {
    const step = field && this.#table.physicalName(field).replaceAll("~", "~0").replaceAll("/", "~1");
    const pointer = field ? `/${name}/${step}` : `/${name}`;
    if (!this.pointers.includes(pointer)) this.pointers.push(pointer);
    return `figures[${this.pointers.indexOf(pointer) + 1}]`;
  }

  #bound(name: "minValues" | "maxValues", field: Field): string {
    const { kind } = field.type;
    const text = this.#statistic(name, field);
    const bound = tried(text, comparedType(field));
    if (!isTimestamp(field.type)) return bound;
    const wide = name === "maxValues" ? `try(${bound} + INTERVAL 1 MILLISECOND)` : bound;
    return kind === "timestamp" ? `CASE WHEN regexp_matches(${text}, ':.*[Z+-]') THEN ${wide} END` : wide;
  }

  #byBounds(field: Field, operator: FilterOperator, value: string): string {
    const { type } = field;
    const [least, most] = [this.#bound("minValues", field), this.#bound("maxValues", field)];
    const orEqual = type.kind === "decimal" || operator.includes("=") ? "=" : "";
    const reachesDown = `${least} <${orEqual} ${value}`;
    let reachesUp = `${most} >${orEqual} ${value}`;
    if (type.kind === "string") reachesUp += ` OR starts_with(${value}, ${most})`;
    if (isFloating(type)) reachesUp = operator === "=" ? `${reachesUp} OR isnan(${value})` : "true";
    if (operator === "=") return `(${reachesDown} AND (${reachesUp}))`;
    return operator === "<>" ? "true" : `(${operator.startsWith("<") ? reachesDown : reachesUp})`;
  }

  #byStatistics(filter: ColumnFilter, field: Field): string {
    const [nulls, rows] = [this.#statistic("nullCount", field), this.#statistic("numRecords")];
    const hasValues = `${nulls} <> ${rows}`;
    if (filter.kind === "null") return filter.isNull ? `${nulls} <> '0'` : hasValues;
    // The digits of a float are another number once its column has been widened to a double.
    const isWidened = field.type.kind === "double" && field.metadata?.["delta.typeChanges"];
    if (isWidened || ["binary", "boolean"].includes(field.type.kind)) return hasValues;
    const texts = filter.kind === "in" ? filter.values : [filter.value];
    const values = texts.map(text => tried(quoteText(text), comparedType(field)));
    const tests =
      values.length > MAX_LISTED_VALUES
        ? `${this.#byBounds(field, ">=", `list_min([${values}])`)} AND ${this.#byBounds(field, "<=", `list_max([${values}])`)}`
        : values.map(value => this.#byBounds(field, filter.kind === "in" ? "=" : filter.operator, value)).join(" OR ");
    return `${hasValues} AND (${tests})`;
  }

  #byPartition(filter: ColumnFilter, field: Field): string {
    const stored = storedPartition(this.#table, field);
    if (filter.kind === "null") return `${stored} IS ${filter.isNull ? "" : "NOT "}NULL`;
    const value = (text: string): string => tried(quoteText(text), engineType(field.type));
    const test =
      filter.kind === "in" ? `IN (${filter.values.map(value)})` : `${filter.operator} ${value(filter.value)}`;
    return `${stored} IS NOT NULL AND ${stored} ${test}`;
  }

  test(filter: Filter): string {
    if (!("column" in filter)) {
      const tests = filter.filters.map(each => this.test(each));
      return tests.length > 0 ? `(${tests.join(` ${filter.kind} `)})` : String(filter.kind === "and");
    }
    const field = this.#table.fields[filter.column];
    // A query may ask about a column that the table is only about to gain.
    if (!field || isNested(field.type) || field.type.kind === "null") return "true";
    const isPartition = this.#table.partitionFields.includes(field);
    return `coalesce(${isPartition ? this.#byPartition(filter, field) : this.#byStatistics(filter, field)}, true)`;
  }
}

/** Values are compared in their types, since writers spell them differently. */
function inPartitions(table: DeltaDefinition, partitions: PartitionValues[]): string {
  const fields = table.partitionFields;
  const key = (values: string[]): string => `to_json([${values.map(value => `${value}::VARCHAR`)}])::VARCHAR`;
  const texts = partitions.map(values => fields.map(field => values[table.physicalName(field)] ?? ""));
  const given = fields.map((field, index) => partitionValue(`texts[${index + 1}]`, field));
  return `${key(fields.map(field => storedPartition(table, field)))} IN (SELECT ${key(given)}
    FROM (SELECT unnest(from_json(${quoteText(JSON.stringify(texts))}, '[["VARCHAR"]]')) AS texts))`;
}

/** What follows SELECT's list, for the chosen rows of `live`. */
export function chosenSql(table: DeltaDefinition, { filters = [], partitions }: FileChoice): string {
  const skipping = new Skipping(table);
  const tests = [skipping.test({ kind: "and", filters }), ...(partitions ? [inPartitions(table, partitions)] : [])];
  const { pointers } = skipping;
  const figures = pointers.length > 0 ? `try(json_extract_string(stats, [${pointers.map(quoteText)}]))` : "NULL";
  return `FROM (SELECT *, ${figures} AS figures FROM live) WHERE ${tests.join(" AND ")}`;
}
