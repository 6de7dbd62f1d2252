import { HibanaError } from "#base";
import type { StagedPart } from "#plan";
import type { FileSystem } from "../file-system.ts";

export const SUCCESS_FILE = "_SUCCESS";

export type SaveMode = "error" | "overwrite" | "append";

/** All that a commit needs to know. */
export interface Commit {
  files: FileSystem;
  output: string;
  /** Holds the staging folder. */
  work: string;
  mode: SaveMode;
  parts: StagedPart[];
}

export const stagingIn = (work: string): string => `${work}/staging`;

export function existsError(output: string): HibanaError {
  return new HibanaError(
    `${output} already exists. Save to another path, or replace it with { mode: "overwrite" }, or for a DataFrame write.mode("overwrite").`,
  );
}
