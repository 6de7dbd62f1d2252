// Every task of a broadcast join builds its own hash table. Where that costs more than its share of the scan, neighbouring
// splits are read by one task. A scan streams, so a longer one holds no more.
import { inputsIn, withInputs } from "#duckdb";
import type { FileRange, Split } from "#plan";
import { Flow, type Input } from "./flow.ts";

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

/** The flow in fewer partitions, if it scans files and each partition is to hash much. They still fill all the cores. */
export function withMergedScans(flow: Flow, hashedBytes: number, cores: number): Flow {
  const { statement, branches, facts } = flow;
  const worthwhile = Math.max(flow.bytes / hashedBytes / SCANNED_FOR_EACH_HASHED, flow.partitions / MAX_MERGED);
  const partitions = Math.max(1, Math.round(worthwhile / cores)) * cores;
  const scansFiles = inputsIn(statement).every(({ isWhole, spec }) => isWhole || spec.kind === "files");
  const canMerge = scansFiles && branches.length === 1 && facts.isRepeatable && !facts.wideBytes && !facts.hashing;
  if (!canMerge || !(partitions < flow.partitions)) return flow;
  return new Flow([{ statement: withInputs(statement, input => mergedInput(input, partitions)), partitions }], facts);
}
