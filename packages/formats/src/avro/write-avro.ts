// DuckDB deals a query's rows into Parquet files, as for any other save, and each of those is then encoded as Avro.
// The query has already made every value what Avro stores, so no time or decimal passes through a JavaScript type.

import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { HibanaError } from "#base";
import { type Connection, readRows } from "#duckdb";
import type { AvroOutput } from "#plan";
import {
  arrayOf,
  BINARY,
  column,
  type DataType,
  type DecimalType,
  type Field,
  INT,
  LONG,
  quoteText,
  STRING,
  structOf,
  typeName,
} from "#schema";
import { type OutputFile, writeWhole } from "#storage";
import type { Copying, Selected, Staged } from "../format.ts";
import { rowGroupsOf } from "../query/copy-out.ts";
import { stagePart } from "../staged-part.ts";
import type { FileTask } from "../task.ts";
import { blockBytes, headerBytes, MARKER_BYTES } from "./container.ts";
import {
  arrayWire,
  fieldKey,
  fixedWire,
  mapWire,
  primitiveWire,
  recordWire,
  unionWire,
  type WireType,
} from "./wire.ts";

const BLOCK_BYTES = 2 ** 16;

/** How the values of a type are stored. */
interface Stored {
  /** For the file's header. */
  schema: unknown;
  wire: WireType;
  /** The value as `wire` takes it, and its type. */
  sql: string;
  type: DataType;
}

const PRIMITIVE_NAMES: Partial<Record<DataType["kind"], string>> = {
  null: "null",
  boolean: "boolean",
  byte: "int",
  short: "int",
  integer: "int",
  long: "long",
  float: "float",
  double: "double",
  string: "string",
  binary: "bytes",
};

function storedDecimal(sql: string, { precision, scale }: DecimalType, name: string): Stored {
  const size = Math.ceil((precision * Math.log2(10) + 1) / 8);
  const unscaled = `replace(${sql}::VARCHAR, '.', '')::HUGEINT`;
  return {
    schema: { type: "fixed", name: `${name}.fixed`, size, logicalType: "decimal", precision, scale },
    wire: fixedWire(size),
    // The hex of a negative number is its two's complement.
    sql: `unhex(right(lpad(hex(${unscaled}), 32, '0'), ${2 * size}))`,
    type: BINARY,
  };
}

/** Without its SQL, and with that of each field. `name` is the full name of the record. */
function storedRecord(fields: Selected[], name: string): Omit<Stored, "sql"> & { values: string[]; columns: Field[] } {
  const parts = fields.map(field => {
    if (/^[A-Za-z_]\w*$/.test(field.name)) return storedOrNull(field.sql, field.type, `${name}.${field.name}`);
    throw new HibanaError(
      `Avro cannot have a field named \`${field.name}\`. Rename it, with only A to Z, digits and _.`,
    );
  });
  const columns = parts.map(({ type }, index) => column(fieldKey(index), type));
  return {
    schema: {
      type: "record",
      name,
      fields: parts.map(({ schema }, index) => ({ name: fields[index].name, type: schema })),
    },
    wire: recordWire(parts.map(({ wire }) => wire)),
    type: structOf(columns),
    values: parts.map(({ sql }) => sql),
    columns,
  };
}

const packed = (values: string[]): string =>
  `struct_pack(${values.map((sql, index) => `${fieldKey(index)} := ${sql}`)})`;

