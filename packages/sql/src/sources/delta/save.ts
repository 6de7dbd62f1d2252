// `df.write` to a Delta table, which it makes if there is none.

import { isDeepStrictEqual } from "node:util";
import { badArgument, OptionReader } from "#driver";
import { type Field, fail, sameName, settledColumns } from "#schema";
import { baseName } from "#storage";
import {
  type AddFile,
  bytesOf,
  checkedProperties,
  DeltaConflictError,
  DeltaDefinition,
  type DeltaLog,
  type DeltaSnapshot,
  evolvedFields,
} from "#tables";
import { alias, ordinal } from "../../model/expression.ts";
import { type Relation, select } from "../../model/relation.ts";
import { parseExpression } from "../../parser/statements.ts";
import type { SourceHost, WriteRequest } from "../contract.ts";
import { integerOption } from "../options.ts";
import { OWN_FILE, rowsIn, TableEdit } from "./edit.ts";
import { defaultOf, fitted, refuseUnknown, withoutLoss } from "./fitting.ts";
import { logAt } from "./logs.ts";
import { fileMetrics, rewrite } from "./rewrite.ts";
import { choiceOf } from "./scan.ts";

export const WRITE_OPTIONS = [
  "compression",
  "maxRecordsPerFile",
  "mergeSchema",
  "overwriteSchema",
  "partitionOverwriteMode",
  "replaceWhere",
  "txnAppId",
  "txnVersion",
  "userMetadata",
] as const;

const LABEL = "write.delta";

export function readOptions({ settings }: SourceHost, { options, mode }: Pick<WriteRequest, "options" | "mode">) {
  const entries = Object.entries(options);
  const isProperty = ([name]: [string, unknown]): boolean => /^delta\./i.test(name);
  const given = Object.fromEntries(entries.filter(entry => !isProperty(entry)));
  const reader = new OptionReader<Partial<Record<(typeof WRITE_OPTIONS)[number], unknown>>>(
    LABEL,
    given,
    WRITE_OPTIONS,
  );
  const whole = (subject: string, value: unknown): number => integerOption(subject, value, 0, Number.MAX_SAFE_INTEGER);
  const text = (_: string, value: unknown): string => String(value);
  const [appId, appVersion] = [reader.read("txnAppId", text), reader.read("txnVersion", whole)];
  if ((appId === undefined) !== (appVersion === undefined))
    throw badArgument(`${LABEL}'s txnAppId and txnVersion`, "given together", appId ?? appVersion);
  const [replaceWhere, overwritesSchema] = [reader.read("replaceWhere", text), reader.flag("overwriteSchema")];
  const asked = reader.choice("partitionOverwriteMode", ["static", "dynamic"]);
  const replacesAll = mode === "overwrite" && replaceWhere === undefined;
  if (replaceWhere !== undefined && mode !== "overwrite") fail('replaceWhere needs mode("overwrite").');
  if (replaceWhere !== undefined && (asked === "dynamic" || overwritesSchema))
    fail("replaceWhere keeps the table's other rows, so it goes with neither overwriteSchema nor a dynamic overwrite.");
  return {
    properties: checkedProperties(
      Object.fromEntries(entries.filter(isProperty).map(([name, value]) => [name, String(value)])),
    ),
    compression: reader.choice("compression", ["snappy", "zstd", "gzip", "none", "uncompressed"]),
    maxRecordsPerFile: reader.read("maxRecordsPerFile", whole),
    mergesSchema: reader.flagIfGiven("mergeSchema") ?? settings["spark.databricks.delta.schema.autoMerge.enabled"],
    overwritesSchema: overwritesSchema && replacesAll,
    isDynamic: replacesAll && (asked ?? settings["spark.sql.sources.partitionOverwriteMode"]) === "dynamic",
    replaceWhere,
    appId,
    appVersion,
    userMetadata: reader.read("userMetadata", text),
  };
}

type SaveOptions = ReturnType<typeof readOptions>;

/** A table would hide the folder's other files from its readers, and VACUUM would delete them. */
export async function refuseForeignFiles(log: DeltaLog, folder = log.root): Promise<void> {
  const { files, root } = log;
  const entry = folder === root ? await files.stat(root) : undefined;
  for (const { kind, path } of entry?.kind === "file" ? [entry] : await files.list(folder)) {
    const name = baseName(path);
    if (OWN_FILE.test(name) || (/^[._]/.test(name) && !name.includes("="))) continue;
    if (kind === "folder") await refuseForeignFiles(log, path);
    else
      fail(`${root} holds files of no Delta table, such as ${name}. Save to an empty folder, or use CONVERT TO DELTA.`);
  }
}

