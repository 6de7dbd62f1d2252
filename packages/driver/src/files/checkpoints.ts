import { randomUUID } from "node:crypto";
import { HibanaError } from "#base";
import type { Operator, Split } from "#plan";
import { childOf, locate } from "#storage";
import type { Application } from "../application/application.ts";
import { DriverFiles } from "./driver-files.ts";
import { type RunSink, saveRecords } from "./save.ts";

/** Saves an RDD as object files in a new folder, and gives the source that has the same partitions. */
export async function writeCheckpoint(
  application: Application,
  directory: string,
  partitions: number,
  run: RunSink,
): Promise<{ path: string; operator: Operator; splits: Split[] }> {
  const workingFolder = process.cwd();
  const path = childOf(locate(directory, workingFolder), `rdd-${randomUUID()}`);
  await saveRecords(
    application,
    { path, mode: "error", isTemporary: true },
    { format: "object", compression: "none" },
    run,
  );
  const found = await DriverFiles.of(application).list([path], { subfolders: "none", workingFolder });
  if (found.length !== partitions) throw new HibanaError(`The checkpoint ${path} was changed as it was written.`);
  // Past part-99999 the names grow longer.
  const parts = found.map(({ file }) => file).sort((a, b) => a.path.length - b.path.length);
  return {
    path,
    operator: { kind: "files", source: { format: "object", isCheckpoint: true } },
    splits: parts.map(file => ({ kind: "files", split: { ranges: [{ ...file, start: 0, end: file.size }] } })),
  };
}
