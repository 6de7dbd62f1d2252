// Text as the rows of a DataFrame that has folder columns beside its `value`.
import type { TextSource } from "#plan";
import type { OpenRange, Reading } from "../reading.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";

/** Each text of `reading` becomes a row. That of a whole file stays in its pair. */
export function* withFolderFields(
  reading: Reading,
  { range }: OpenRange,
  { format, folderColumns = [] }: TextSource,
): Reading {
  const addFields = folderFieldAdder(folderColumns, range, true);
  const rowsOf = (texts: unknown[]): unknown[] => addFields(texts.map(value => ({ value })));
  const convert =
    format === "text"
      ? rowsOf
      : (pairs: unknown[]): unknown[] => (pairs as string[][]).map(([path, text]) => [path, ...rowsOf([text])]);
  try {
    for (let step = reading.next(); !step.done; ) {
      step = reading.next(yield step.value instanceof Promise ? step.value : convert(step.value));
    }
  } finally {
    reading.return();
  }
}
