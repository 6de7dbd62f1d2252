import type { OutputFormat } from "#plan";
import type { SaveMode } from "#storage";
import type { Optional } from "../arguments.ts";
import { OptionReader } from "./check-options.ts";
import { FILE_FORMATS } from "./format-table.ts";
import type { SaveOptions } from "./options.ts";

/** Checks the options of a save. `method` names it in errors, and `timeZone` is that in which `Date`s are formatted. */
export function outputFormatOf(
  method: string,
  format: string,
  given: Optional<SaveOptions<string>>,
  timeZone?: string,
): { format: OutputFormat; mode: SaveMode | "ignore" } {
  const save = FILE_FORMATS[format].save!;
  const options = new OptionReader(method, given as Record<string, unknown>, ["compression", "mode", ...save.options]);
  const mode = options.choice("mode", ["error", "overwrite", "append", "ignore", "errorifexists"]) ?? "error";
  return { format: save.output(options, timeZone), mode: mode === "errorifexists" ? "error" : mode };
}
