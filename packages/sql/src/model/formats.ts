import { HibanaError } from "#base";
import type { FileFormat } from "../execution/contract.ts";

export const FILE_FORMATS: FileFormat[] = ["csv", "json", "parquet", "text"];

export function fileFormat(name: string): FileFormat {
  const format = FILE_FORMATS.find(each => each === String(name).toLowerCase());
  if (!format)
    throw new HibanaError(`There is no format "${name}". DataFrames read and write ${FILE_FORMATS.join(", ")}.`);
  return format;
}
