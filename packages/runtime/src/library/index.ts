import { keysEqual } from "#records";
import { registerStoreInSlot } from "#storage";
import { applyInArrow, awaitEach, flatMapGroups, mapInArrow } from "./batches.ts";
import { foreachPartition, refusePromise, withoutIndex } from "./callbacks.ts";
import { foldLevel, foldRecords } from "./folding.ts";
import { estimateDistinct, sketchDistinct } from "./hyperloglog.ts";
import { jsonEvidence } from "./json-texts.ts";
import { pipe } from "./pipe.ts";
import { firstPositions, glom, zip, zipWithIndex, zipWithUniqueId } from "./positions.ts";
import { runPython } from "./python.ts";
import { seededRandom } from "./random.ts";
import { keepBest, rank } from "./ranking.ts";
import { sample, sampleByKey, sampleRange } from "./sampling.ts";
import {
  addNumeric,
  countBefore,
  countBuckets,
  isMeasured,
  mergeMoments,
  moments,
  requireNumeric,
} from "./statistics.ts";

export type { Ranked, RankOptions } from "./ranking.ts";
export type { Moments } from "./statistics.ts";

/**
 * The functions behind the operators that are not primitives. Driver and slot both have them, so they travel by name.
 * Those that read a partition take their own arguments first, then the partition's index and its records.
 */
export const LIBRARY = {
  identity: (record: unknown): unknown => record,
  one: (): number => 1,
  asKey: (record: unknown): [unknown, null] => [record, null],
  /** What `addNumeric` comes to for numbers, in a form that can be compiled. */
  addNumbers: (total: number, value: number): number => total + value,
  hasKey: (key: unknown, pair: [unknown, unknown]): boolean => keysEqual(pair[0], key),
  isInEveryGroup: ([, groups]: [unknown, unknown[][]]): boolean => groups.every(group => group.length > 0),
  readSplit: <S>(read: (split: S) => unknown, _index: number, [split]: Iterable<S>): unknown => read(split),
  addNumeric,
  applyInArrow,
  awaitEach,
  countBuckets,
  firstPositions,
  flatMapGroups,
  foldLevel,
  foreachPartition,
  glom,
  isMeasured,
  jsonEvidence,
  mapInArrow,
  moments,
  pipe,
  rank,
  registerStoreInSlot,
  runPython,
  sample,
  sampleByKey,
  sampleRange,
  sketchDistinct,
  withoutIndex,
  zip,
  zipWithIndex,
  zipWithUniqueId,
  // The driver uses these to merge what the tasks give.
  countBefore,
  estimateDistinct,
  foldRecords,
  keepBest,
  mergeMoments,
  refusePromise,
  requireNumeric,
  seededRandom,
};

/** The library's function `name` with its first arguments bound. `args` may still be being filled in. */
export function libraryCall(name: string, args: unknown[]): (...rest: unknown[]) => unknown {
  const fn = LIBRARY[name as keyof typeof LIBRARY] as (...all: unknown[]) => unknown;
  return (...rest) => fn(...args, ...rest);
}
