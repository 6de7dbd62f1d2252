// The table source of plain files: a folder of parts, with `column=value` folders.

import { pathText, pathTexts } from "#driver";
import { fail, sameName, suggest } from "#schema";
import { APPLICATION_SETTINGS, parseSetting, type Setting, type Settings } from "#settings";
import type { FileFormat, Output, Source } from "../execution/contract.ts";
import { alias, call, literal, ordinal } from "../model/expression.ts";
import { derive, type Relation, select } from "../model/relation.ts";
import type { ReadRequest, SourceHost, TableSource, WriteRequest } from "./contract.ts";
import { takeOption } from "./options.ts";

const repeatedIn = (names: string[]): string | undefined =>
  names.find((name, i) => names.findIndex(other => sameName(name, other)) !== i);

/** `patterns` are by the kind of type. The columns of `folders` are left as they are. */
function withTimesAsText(relation: Relation, patterns: Record<string, unknown>, folders: string[]): Relation {
  return derive(relation, input =>
    select(
      input.relation,
      input.fields.map(({ name, type }, i) => {
        const pattern = folders.some(folder => sameName(folder, name)) ? undefined : patterns[type.kind];
        return pattern ? alias(call("date_format", ordinal(i), literal(pattern)), name) : ordinal(i);
      }),
    ),
  );
}

/** Takes from the request's options what the session's settings may say too. */
function takeLayout(
  format: FileFormat,
  settings: Settings,
  { mode, partitionBy, options }: WriteRequest,
): Pick<Output, "mode" | "maxRecordsPerFile"> {
  const choose = <Key extends keyof Settings>(name: string, key: Key): Settings[Key] => {
    const given = takeOption(options, name);
    if (given === undefined) return settings[key];
    return parseSetting(APPLICATION_SETTINGS[key] as Setting, String(given), `The option ${name}`) as Settings[Key];
  };
  if (format === "parquet") {
    options.compression = takeOption(options, "compression") ?? settings["spark.sql.parquet.compression.codec"];
  }
  const isDynamic = choose("partitionOverwriteMode", "spark.sql.sources.partitionOverwriteMode") === "dynamic";
  const replacesPartitions = isDynamic && mode === "overwrite" && partitionBy.length > 0;
  return {
    mode: replacesPartitions ? "overwrite-partitions" : mode,
    maxRecordsPerFile: choose("maxRecordsPerFile", "spark.sql.files.maxRecordsPerFile"),
  };
}

async function write(format: FileFormat, host: SourceHost, rows: Relation, request: WriteRequest): Promise<void> {
  const { dateFormat, timestampFormat, ...options } = request.options;
  const label = `write.${format}`;
  if (format === "parquet" && (dateFormat || timestampFormat))
    fail("Parquet keeps dates and timestamps as they are, so it takes no format for them.");
  const wanted = request.partitionBy;
  const layout = takeLayout(format, host.settings, { ...request, options });
  const output = { format, path: pathText(label, request.path!), ...layout, options };
  const relation = withTimesAsText(rows, { date: dateFormat, timestamp: timestampFormat }, wanted);
  const { fields } = await host.lower(relation);
  const names = fields.map(({ name }) => name);
  const [repeated, repeatedFolder] = [names, wanted].map(repeatedIn);
  if (repeatedFolder !== undefined) fail(`partitionBy names \`${repeatedFolder}\` twice. Name each column once.`);
  if (repeated !== undefined)
    fail(`Two columns are named \`${repeated}\`, so they cannot be written. Rename or drop one.`);
  const partitionBy = wanted.map(
    name =>
      names.find(other => sameName(name, other)) ??
      fail(
        "UNRESOLVED_COLUMN.WITH_SUGGESTION",
        `There is no column \`${name}\` to partition by.${suggest(name, names)}`,
      ),
  );
  const keepsNulls = Object.entries(options).some(
    ([name, value]) => sameName(name, "ignoreNullFields") && value === false,
  );
  const query = await host.lower(relation, { format, partitionBy, keepsNulls });
  const folderTypes = partitionBy.map(name => fields[names.indexOf(name)].type);
  await host.execution.write(label, query, { ...output, partitionBy, folderTypes });
}

function open(format: FileFormat, host: SourceHost, request: ReadRequest): Promise<Source> {
  const options = { ...request.options };
  if (format === "parquet") {
    options.mergeSchema = takeOption(options, "mergeSchema") ?? host.settings["spark.sql.parquet.mergeSchema"];
  }
  return host.execution.fromFiles(format, pathTexts(`read.${format}`, request.paths), options, request.fields);
}

export const fileSource = (format: FileFormat): TableSource => ({
  open: (host, request) => open(format, host, request),
  write: (host, rows, request) => write(format, host, rows, request),
});
