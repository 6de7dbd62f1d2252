import { HibanaError } from "#base";
import { badArgument, FILE_FORMATS } from "#driver";
import type { TableSource } from "./contract.ts";
import type { DataSource } from "./user-contract.ts";

type Entry = [name: string, load: () => Promise<TableSource>];

const FILES = Object.keys(FILE_FORMATS)
  .filter(format => FILE_FORMATS[format].findTable)
  .map((format): Entry => [format, async () => (await import("./files.ts")).fileSource(format)]);

/** Formats that Spark's users know, and the way round each. */
const LACKING = new Map([
  ["orc", "Have Spark or pyarrow save the table as Parquet."],
  [
    "xml",
    "Read whole files with spark.read.text and { wholetext: true }, and take them apart with the xpath functions.",
  ],
  ["iceberg", "Have Spark save the table as Delta or Parquet."],
  ["hudi", "Have Spark save the table as Delta or Parquet."],
  ["hive", "Read the table's folder in the format of its files."],
  ["kafka", "Register a source of your own over a Kafka client, with spark.dataSource.register."],
  ["excel", "Save the sheet as CSV."],
  ["image", 'Read the files with format("binaryFile"), and decode them in a function.'],
  ["libsvm", "Read the lines with spark.read.text, and split them."],
]);

/** By the format's name in lower case. Each is loaded on first use. */
const sources = new Map<string, () => Promise<TableSource>>([
  ...FILES,
  ["delta", async () => (await import("./delta/source.ts")).deltaSource],
  ["jdbc", async () => (await import("./jdbc/source.ts")).jdbcSource],
]);

const registered = new Set<string>();

/** It replaces an earlier source of the user's that has the name. */
export function registerSource(source: DataSource): void {
  if (typeof source?.name !== "string" || !/^\w[\w.-]*$/.test(source.name) || !(source.read || source.write)) {
    throw badArgument("A data source", "an object or an instance with a name, and a method read or write", source);
  }
  const name = source.name.toLowerCase();
  if (sources.has(name) && !registered.has(name)) {
    throw new HibanaError(`${name} is one of hibana's own formats. Give the source another name.`);
  }
  registered.add(name);
  sources.set(name, async () => (await import("./user.ts")).userSource(source));
}

export const isFormat = (name: string): boolean => sources.has(name.toLowerCase());

export function formatNamed(name: string): string {
  if (isFormat(String(name))) return name.toLowerCase();
  const cure = LACKING.get(String(name).toLowerCase());
  if (cure) throw new HibanaError(`hibana cannot read or write the format ${name}. ${cure}`);
  throw new HibanaError(`There is no format "${name}". DataFrames read and write ${[...sources.keys()].join(", ")}.`);
}

export const sourceFor = (format: string): Promise<TableSource> => sources.get(formatNamed(format))!();