function storedValue(sql: string, type: DataType, name: string): Stored {
  const primitive = PRIMITIVE_NAMES[type.kind];
  if (primitive) return { schema: primitive, wire: primitiveWire(primitive), sql, type };
  // A lambda uses only its own parameter, so it may hide that of another.
  const item = "item";
  switch (type.kind) {
    case "date":
      return {
        schema: { type: "int", logicalType: "date" },
        wire: primitiveWire("int"),
        sql: `(${sql} - DATE '1970-01-01')::INTEGER`,
        type: INT,
      };
    case "timestamp":
    case "timestamp_ntz": {
      const logicalType = type.kind === "timestamp" ? "timestamp-micros" : "local-timestamp-micros";
      return {
        schema: { type: "long", logicalType },
        wire: primitiveWire("long"),
        sql: `epoch_us(${sql})`,
        type: LONG,
      };
    }
    case "decimal":
      return storedDecimal(sql, type, name);
    case "array": {
      const element = storedOrNull(item, type.element, name);
      return {
        schema: { type: "array", items: element.schema },
        wire: arrayWire(element.wire),
        sql: `list_transform(${sql}, lambda ${item}: ${element.sql})`,
        type: arrayOf(element.type),
      };
    }
    case "struct": {
      const fields = type.fields.map((field, index) => ({ ...field, sql: `struct_extract_at(${sql}, ${index + 1})` }));
      const record = storedRecord(fields, name);
      return { ...record, sql: `CASE WHEN ${sql} IS NOT NULL THEN ${packed(record.values)} END` };
    }
  }
  if (type.kind !== "map" || type.key.kind !== "string") {
    throw new HibanaError(`Avro cannot hold the ${typeName(type)} of ${name}. Cast it, or write Parquet.`);
  }
  const value = storedOrNull(`${item}['value']`, type.value, name);
  return {
    schema: { type: "map", values: value.schema },
    wire: mapWire(value.wire),
    sql: `list_transform(map_entries(${sql}), lambda ${item}: ${packed([`${item}['key']`, value.sql])})`,
    type: arrayOf(structOf([STRING, value.type].map((half, index) => column(fieldKey(index), half)))),
  };
}

function storedOrNull(sql: string, type: DataType, name: string): Stored {
  const stored = storedValue(sql, type, name);
  if (type.kind === "null") return stored;
  return { ...stored, schema: [stored.schema, "null"], wire: unionWire([stored.wire, primitiveWire("null")]) };
}

async function writeFile(
  frames: ReturnType<typeof readRows>,
  { schema, wire }: Pick<Stored, "schema" | "wire">,
  codec: string,
  output: OutputFile,
): Promise<number> {
  const marker = randomBytes(MARKER_BYTES);
  await output.write(headerBytes(schema as object, codec, marker));
  let buffer = Buffer.allocUnsafe(2 * BLOCK_BYTES);
  let [filled, count, total] = [0, 0, 0];
  const flush = (): void | Promise<void> => {
    const block = blockBytes(count, buffer.subarray(0, filled), codec, marker);
    [filled, count, total] = [0, 0, total + count];
    return output.write(block);
  };
  for await (const { length, at } of frames) {
    for (let index = 0; index < length; index++) {
      const row = at(index);
      // Below zero, it says how many bytes are missing.
      let end = wire.encode(row, buffer, filled);
      if (end < 0) {
        buffer = Buffer.concat([buffer], buffer.length - end);
        end = wire.encode(row, buffer, filled);
      }
      filled = end;
      count++;
      if (filled >= BLOCK_BYTES) await flush();
    }
  }
  if (count > 0) await flush();
  return total;
}

export function copyAvro(
  sink: Staged<AvroOutput>,
  fields: Selected[],
  task: FileTask,
  connection: Connection,
): Copying {
  const row = storedRecord(fields, sink.recordName);
  const codec = sink.compression === "uncompressed" ? "null" : sink.compression;
  return {
    select: row.values.map((sql, index) => `${sql} AS ${fieldKey(index)}`).join(", "),
    options: rowGroupsOf({ format: "parquet", compression: "none" }, task),
    async stage(file, name, index) {
      const from = `FROM read_parquet(${quoteText(file)}, hive_partitioning = false)`;
      const { part, output } = await stagePart(sink.staging, task, name, index);
      await writeWhole(output, async () => {
        const [[expected]] = (await connection.runAndReadAll(`SELECT count(*) ${from}`)).getRows();
        const written = await writeFile(readRows(connection, from, row.columns, "object"), row, codec, output);
        // A stream that fails just ends.
        if (written !== Number(expected))
          throw new Error(`Only ${written} of ${expected} rows were read from ${file}.`);
      });
      fs.rmSync(file);
      return part;
    },
  };
}
