import { HibanaError } from "#base";
import { faultOfFile } from "#duckdb";
import { REFUSAL_START } from "./fit.ts";

/** Nothing tells damage from a feature that DuckDB lacks, so the message allows for both. */
export const damageError = (path: string): Error =>
  new HibanaError(
    `${path} cannot be read as Parquet: some of its pages are damaged, or have an unusual encoding. If other ` +
      "programs read it, have one write it again with default encodings. If not, restore it from a copy.",
  );

/** For the error of a query that does nothing but read a file. */
export const showsDamage = (error: unknown): boolean => faultOfFile(error)?.startsWith(REFUSAL_START) === false;
