import fs from "node:fs";
import os from "node:os";
import { HibanaError } from "#base";
import { agreeOnColumns } from "#formats";
import { type OutputFormat, type PartReport, type ResultSink, type StagedPart, UNPACKED_ROOT_VARIABLE } from "#plan";
import type { DataType } from "#schema";
import { sessionTimeZone } from "#settings";
import {
  type FileSystem,
  isRemote,
  outputExists,
  PendingOutput,
  parentOf,
  rootOf,
  type SaveMode,
  stepsBetween,
} from "#storage";
import type { Application } from "../application/application.ts";
import { DriverFiles } from "./driver-files.ts";

/** Runs the job of a save, and gives the records of each partition's result. */
export type RunSink = (sink: ResultSink) => Promise<unknown[][]>;

/** A link is followed, so that the output replaces what it points to. */
function localTarget(output: string, mode: SaveMode | "ignore"): string {
  if (!fs.existsSync(output)) return output;
  const target = fs.realpathSync(output);
  const holds = (folder: string): boolean => stepsBetween(target, folder) !== undefined;
  if (mode === "overwrite" && (holds(process.cwd()) || holds(os.homedir()))) {
    throw new HibanaError(
      `Overwriting ${output} would delete the working or the home folder. Save to a folder of the output's own.`,
    );
  }
  return target;
}

/** A driver on the cluster works in a folder that is deleted when it ends. */
export function refuseTemporaryFolder(output: string): void {
  const uploads = process.env[UNPACKED_ROOT_VARIABLE];
  if (!uploads || !stepsBetween(parentOf(uploads), output)) return;
  throw new HibanaError(
    `This driver runs on the cluster, where ${output} would be deleted when it ends. Save to a store such as S3, or to an absolute ` +
      "path on a shared disk; or, for files that only this program needs, under os.tmpdir().",
  );
}

export interface SaveTarget {
  /** As `locate` has resolved it. */
  path: string;
  mode: SaveMode | "ignore";
  /** Whether only this application will read it, as with a checkpoint. */
  isTemporary?: boolean;
  /** Of the columns that become folders. */
  folderTypes?: DataType[];
  /** For "overwrite-partitions": lists those that go even if they get no rows, such as `year=2027/month=1`. */
  emptied?: () => Promise<string[]>;
}

/**
 * `stage` has tasks write into the staging folder, and gives the parts of the attempts that won. Nothing at the target
 * changes unless it succeeds.
 */
export async function saveStaged(
  application: Application,
  { path: output, mode, isTemporary, folderTypes, emptied }: SaveTarget,
  stage: (staging: string, files: FileSystem) => Promise<StagedPart[]>,
): Promise<void> {
  if (mode === "overwrite" && isRemote(output) && output === rootOf(output)) {
    throw new HibanaError(
      `Overwriting ${output} would empty the whole bucket or file system. Save to a folder within it.`,
    );
  }
  const driverFiles = DriverFiles.of(application);
  const files = await driverFiles.fileSystemOf(output);
  const target = isRemote(output) ? output : localTarget(output, mode);
  if (mode === "ignore" && (await outputExists(files, target))) return;
  if (!isTemporary) refuseTemporaryFolder(target);
  const pending = await PendingOutput.begin(files, target, mode === "ignore" ? "error" : mode);
  try {
    pending.sweepIfInterrupted();
    const endWriting = driverFiles.service.allowWriting(pending.staging);
    const parts = await stage(pending.staging, files).finally(endWriting);
    const folders = folderTypes && { types: folderTypes, timeZone: sessionTimeZone(application.settings) };
    await pending.commit(parts, folders, await emptied?.());
  } finally {
    await pending.close();
  }
}

export async function saveRecords(
  application: Application,
  target: SaveTarget,
  format: OutputFormat,
  run: RunSink,
  onClass?: (id: string) => void,
): Promise<void> {
  return saveStaged(application, target, async (staging, files) => {
    const sink = { ...format, staging };
    const reports = (await run({ kind: "save", sink })).flat() as PartReport[];
    for (const id of new Set(reports.flatMap(report => report.classes ?? []))) onClass?.(id);
    return agreeOnColumns(sink, reports, files);
  });
}
