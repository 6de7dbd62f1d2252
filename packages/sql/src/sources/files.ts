// The table source of plain files: a folder of parts, with `column=value` folders.

import { FILE_FORMATS, type OptionSettings, pathText, pathTexts } from "#driver";
import {
  type DataType,
  type Field,
  fail,
  holdsType,
  isDatetime,
  isFloating,
  repeatedName,
  sameName,
  suggest,
} from "#schema";
import { APPLICATION_SETTINGS, parseSetting, type Setting, type Settings } from "#settings";
import type { Output, Source } from "../execution/contract.ts";
import { alias, call, type Expression, literal, ordinal } from "../model/expression.ts";
import { withPartsOfType } from "../model/nested.ts";
import { derive, type Relation, select } from "../model/relation.ts";
import type { ReadRequest, SourceHost, TableSource, WriteRequest } from "./contract.ts";
import { type Options, takeOption } from "./options.ts";

/** `patterns` are by the kind of type. The columns of `folders` are left as they are. */
function withTimesAsText(relation: Relation, patterns: Record<string, unknown>, folders: string[]): Relation {
  const hasPattern = (type: DataType): type is DataType => Boolean(patterns[type.kind]);
  const asText = (time: Expression, { kind }: DataType): Expression =>
    call("date_format", time, literal(patterns[kind]));
  const item = ({ name, type }: Field, i: number): Expression =>
    folders.some(folder => sameName(folder, name)) || !holdsType(type, hasPattern)
      ? ordinal(i)
      : alias(withPartsOfType(ordinal(i), type, hasPattern, asText), name);
  return derive(relation, input => select(input.relation, input.fields.map(item)));
}

function withSettings(given: Options, host: SourceHost, keys: OptionSettings = {}): Options {
  const options = { ...given };
  for (const [name, key] of Object.entries(keys)) options[name] = takeOption(options, name) ?? host.settings[key];
  return options;
}

/** Takes from the request's options what the session's settings may say too. */
function takeLayout(
  settings: Settings,
  { mode, partitionBy, options }: WriteRequest,
): Pick<Output, "mode" | "maxRecordsPerFile"> {
  const choose = <Key extends keyof Settings>(name: string, key: Key): Settings[Key] => {
    const given = takeOption(options, name);
    if (given === undefined) return settings[key];
    return parseSetting(APPLICATION_SETTINGS[key] as Setting, String(given), `The option ${name}`) as Settings[Key];
  };
  const isDynamic = choose("partitionOverwriteMode", "spark.sql.sources.partitionOverwriteMode") === "dynamic";
  const replacesPartitions = isDynamic && mode === "overwrite" && partitionBy.length > 0;
  return {
    mode: replacesPartitions ? "overwrite-partitions" : mode,
    maxRecordsPerFile: choose("maxRecordsPerFile", "spark.sql.files.maxRecordsPerFile"),
  };
}

async function write(format: string, host: SourceHost, rows: Relation, request: WriteRequest): Promise<void> {
  const save = FILE_FORMATS[format].save!;
  const { dateFormat, timestampFormat, ...options } = withSettings(request.options, host, save.settings);
  const label = `write.${format}`;
  if (!FILE_FORMATS[format].isText && (dateFormat || timestampFormat))
    fail(`${label} keeps dates and timestamps as they are, so it takes no format for them.`);
  const { partitionBy: wanted, fitsTable, emptied } = request;
  const layout = takeLayout(host.settings, { ...request, options });
  const output = { format, path: pathText(label, request.path!), ...layout, options, fitsTable, emptied };
  const relation = withTimesAsText(rows, { date: dateFormat, timestamp: timestampFormat }, wanted);
  const { fields } = await host.lower(relation);
  const names = fields.map(({ name }) => name);
  const [repeated, repeatedFolder] = [names, wanted].map(repeatedName);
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
  const keepsNulls = takeOption({ ...options }, "ignoreNullFields") === false;
  const query = await host.lower(relation, { format, partitionBy, keepsNulls });
  const folderTypes = partitionBy.map(name => fields[names.indexOf(name)].type);
  const printed = fields.filter(({ type }) => isFloating(type) || isDatetime(type)).map(({ name }) => name);
  await host.execution.write(label, query, { ...output, partitionBy, folderTypes, printed });
}

function open(format: string, host: SourceHost, request: ReadRequest): Promise<Source> {
  const options = withSettings(request.options, host, FILE_FORMATS[format].readSettings);
  return host.execution.fromFiles(format, pathTexts(`read.${format}`, request.paths), options, request.fields);
}

export const fileSource = (format: string): TableSource => ({
  isPlainFiles: true,
  open: (host, request) => open(format, host, request),
  write: FILE_FORMATS[format].save && ((host, rows, request) => write(format, host, rows, request)),
});
