import { HibanaError } from "#base";
import type { FileFormat } from "../execution/contract.ts";
import type { TableSource } from "./contract.ts";

const files = (format: FileFormat) => async (): Promise<TableSource> => (await import("./files.ts")).fileSource(format);

/** By the format's name in lower case. Each is loaded on first use. */
const sources = new Map<string, () => Promise<TableSource>>([
  ["csv", files("csv")],
  ["json", files("json")],
  ["parquet", files("parquet")],
  ["text", files("text")],
]);

export const isFormat = (name: string): boolean => sources.has(name.toLowerCase());

export function formatNamed(name: string): string {
  if (isFormat(String(name))) return name.toLowerCase();
  throw new HibanaError(`There is no format "${name}". DataFrames read and write ${[...sources.keys()].join(", ")}.`);
}

export const sourceFor = (format: string): Promise<TableSource> => sources.get(formatNamed(format))!();
