import { HibanaError } from "#base";
import type { CsvOutput } from "#plan";
import { sameName } from "#schema";

/** The files of one folder are read with one `header` option, and by position. */
export function checkAppendedNames({ appendsTo, header }: CsvOutput, names: string[]): void {
  if (!appendsTo) return;
  const { folder, firstRow } = appendsTo;
  const isHeader = firstRow.length === names.length && names.every((name, i) => sameName(name, firstRow[i]));
  if (isHeader === header) return;
  const [added, cure] = header
    ? [`the header (${names.join(", ")})`, "Give the rows the same columns, header and separator as those files have"]
    : ["no header", "Save with { header: true }"];
  throw new HibanaError(
    `The files of ${folder} begin with (${firstRow.join(", ").slice(0, 300)}), so one with ${added} could not be ` +
      `read with them. Nothing was added. ${cure}, or save to another folder.`,
  );
}
