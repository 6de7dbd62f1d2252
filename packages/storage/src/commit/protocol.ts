import { HibanaError } from "#base";
import type { StagedPart } from "#plan";
import type { FileSystem } from "../file-system.ts";

export const SUCCESS_FILE = "_SUCCESS";

/** "overwrite-partitions" replaces only the `column=value` folders that get a part. */
export type SaveMode = "error" | "overwrite" | "overwrite-partitions" | "append";

/** Whether a save in this mode leaves old files beside its own. */
export const addsToOutput = (mode: SaveMode | "ignore"): boolean =>
  mode === "append" || mode === "overwrite-partitions";

/** All that a commit needs to know. */
export interface Commit {
  files: FileSystem;
  output: string;
  /** Holds the staging folder. */
  work: string;
  mode: SaveMode;
  parts: StagedPart[];
  /** For "overwrite-partitions": folders that get no part but go too, relative to the output. */
  superseded?: string[];
}

export const stagingIn = (work: string): string => `${work}/staging`;

/** The folders above a part, outermost first: `a=1` and `a=1/b=2` for `a=1/b=2/part-00000`. */
export const foldersOf = (name: string): string[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

export function existsError(output: string): HibanaError {
  const error = new HibanaError(
    `${output} already exists. Save to another path, or replace it with { mode: "overwrite" }, or for a DataFrame write.mode("overwrite").`,
  );
  return Object.assign(error, { code: "PATH_ALREADY_EXISTS" });
}
