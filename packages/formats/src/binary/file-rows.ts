// Spark's `binaryFile`: a row for each file.

import type { BinaryFileSource } from "#plan";
import { isRemote } from "#storage";
import type { OpenRange, Reading } from "../reading.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { wholeBytes } from "../whole-files.ts";

export function* readFileRow(open: OpenRange, { columns, folderColumns }: BinaryFileSource): Reading {
  const { path, size, modifiedMs } = open.range;
  const row = {
    path: isRemote(path) ? path : `file:${path}`,
    modificationTime: modifiedMs === undefined ? null : new Date(modifiedMs),
    length: size,
    content: columns.some(({ name }) => name === "content") ? yield* wholeBytes(open) : null,
  };
  yield folderFieldAdder(folderColumns, open.range, true)([row]);
}
