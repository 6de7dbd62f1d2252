// The table source of PostgreSQL and MySQL.

import { partitionCount } from "#driver";
import { column, fail, parseSchema, TIMESTAMP } from "#schema";
import { DatabaseRelation, dialectOf, parseTableName, rangeConditions, writeStaged } from "#tables";
import type { Query, Source } from "../../execution/contract.ts";
import type { Relation } from "../../model/relation.ts";
import type { ReadRequest, SourceHost, TableSource, WriteRequest } from "../contract.ts";
import { accessOf, countIn, type JdbcReader } from "./access.ts";

/** Of the conditions that `explain` shows. */
const MAX_SHOWN_LENGTH = 300;

function fromOf(options: JdbcReader): string {
  const [table, query] = [options.text("dbtable"), options.text("query")];
  if (!table === !query) fail("read.jdbc needs either the option dbtable or the option query, and not both.");
  return table || `(${query!.trim().replace(/;+$/, "")}\n) hibana_query`;
}

/** A condition for each partition. */
function sharesOf(options: JdbcReader, relation: DatabaseRelation): string[] {
  const name = options.text("partitionColumn") ?? options.text("column");
  const { lowerBound, upperBound } = options.given;
  const predicates = options.names("predicates");
  const count = countIn(options, "numPartitions", 1);
  if (name === undefined && lowerBound === undefined && upperBound === undefined) return predicates ?? [];
  if (predicates) fail("read.jdbc takes predicates or a partitionColumn, and not both.");
  if (name === undefined || lowerBound === undefined || upperBound === undefined || count === undefined) {
    fail("A partitioned read needs all of partitionColumn, lowerBound, upperBound and numPartitions.");
  }
  const own = relation.columnNamed(name, "partitionColumn");
  return rangeConditions(relation.dialect, own, [lowerBound, upperBound], partitionCount("read.jdbc", count));
}

async function open(host: SourceHost, request: ReadRequest): Promise<Source> {
  if (request.paths.length > 0)
    fail("A database has no path. Call load() with none, and give the options url and dbtable.");
  if (request.fields)
    fail("A database's table has its own schema. To read a column as another type, set customSchema.");
  const [access, options] = accessOf(host, "read.jdbc", request.options);
  const zeroDates = options.choice("zeroDateTimeBehavior", ["EXCEPTION", "CONVERT_TO_NULL", "convertToNull"]);
  const prefix = options.text("prepareQuery");
  const from = fromOf(options);
  const relation = await DatabaseRelation.open(
    access,
    { from, prefix: prefix ? `${prefix}\n` : "" },
    {
      tinyIntIsBoolean: options.flagIfGiven("tinyInt1isBit") ?? true,
      zeroDateIsNull: (zeroDates ?? "EXCEPTION") !== "EXCEPTION",
    },
  );
  if (options.flagIfGiven("preferTimestampNTZ") === false) {
    const local = relation.fields.filter(({ type }) => type.kind === "timestamp_ntz");
    for (const { name } of local) relation.readAs(column(name, TIMESTAMP));
  }
  for (const field of options.read("customSchema", (_, ddl) => parseSchema(ddl)) ?? []) relation.readAs(field);
  const { fields } = relation;
  const shares = sharesOf(options, relation);
  const pushesFilters = options.flagIfGiven("pushDownPredicate") ?? true;
  const name = `jdbc ${from.trimStart().startsWith("(") ? "query" : from}`;
  return host.execution.fromScannable({
    name,
    fields,
    async scan(positions, filters) {
      const conditions = pushesFilters ? filters.flatMap(filter => relation.conditionOf(filter) ?? []) : [];
      const chosen = positions.map(position => fields[position]);
      const where = conditions.length > 0 ? `, where ${conditions.join(" AND ").slice(0, MAX_SHOWN_LENGTH)}` : "";
      const step = `scan ${name}: columns ${chosen.map(field => field.name).join(", ")}${where}`;
      return host.execution.fromDatabase(chosen, relation.read(positions, conditions, shares), step);
    },
  });
}

function keysOf(options: JdbcReader): string[] {
  const keys = options.given.upsertKeyColumns;
  return typeof keys === "string" ? keys.split(",").map(key => key.trim()) : (options.names("upsertKeyColumns") ?? []);
}

async function write(host: SourceHost, rows: Relation, request: WriteRequest): Promise<void> {
  const { path, mode, partitionBy } = request;
  if (path !== undefined) fail("A database has no path. Call save() with none, and give the options url and dbtable.");
  if (partitionBy.length > 0)
    fail("write.jdbc takes no partitionBy. To write on several connections, use repartition.");
  const [access, options] = accessOf(host, "write.jdbc", request.options);
  const dialect = dialectOf(access);
  const keys = keysOf(options);
  const [cascades, stagingSchema] = [options.flag("cascadeTruncate"), options.text("stagingSchema")];
  const connections = countIn(options, "numPartitions", 1);
  if (keys.length > 0 && mode !== "append") fail('An upsert keeps the other rows, so its mode must be "append".');
  if (options.text("query")) fail("A query cannot be written to. Name a table with the option dbtable.");
  const table = parseTableName(options.text("dbtable") ?? fail("write.jdbc needs the option dbtable."), dialect);
  const all = await host.lower(rows);
  const { fields } = all;
  const narrowed = connections === undefined ? undefined : host.execution.coalesce(all, connections);
  const query: Query = narrowed ? { sql: `SELECT * FROM ${narrowed.sql}`, fields, uses: [narrowed] } : all;
  const order = {
    ...{ access, table, fields, mode, keys, cascades },
    truncates: options.flag("truncate"),
    columnTypes: options.text("createTableColumnTypes") ?? "",
    tableOptions: options.text("createTableOptions") ?? "",
    stagingSchema: stagingSchema ? parseTableName(stagingSchema, dialect) : undefined,
  };
  await writeStaged(order, load => host.execution.load("write.jdbc", query, load));
}

export const jdbcSource: TableSource = {
  isServer: true,
  open,
  write,
};
