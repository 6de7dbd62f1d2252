// Cuts large files and packs small ones. Partitions keep the order of the files.
import type { FileRange, FileSplit } from "#plan";
import { isRemote } from "#storage";

export interface SplitGoal {
  minPartitions: number;
  /** Whether `minPartitions` is the user's own number, which is then not raised to keep the cores busy. */
  isGiven: boolean;
  cores: number;
  maxBytes: number;
  canSplit(file: FileRange): boolean;
  /** Whether even a few files share partitions, as those of a DataFrame do. */
  packsFew?: boolean;
}

/** Below this, another task costs more than it gains. */
const WORTHWHILE_BYTES = 8 * 2 ** 20;

/** As in Hadoop, a piece may run over by a tenth, so that no tiny one follows it. */
const SLACK = 0.1;

/** Up to this many files each keep a partition of their own, as they do in Spark. */
const FEW_FILES = 32;

/** What opening a file costs, as the bytes that could be read in that time. */
const openingBytes = (file: FileRange): number => (isRemote(file.path) ? 2 ** 20 : 2 ** 15);

const sum = (numbers: number[]): number => numbers.reduce((total, next) => total + next, 0);

function cut(file: FileRange, pieceBytes: number): FileRange[] {
  const count = Math.max(1, Math.ceil(file.size / pieceBytes - SLACK));
  const edge = (index: number): number => (index === count ? file.size : Math.floor((file.size / count) * index));
  return Array.from({ length: count }, (_, index) => ({ ...file, start: edge(index), end: edge(index + 1) }));
}

function pack(pieces: FileRange[], least: number, maxBytes: number): FileSplit[] {
  const costs = pieces.map(piece => piece.end - piece.start + openingBytes(piece));
  const goal = Math.min(maxBytes, sum(costs) / least);
  const splits: FileSplit[] = [];
  let cost = Infinity;
  for (const [index, piece] of pieces.entries()) {
    const needsAllTheRest = pieces.length - index <= least - splits.length;
    if (cost + costs[index] / 2 > goal || needsAllTheRest) {
      splits.push({ ranges: [] });
      cost = 0;
    }
    splits.at(-1)!.ranges.push(piece);
    cost += costs[index];
  }
  return splits;
}

/** Each of `files` spans the whole of its file. */
export function planSplits(files: FileRange[], goal: SplitGoal): FileSplit[] {
  const total = sum(files.map(file => file.size));
  const busy = goal.isGiven ? 0 : Math.min(goal.cores, Math.floor(total / WORTHWHILE_BYTES));
  const wanted = Math.max(goal.minPartitions, busy);
  const cutAll = (pieceBytes: number): FileRange[] =>
    files.flatMap(file => (goal.canSplit(file) ? cut(file, Math.max(1, Math.min(pieceBytes, goal.maxBytes))) : file));
  let pieces = cutAll(total / wanted);
  if (pieces.length < wanted && files.length > 1) pieces = cutAll(total / wanted / (1 + SLACK));
  if (goal.packsFew) return pack(pieces, Math.min(pieces.length, goal.cores), goal.maxBytes);
  const least = Math.max(wanted, 2 * goal.cores);
  if (pieces.length <= Math.max(least, FEW_FILES)) return pieces.map(piece => ({ ranges: [piece] }));
  return pack(pieces, least, goal.maxBytes);
}
