// A user's `DataSource` as a table source. Its reads and writes are ordinary RDD jobs.

import { randomUUID } from "node:crypto";
import { HibanaError } from "#base";
import { badArgument, pathText, requireIterable } from "#driver";
import type { Filter } from "#plan";
import { type Field, fieldParser, isNested, PLAIN_SYNTAX, parseSchema, typeName } from "#schema";
import type { Source } from "../execution/contract.ts";
import type { Relation } from "../model/relation.ts";
import type { ReadRequest, SourceHost, TableSource, WriteRequest } from "./contract.ts";
import type { DataSource, DataSourceFilter, DataSourceSave, DataSourceScan } from "./user-contract.ts";

const fieldsWithDdl = (fields: Field[]): DataSourceScan["fields"] =>
  fields.map(({ name, type }) => ({ name, dataType: typeName(type) }));

/** Undefined where a JavaScript value would not compare as the column's does, and so could lose a wanted row. */
function exactValue(text: string, { type }: Field): unknown {
  if (isNested(type) || type.kind === "binary" || type.kind === "interval") return undefined;
  if (type.kind.startsWith("timestamp") && /\.\d{4}/.test(text)) return undefined;
  const value = fieldParser(type, PLAIN_SYNTAX)(text);
  return Number.isNaN(value) || (type.kind === "decimal" && typeof value === "string") ? undefined : value;
}

function namedFilter(filter: Filter, fields: Field[]): DataSourceFilter | undefined {
  if ("filters" in filter) {
    const filters = namedFilters(filter.filters, fields);
    return filter.kind === "or" && filters.length < filter.filters.length ? undefined : { kind: filter.kind, filters };
  }
  const field = fields[filter.column];
  if (filter.kind === "null") return { ...filter, column: field.name };
  const values = (filter.kind === "in" ? filter.values : [filter.value]).map(text => exactValue(text, field));
  if (values.includes(undefined)) return undefined;
  return filter.kind === "in"
    ? { ...filter, column: field.name, values }
    : { ...filter, column: field.name, value: values[0] };
}

const namedFilters = (filters: Filter[], fields: Field[]): DataSourceFilter[] =>
  filters.flatMap(filter => namedFilter(filter, fields) ?? []);

async function ownFields(source: DataSource, options: object): Promise<Field[]> {
  if (!source.schema) throw new HibanaError(`The source ${source.name} has no schema of its own. Give the reader one.`);
  const ddl = await source.schema(options);
  if (typeof ddl === "string") return parseSchema(ddl);
  throw badArgument(`The schema of the source ${source.name}`, 'DDL, such as "id int, name string"', ddl);
}

async function open(source: DataSource, host: SourceHost, { paths, ...request }: ReadRequest): Promise<Source> {
  if (!source.read) throw new HibanaError(`The source ${source.name} can be written, but not read.`);
  const options = { ...request.options, ...(paths.length > 1 ? { paths } : paths.length > 0 && { path: paths[0] }) };
  const fields = request.fields ?? (await ownFields(source, options));
  return host.execution.fromScannable({
    name: source.name,
    fields,
    async scan(positions, filters) {
      const columns = positions.map(position => fields[position].name);
      const scan = { options, fields: fieldsWithDdl(fields), columns, filters: namedFilters(filters, fields) };
      const given = source.partitions ? await source.partitions(scan) : [null];
      const partitions = requireIterable(`The partitions of the source ${source.name}`, given);
      return host.execution.fromRdd(host.context.fromPartitions(partitions, readerOf(source, scan)), fields);
    },
  });
}

const readerOf = (source: DataSource, scan: DataSourceScan) => (partition: unknown) => source.read!(partition, scan);

const writerOf = (source: DataSource, save: DataSourceSave) => async (rows: Iterable<object>) => [
  await source.write!(rows, save),
];

async function write(source: DataSource, host: SourceHost, rows: Relation, request: WriteRequest): Promise<void> {
  const { mode, path, partitionBy } = request;
  if (mode !== "append" && mode !== "overwrite") {
    throw new HibanaError(
      `The source ${source.name} has no mode "${mode}". Choose mode("append") or mode("overwrite").`,
    );
  }
  if (partitionBy.length > 0) {
    throw new HibanaError(`The source ${source.name} takes no partitionBy. Call repartition before the write.`);
  }
  const query = await host.lower(rows);
  const options = { ...request.options, ...(path !== undefined && { path: pathText(`write.${source.name}`, path) }) };
  const save = { id: randomUUID(), options, fields: fieldsWithDdl(query.fields), overwrite: mode === "overwrite" };
  try {
    const messages = await host.execution
      .toRdd<object>(async () => query)
      .mapPartitions(writerOf(source, save))
      .collect();
    await source.commit?.(messages, save);
  } catch (error) {
    try {
      await source.abort?.(save);
    } catch (failure) {
      host.context.application.log.write("WARN", `The source ${source.name} could not abort a failed save: ${failure}`);
    }
    throw error;
  }
}

export const userSource = (source: DataSource): TableSource => ({
  open: (host, request) => open(source, host, request),
  write: source.write && ((host, rows, request) => write(source, host, rows, request)),
});
