// The functions of SQL that JavaScript computes, since DuckDB cannot. A query names one, and a slot looks it up here.
// They are slower than DuckDB's own, since each value crosses over and back.
import type { BuiltinCall } from "#plan";
import type { DataType } from "#schema";
import type { Builtin } from "./builtin.ts";
import { crc32, hashPieces, sha2 } from "./hashes.ts";
import { matchPattern } from "./matching.ts";
import { changeBase, maskCharacters, sentences, soundex, writeNumber } from "./text.ts";

export { checkGroup, translate, withGroupNumbers } from "./java-patterns.ts";
export type { PatternUse } from "./matching.ts";

export const BUILTINS = {
  changeBase: () => changeBase,
  crc32: () => crc32,
  hashPieces: () => hashPieces,
  maskCharacters: () => maskCharacters,
  matchPattern,
  sentences: () => sentences,
  sha2: () => sha2,
  soundex: () => soundex,
  writeNumber: () => writeNumber,
} satisfies Record<string, Builtin>;

export type BuiltinName = keyof typeof BUILTINS;

/** The function that a query's call stands for. */
export function openBuiltin(
  { name, settings }: BuiltinCall,
  returns: DataType,
  timeZone: string,
): (...values: unknown[]) => unknown {
  const make = (BUILTINS as Record<string, Builtin<unknown>>)[name];
  return make({ settings, returns, timeZone }) as (...values: unknown[]) => unknown;
}
