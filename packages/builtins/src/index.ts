// The functions of SQL that JavaScript computes, since DuckDB cannot. A query names one, and a slot looks it up here.
// They are slower than DuckDB's own, since each value crosses over and back.

import type { BuiltinCall } from "#plan";
import { type DataType, type IntervalType, variantJson } from "#schema";
import { type Builtin, type Call, strict } from "./builtin.ts";
import { decodeText, decrypt, encodeText, encrypt, repairUtf8 } from "./bytes.ts";
import { formatString } from "./format-fields.ts";
import { crc32, hashValues, sha2 } from "./hashes.ts";
import { intervalParser } from "./intervals.ts";
import { fromJson, plainJson, prettyJson } from "./json.ts";
import { jsonAt } from "./json-paths.ts";
import { matchPattern } from "./matching.ts";
import { randomShare, randomText } from "./random.ts";
import { kllCount, kllMerge, kllOf, kllQuantiles, kllRanks, kllText } from "./sketches/kll.ts";
import { thetaDifference, thetaEstimate, thetaIntersection, thetaOf, thetaUnion } from "./sketches/theta.ts";
import {
  bitmapOf,
  countBits,
  countMinSketch,
  firstInTable,
  histogram,
  mergeBitmaps,
  weightedPercentiles,
} from "./summaries.ts";
import { changeBase, formatNumber, maskCharacters, sentences, soundex, writeNumber } from "./text.ts";
import { formatTime, parseTime } from "./times.ts";
import { variantGet } from "./variant-casts.ts";
import { parseJson, toVariant, variantMembers, variantSchema, variantType } from "./variants.ts";
import { fromXml, toXml } from "./xml.ts";
import { xpath } from "./xpath.ts";

export { schemaOfCsv } from "./csv.ts";
export { formatFields } from "./format-fields.ts";
export { intervalParser } from "./intervals.ts";
export { checkGroup, translate, withGroupNumbers } from "./java-patterns.ts";
export { type JsonReading, schemaOfJson, USUAL_JSON } from "./json.ts";
export { jsonSteps } from "./json-paths.ts";
export type { PatternUse } from "./matching.ts";
export type { KllItem } from "./sketches/kll.ts";
export type { ThetaItem } from "./sketches/theta.ts";
export { schemaOfXml, type XmlSyntax } from "./xml.ts";

export const BUILTINS = {
  bitmapOf: () => bitmapOf,
  changeBase: () => changeBase,
  firstInTable: () => firstInTable,
  countBits: () => countBits,
  countMinSketch: () => countMinSketch,
  crc32: () => crc32,
  decodeText: () => decodeText,
  decrypt,
  encodeText: () => encodeText,
  encrypt: () => encrypt,
  formatNumber,
  formatString,
  formatTime,
  fromJson,
  fromXml,
  hashValues,
  histogram: () => histogram,
  jsonAt,
  kllCount,
  kllMerge,
  kllOf,
  kllQuantiles,
  kllRanks,
  kllText,
  maskCharacters: () => maskCharacters,
  matchPattern,
  mergeBitmaps,
  parseInterval: ({ returns }: Call) => strict(intervalParser(returns as IntervalType)),
  parseJson,
  parseTime,
  plainJson,
  prettyJson,
  randomShare,
  randomText,
  repairUtf8: () => repairUtf8,
  sentences: () => sentences,
  sha2: () => sha2,
  soundex: () => soundex,
  thetaDifference: () => thetaDifference,
  thetaEstimate: () => thetaEstimate,
  thetaIntersection: () => thetaIntersection,
  thetaOf,
  thetaUnion: () => thetaUnion,
  toVariant,
  toXml,
  variantGet,
  variantJson: () => strict(variantJson),
  variantMembers: () => variantMembers,
  variantSchema: () => variantSchema,
  variantType: () => variantType,
  weightedPercentiles: () => weightedPercentiles,
  writeNumber: () => writeNumber,
  xpath,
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
