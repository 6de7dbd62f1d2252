import type { FileSink } from "#plan";
import { partName, writableOf } from "./format-table.ts";
import type { FileTask, PartWriter } from "./task.ts";

/** Starts the file of one attempt at one partition. Nothing is published until the driver commits its report. */
export const openPart = (sink: FileSink, task: FileTask): Promise<PartWriter> =>
  writableOf(sink).openPart!(sink, task, partName(sink, task.partition));
