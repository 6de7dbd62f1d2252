import { OptionReader } from "#driver";
import { fail, sameName } from "#schema";
import type { Source } from "../../execution/contract.ts";
import { literal } from "../../model/expression.ts";
import type { ReadRequest, SourceHost, TableSource } from "../contract.ts";
import { logAt, snapshotAsOf } from "./logs.ts";
import { save, WRITE_OPTIONS } from "./save.ts";
import { tableSource } from "./scan.ts";
import { alterTable, createTable, describeTable } from "./tables.ts";

async function open(host: SourceHost, { paths, options, fields, asOf: written }: ReadRequest): Promise<Source> {
  if (paths.length !== 1) fail('A Delta table is read from one path, as in spark.read.format("delta").load(path).');
  if (fields) fail("A Delta table has its own schema. Leave schema() out, and select or cast its columns.");
  // A table of the catalog has one set of options for reading and writing.
  const isOfWriting = (name: string): boolean =>
    /^delta\./i.test(name) || WRITE_OPTIONS.some(each => sameName(each, name));
  const own = Object.fromEntries(Object.entries(options).filter(([name]) => !isOfWriting(name)));
  const { given } = new OptionReader<{ versionAsOf?: unknown; timestampAsOf?: unknown }>("read.delta", own, [
    "versionAsOf",
    "timestampAsOf",
  ]);
  const [, path = paths[0], suffix] = /^(.+)@v(\d+)$/s.exec(paths[0]) ?? [];
  const versions = [suffix, given.versionAsOf].flatMap(version =>
    version === undefined || version === null ? [] : { version },
  );
  const [asOf, other] = [
    ...(written ? [written] : []),
    ...versions,
    ...(given.timestampAsOf ? [{ timestamp: literal(given.timestampAsOf) }] : []),
  ];
  if (other) fail("A Delta table is read as of one version or one time. Give versionAsOf or timestampAsOf, not both.");
  const log = await logAt(host, path);
  return tableSource({ host, log }, asOf && (await snapshotAsOf(host, log, asOf)));
}

export const deltaSource: TableSource = {
  keepsVersions: true,
  replacesSomeRows: true,
  open,
  write: save,
  create: createTable,
  alter: alterTable,
  describe: describeTable,
};
