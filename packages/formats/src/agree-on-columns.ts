import { HibanaError } from "#base";
import type { FileSink, PartReport, StagedPart } from "#plan";
import type { FileSystem } from "#storage";
import { writableOf } from "./format-table.ts";

/** Each partition infers columns from its own records. Gives the parts to publish, once they all have the same. */
export async function agreeOnColumns(sink: FileSink, reports: PartReport[], files: FileSystem): Promise<StagedPart[]> {
  const inferred = reports.filter(report => report.columns);
  const columnsOf = (report: PartReport): string => JSON.stringify(report.columns);
  const other = inferred.find(report => columnsOf(report) !== columnsOf(inferred[0]));
  if (!other) return reports.flatMap(report => report.parts);
  const { reconcile } = writableOf(sink);
  if (reconcile) return reconcile(sink, reports, files);
  const [first, second] = [inferred[0], other].map(report => report.columns!.map(column => column.name).join(", "));
  throw new HibanaError(
    `One partition begins with the fields (${first}) and another with (${second}). ` +
      'List all the columns in their order, as in { columns: ["id", "name"] }.',
  );
}
