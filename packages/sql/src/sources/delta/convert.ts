// CONVERT TO DELTA: gives a folder of Parquet files a log, and leaves the files as they are.

import { describeTable } from "#driver";
import { type Field, fail, sameName, settledColumns } from "#schema";
import { stepsBetween } from "#storage";
import { type AddFile, DeltaDefinition, uriOfPath } from "#tables";
import { TableEdit } from "./edit.ts";
import { type Answer, NO_ANSWER } from "./rewrite.ts";
import type { TablePlace } from "./scan.ts";

/** Without `partitionFields`, the folders' columns get the types that a read infers. */
export async function convert(place: TablePlace, partitionFields?: Field[]): Promise<Answer> {
  const { host, log } = place;
  if (await log.find()) return NO_ANSWER;
  const describe = (schema?: Field[]): ReturnType<typeof describeTable> =>
    describeTable(host.context.application, "parquet", log.root, { mergeSchema: true }, schema);
  const inferred = await describe();
  const { files, columns, folderColumns } = partitionFields
    ? await describe([...inferred.columns, ...partitionFields])
    : inferred;
  const partitionBy = folderColumns.map(({ name }) => name);
  if (partitionFields && !sameName(partitionFields.map(({ name }) => name).join(), partitionBy.join()))
    fail(`The folders of ${log.root} give the columns (${partitionBy.join(", ")}). Name just those in PARTITIONED BY.`);
  const added = files.map(({ path, size, modifiedMs = Date.now(), folderValues = [] }): AddFile => {
    const steps = stepsBetween(log.root, path);
    if (!steps?.length) fail(`CONVERT TO DELTA takes one folder, and ${log.root} is a file or a pattern.`);
    const values = folderColumns.map(({ name, type }, index) => {
      const text = folderValues[index];
      return [name, text && type.kind === "timestamp_ntz" ? text.replace("T", " ") : text];
    });
    const partitionValues = Object.fromEntries(values);
    return { path: uriOfPath(steps.join("/")), partitionValues, size, modificationTime: modifiedMs, dataChange: true };
  });
  await TableEdit.run(place, undefined, async edit => {
    edit.transaction.define(
      DeltaDefinition.of({ fields: settledColumns([...columns, ...folderColumns]), partitionBy }),
    );
    const parameters = {
      numFiles: added.length,
      partitionedBy: partitionBy,
      collectStats: false,
      sourceFormat: "parquet",
    };
    await edit.commit({ operation: "CONVERT", parameters, metrics: { numConvertedFiles: added.length }, added });
  });
  return NO_ANSWER;
}
