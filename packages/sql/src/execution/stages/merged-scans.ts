// Every task has costs of its own: it reads its files' footers, writes a file for each bucket, and builds the hash table of
// each broadcast join. Where those outweigh its share of a scan, neighbouring splits are read by one task. A scan streams,
// so a longer one holds no more.
import { inputsIn, withInputs } from "#duckdb";
import type { FileRange, Split } from "#plan";
import { Flow, type Input } from "./flow.ts";
import { partitionBytes } from "./sizing.ts";
import type { Staging } from "./staging.ts";

/** A task should scan this many times the bytes that it hashes, since a byte is so much dearer to hash. */
const SCANNED_FOR_EACH_HASHED = 40;

/** A task that is lost takes this many splits with it, at most. */
const MAX_MERGED = 16;

type FileSplit = Split & { kind: "files" };

function mergedSplit(splits: FileSplit[]): FileSplit {
  const ranges: FileRange[] = [];
  for (const range of splits.flatMap(({ split }) => split.ranges)) {
    const last = ranges.at(-1);
    if (last?.path === range.path && last.end === range.start) ranges[ranges.length - 1] = { ...last, end: range.end };
    else ranges.push(range);
  }
  return { kind: "files", split: { ranges } };
}

function mergedInput(input: Input, partitions: number): Input {
  const { from, isWhole } = input;
  if (isWhole || from.kind !== "splits") return input;
  const edge = (index: number): number => Math.floor((index * from.splits.length) / partitions);
  const splits = Array.from({ length: partitions }, (_, index) =>
    mergedSplit(from.splits.slice(edge(index), edge(index + 1)) as FileSplit[]),
  );
  return { ...input, from: { ...from, splits } };
}

/** The flow in about as few partitions as are `wanted`, if it scans files. They still fill all the cores. */
function merged({ cores }: Staging, flow: Flow, wanted: number): Flow {
  const { statement, branches, facts } = flow;
  const partitions = Math.max(1, Math.round(Math.max(wanted, flow.partitions / MAX_MERGED) / cores)) * cores;
  const scansFiles = inputsIn(statement).every(({ isWhole, spec }) => isWhole || spec.kind === "files");
  const canMerge = scansFiles && branches.length === 1 && facts.isRepeatable && !facts.wideBytes && !facts.hashing;
  if (!canMerge || !(partitions < flow.partitions)) return flow;
  return new Flow([{ statement: withInputs(statement, input => mergedInput(input, partitions)), partitions }], facts);
}

/** For a flow each of whose partitions is to hash this much. */
export const withMergedScans = (staging: Staging, flow: Flow, hashedBytes: number): Flow =>
  merged(staging, flow, flow.bytes / hashedBytes / SCANNED_FOR_EACH_HASHED);

/** For a filtered flow that ends its stage, so that each task still gives about a partition's worth. */
export const inLongerScans = (staging: Staging, flow: Flow): Flow =>
  flow.facts.isFiltered ? merged(staging, flow, flow.likelyBytes / partitionBytes(staging.application)) : flow;