function definitionAfter(
  before: DeltaDefinition | undefined,
  given: Field[],
  { partitionBy }: WriteRequest,
  options: SaveOptions,
): DeltaDefinition {
  const own = before?.metadata.configuration;
  const properties = { ...own, ...options.properties };
  if (!before || options.overwritesSchema) {
    if (before && options.isDynamic && partitionBy.length > 0)
      fail("A dynamic overwrite keeps the table's other partitions, so it does not go with overwriteSchema.");
    return DeltaDefinition.of({ fields: settledColumns(given), partitionBy, properties }, before);
  }
  const { partitionColumns } = before.metadata;
  if (partitionBy.length > 0 && !sameName(partitionBy.join("\0"), partitionColumns.join("\0"))) {
    fail(
      `The Delta table is partitioned by (${partitionColumns.join(", ")}), not by (${partitionBy.join(", ")}). Leave ` +
        "partitionBy out, or replace the table with mode overwrite and the option overwriteSchema.",
    );
  }
  const fields = options.mergesSchema ? evolvedFields(before.fields, given) : before.fields;
  const isSame = isDeepStrictEqual([fields, properties], [before.fields, own]);
  return isSame ? before : DeltaDefinition.of({ fields, properties }, before);
}

/** The rows, with the table's columns in its order. */
export function byName(table: DeltaDefinition, rows: Relation, given: Field[]): Relation {
  refuseUnknown(given, table.fields);
  const items = table.fields.map((field, index) => {
    const [place, twin] = given.flatMap(({ name }, each) => (sameName(name, field.name) ? each : []));
    if (twin !== undefined)
      fail(`Two columns are named \`${field.name}\`, so they cannot be written. Rename or drop one.`);
    const value =
      place === undefined
        ? defaultOf(field)
        : fitted(ordinal(place), given[place].type, field.type, field.name, withoutLoss);
    return alias(value, `\ufdd3${index}`);
  });
  return select(rows, items);
}

const MODE_NAMES = { error: "ErrorIfExists", overwrite: "Overwrite", append: "Append", ignore: "Ignore" };

async function saveIn(edit: TableEdit, rows: Relation, request: WriteRequest, options: SaveOptions): Promise<void> {
  const [{ mode }, { transaction }, { host, log }] = [request, edit, edit.place];
  const { snapshot } = transaction;
  if (options.appId !== undefined && !transaction.claimBatch(options.appId, options.appVersion!)) return;
  if (snapshot && mode === "ignore") return;
  if (snapshot && mode === "error")
    fail(`There is already a Delta table at ${log.root}. Choose mode("append") or mode("overwrite"), or another path.`);
  const { fields } = await host.lower(rows);
  transaction.define(definitionAfter(snapshot?.table, fields, request, options));
  const { table } = edit;
  const replaces = snapshot !== undefined && mode === "overwrite";
  if (replaces) transaction.checkChanging(true);
  const condition = options.replaceWhere === undefined ? undefined : parseExpression(options.replaceWhere);
  const rules = condition && [
    { test: condition, broken: `A row to write is outside replaceWhere (${options.replaceWhere})` },
  ];
  const written = await edit.write(LABEL, byName(table, rows, fields), { ...options, rules });
  let [added, removed]: AddFile[][] = [written, []];
  if (replaces && condition) {
    const rest = await rewrite(edit, LABEL, undefined, { action: "delete", condition, assignments: [] });
    [added, removed] = [[...written, ...rest.added], rest.removed];
  } else if (replaces) {
    const keepsSome = options.isDynamic && table.partitionFields.length > 0;
    const partitions = keepsSome ? written.map(file => file.partitionValues) : undefined;
    removed = await transaction.read({ ...choiceOf(host), partitions });
  }
  await edit.commit({
    operation: "WRITE",
    parameters: { mode: MODE_NAMES[mode], partitionBy: request.partitionBy, predicate: options.replaceWhere },
    metrics: {
      numFiles: added.length,
      numOutputRows: rowsIn(added),
      numOutputBytes: bytesOf(added),
      ...(condition && fileMetrics({ added, removed })),
    },
    added,
    removed,
    userMetadata: options.userMetadata,
  });
}

export async function save(host: SourceHost, rows: Relation, request: WriteRequest): Promise<void> {
  const options = readOptions(host, request);
  const log = await logAt(host, request.path!);
  const saveOver = (snapshot?: DeltaSnapshot): Promise<void> =>
    TableEdit.run({ host, log }, snapshot, edit => saveIn(edit, rows, request, options));
  const found = await log.find();
  if (found) return saveOver(found);
  await refuseForeignFiles(log);
  await saveOver().catch(async error => {
    if (!(error instanceof DeltaConflictError)) throw error;
    // Another writer has made the table meanwhile.
    await saveOver(await log.latest());
  });
}
